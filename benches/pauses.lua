-- A game's frame loop over a large heap. Prints the longest frame, which is mostly the collector's longest pause.
-- Usage: pauses.lua [megabytes [frames]]
local megabytes, frames = tonumber(arg[1]) or 256, tonumber(arg[2]) or 4000
local REPLACED_PER_FRAME, TEMPORARIES_PER_FRAME = 1000, 4000

local names = {}
for index = 1, 100000 do names[index] = "entity " .. index end

local function entity(id)
  return {id = id, name = names[id % #names + 1], position = {x = id, y = 0.5}, items = {id, id + 1, id + 2}}
end

local world = {}
repeat
  for id = #world + 1, #world + 10000 do world[id] = entity(id) end
until collectgarbage "count" > megabytes * 1024
collectgarbage()
local live = collectgarbage "count" / 1024

local times, seed, particles, started = {}, 1, {}, nil
-- The frames before the first are for a compiler to warm up.
for frame = -99, frames do
  local before = os.clock()
  if frame == 1 then started = before end
  for _ = 1, REPLACED_PER_FRAME do
    seed = seed * 16807 % 2147483647
    world[seed % #world + 1] = entity(seed)
  end
  for index = 1, TEMPORARIES_PER_FRAME do particles[index % 500 + 1] = {x = index, y = frame} end
  times[frame] = (os.clock() - before) * 1000
end
local total = os.clock() - started
assert(particles[1].y == frames)

table.sort(times)
print(("%.0f MB live, %d frames in %.2f s; ms a frame: median %.2f, 99th percentile %.2f, longest %.2f"):format(
  live, frames, total, times[math.ceil(frames / 2)], times[math.ceil(frames * 0.99)], times[frames]))
