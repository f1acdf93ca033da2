-- The heap against plain reachability. The model has only numbers, so it keeps nothing alive. The argument widens the seeds.
local check = require("check")
local random = math.random

local SLOTS, ROOTS = 3, 4

-- Each kind of object holds three others in its own way. `make` gives it, and `link` reads or writes a slot.
local function keyed(keys)
  local function link(object, slot, ...)
    if select("#", ...) > 0 then object[keys[slot]] = ... end
    return object[keys[slot]]
  end
  return link
end

local function closure()
  local a, b, c
  return function(slot, ...)
    if select("#", ...) == 0 then return (select(slot, a, b, c)) end
    if slot == 1 then a = ... elseif slot == 2 then b = ... else c = ... end
  end
end

local function serve()
  local a, b, c, slot, writes, value
  while true do
    slot, writes, value = coroutine.yield(slot and (select(slot, a, b, c)))
    if not writes then value = select(slot, a, b, c) end
    if slot == 1 then a = value elseif slot == 2 then b = value else c = value end
    value = nil
  end
end

local function thread()
  local object = coroutine.create(serve)
  assert(coroutine.resume(object))
  return object
end

local KINDS = {
  { make = function() return { x = false, y = false } end, link = keyed { "x", "y", "z" }, is_table = true },
  { make = function() return { false } end, link = keyed { 1, 2, 1000 }, is_table = true },
  { make = function() return { ("x"):rep(1000):byte(1, -1) } end, link = keyed { 1, true, 0.5 }, is_table = true },
  { make = function() return setmetatable({}, { __mode = "v" }) end, link = keyed { 1, "x", 0.5 }, is_weak = true },
  { make = closure, link = function(object, ...) return object(...) end },
  {
    make = thread,
    link = function(object, slot, ...) return (select(2, assert(coroutine.resume(object, slot, select("#", ...) > 0, ...)))) end,
  },
}

local function reachable(model, root_numbers)
  local found = {}
  local function visit(number)
    if not number or found[number] then return end
    found[number] = true
    for slot = 1, model[number].kind.is_weak and 0 or SLOTS do visit(model[number][slot]) end
    visit(model[number].attached)
  end
  for index = 1, ROOTS do visit(root_numbers[index]) end
  return found
end

local function trial()
  local model, roots, root_numbers, finalized = {}, {}, {}, {}
  local numbers, attached = setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })
  local Mortal = { __gc = function(object) finalized[numbers[object]] = (finalized[numbers[object]] or 0) + 1 end }

  -- A new object, or the end of a walk from a root along strong links.
  local function some_object()
    local index = random(ROOTS)
    local object, number = roots[index], root_numbers[index]
    if not object or random(4) == 1 then
      local kind = KINDS[random(#KINDS)]
      object, number = kind.make(), #model + 1
      model[number], numbers[object] = { kind = kind, is_mortal = kind.is_table and random(2) == 1 }, number
      if model[number].is_mortal then setmetatable(object, Mortal) end
    end
    for _ = 1, random(0, 4) do
      local slot, node = random(SLOTS), model[number]
      if node[slot] and not node.kind.is_weak then object, number = node.kind.link(object, slot), node[slot] end
      check.equal(numbers[object], number)
    end
    return object, number
  end

  local function change()
    local choice, slot, index = random(20), random(SLOTS), random(ROOTS)
    local holder, holder_number = some_object()
    local object, number = some_object()
    if random(8) == 1 then object, number = nil, nil end
    if choice <= 2 then
      roots[index], root_numbers[index] = object, number
    elseif choice <= 4 then
      attached[holder], model[holder_number].attached = object, number
    else
      model[holder_number].kind.link(holder, slot, object)
      model[holder_number][slot] = number
    end
    if random(10) == 1 then collectgarbage("step") end
  end

  local function compare()
    local expected, found = reachable(model, root_numbers), {}
    for object, number in pairs(numbers) do
      local node = model[number]
      found[number] = true
      check.equal(numbers[attached[object]], node.attached)
      for slot = 1, SLOTS do
        if not expected[node[slot]] then node[slot] = nil end
        check.equal(numbers[node.kind.link(object, slot)], node[slot])
      end
    end
    for number, node in ipairs(model) do
      check.equal(found[number], expected[number])
      check.equal(finalized[number], node.is_mortal and not expected[number] and 1 or nil)
    end
  end

  for _ = 1, 6 do
    for _ = 1, 50 do change() end
    collectgarbage()
    collectgarbage()
    compare()
  end
end

for seed = 1, tonumber((...)) or 6 do
  math.randomseed(seed)
  trial()
end
