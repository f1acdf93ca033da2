-- Operator metamethods on short-lived vectors.
local Vector = {}
Vector.__index = Vector
local function vector(x, y, z) return setmetatable({x = x, y = y, z = z}, Vector) end
function Vector.__add(a, b) return vector(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vector.__sub(a, b) return vector(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vector.__mul(a, k) return vector(a.x * k, a.y * k, a.z * k) end
function Vector.__unm(a) return a * -1 end
function Vector:dot(other) return self.x * other.x + self.y * other.y + self.z * other.z end

local function orbit(steps)
  local position, velocity, centre = vector(1.0, 0.0, 0.1), vector(0.0, 1.0, 0.0), vector(0.01, 0.02, 0.03)
  for _ = 1, steps do
    local offset = position - centre
    velocity = velocity + -offset * (0.001 / offset:dot(offset))
    position = position + velocity * 0.001
  end
  return position:dot(velocity)
end
local sum = 0
for round = 1, 50 do sum = sum + orbit(100000 + round) end
print(("%.6f"):format(sum))
