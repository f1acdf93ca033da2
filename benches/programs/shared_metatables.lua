-- Particles of three classes that share their metatables, in the style of Programming in Lua.
local Particle = {}
function Particle:new(fields)
  self.__index = self
  return setmetatable(fields or {}, self)
end
function Particle:move(dt)
  self.x, self.y = self.x + self.vx * dt, self.y + self.vy * dt
  if self.y < 0 then self:land() end
end
function Particle:land() self.y, self.vy = -self.y, -self.vy end

local Heavy = Particle:new()
function Heavy:move(dt)
  self.vy = self.vy - 9.8 * dt
  Particle.move(self, dt)
end

local Sticky = Heavy:new()
function Sticky:land() self.y, self.vy, self.vx = 10.5, 0.5, -self.vx end

local classes, world = {Particle, Heavy, Sticky}, {}
for i = 1, 300 do
  world[i] = classes[i % 3 + 1]:new{x = i * 0.5, y = i % 17 + 0.5, vx = i % 5 - 2.5, vy = i % 7 - 3.5}
end
for _ = 1, 100000 do
  for _, particle in ipairs(world) do particle:move(0.01) end
end
local sum = 0
for _, particle in ipairs(world) do sum = sum + particle.x + particle.y end
print(("%.3f"):format(sum))
