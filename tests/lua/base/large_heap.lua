-- A large heap is marked in increments. Meanwhile the only reference to an old object moves from place to place.
local COUNT, CYCLES = 20000, 3
collectgarbage "incremental"

local ballast = {}
for index = 1, 250000 do ballast[index] = {index} end

local function parcel(id) return {id = id, contents = {"parcel " .. id}} end
local function check(found, id) assert(found.id == id and found.contents[1] == "parcel " .. id) end

-- Each place swaps what it holds for another parcel.
local large, small, keys = {}, {}, {}
local ephemerons = setmetatable({}, {__mode = "k"})
local places = {
  function(index, new)
    local old = large[index]
    large[index] = new
    return old
  end,
  function(index, new)
    local old = small[index].held
    small[index].held = new
    return old
  end,
  function(index, new)
    local old = ephemerons[keys[index]]
    ephemerons[keys[index]] = new
    return old
  end,
}
local function in_cell(held)
  return function(new)
    held, new = new, held
    return new
  end
end
local function in_coroutine(held)
  local swap = coroutine.wrap(function()
    local old
    while true do old, held = held, coroutine.yield(old) end
  end)
  swap()
  return swap
end
for _, make in ipairs {in_cell, in_coroutine} do
  local swaps = {}
  for index = 1, 50 do swaps[index] = make(parcel(0)) end
  places[#places + 1] = function(index, new) return swaps[index % #swaps + 1](new) end
end
for index = 1, COUNT do
  large[index], small[index], keys[index] = parcel(index), {held = parcel(index)}, {}
  ephemerons[keys[index]] = parcel(index)
end

-- An old entry whose value refers to its own key goes, although its table is written all the time.
local cycles, doomed = 0, nil
local function doom()
  doomed = setmetatable({}, {__gc = function() cycles = cycles + 1 end})
  ephemerons[doomed] = {doomed}
end

local seed, carried, round = 1, parcel(0), 0
for cycle = 1, CYCLES do
  doom()
  collectgarbage "step"
  collectgarbage "step"
  doomed = nil
  while cycles < cycle do
    for _ = 1, 100 do
      seed = seed * 16807 % 2147483647
      carried = places[seed % #places + 1](seed % COUNT + 1, carried)
      check(carried, carried.id)
    end
    round = round + 1
    assert(round < 20000, "no cycle ends")
    -- An old table gets a shape that nothing else keeps.
    load(("(...).field%d = %d"):format(round, round))(ballast[round % #ballast + 1])
    collectgarbage("step", 256)
  end
end

for index = 1, round do assert(ballast[index % #ballast + 1]["field" .. index] == index) end
for index = 1, COUNT do
  for place = 1, #places do
    carried = places[place](index, carried)
    check(carried, carried.id)
  end
end
