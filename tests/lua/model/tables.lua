-- Tables against a plain map, through every change of representation. The argument widens the seeds.
local check = require("check")

-- The model is a list that is searched in a row, so it relies on nothing but a sequence that only grows.
local function place(model, key)
  for index = 1, #model do
    if model[index].key == key then return model[index] end
  end
  model[#model + 1] = { key = key }
  return model[#model]
end

-- Names in the source make fields, where computed ones go to the hash part. There are more than a shape has room for.
local NAMES, read, write = {}, {}, {}
for index = 1, 70 do
  local name = "n" .. index
  NAMES[index], read[name], write[name] = name, load("return (...)." .. name), load("local t, v = ... t." .. name .. " = v")
end
local OTHERS = { true, false, 0.5, -0.0, 2 ^ 53, 1 / 0, math.mininteger, math.maxinteger, 1 << 32, -1, print, {}, "" }

local random = math.random
local function pick(list) return list[random(#list)] end

local KEYS = {
  function(t) return rawlen(t) + 1 end, function(t) return rawlen(t) end, function() return random(0, 9) end,
  function() return random(0, 70) + 0.0 end, function() return 1 << random(0, 7) end, function() return pick(OTHERS) end,
  function() return NAMES[random(4)] end, function() return pick(NAMES) end, function() return "k" .. random(40) end,
  function() return ("long"):rep(11) .. random(3) end,
}
local VALUES = {
  function() end, function() return random(9) end, random, function() return false end, function() return {} end,
  function() return "v" .. random(1000) end,
}
local STARTS = {
  function() return {} end, function() return { 1, 2, 3 } end, function() return { n1 = 1, n2 = 2 } end,
  function() return { nil, 2, nil, [0] = 0, n3 = 3, [9] = 9 } end, function() return table.pack(1, nil, 3) end,
}

local function compare(t, model)
  local visits, count, border = {}, 0, rawlen(t)
  for key, value in next, t do
    visits[#visits + 1] = place(model, key)
    check.equal(value, visits[#visits].value)
    assert(visits[#visits].visited ~= visits and (math.type(key) ~= "float" or not math.tointeger(key)))
    visits[#visits].visited = visits
  end
  for _, entry in ipairs(model) do
    check.equal(rawget(t, entry.key), entry.value)
    count = count + (entry.value == nil and 0 or 1)
  end
  check.equal(#visits, count)
  assert((border == 0 or place(model, border).value ~= nil) and place(model, border + 1).value == nil, "no border")
end

local function store(t, model, key, value)
  if write[key] and random(3) > 1 then write[key](t, value) elseif random(4) > 1 then t[key] = value else rawset(t, key, value) end
  place(model, key).value = value
  check.equal((read[key] or rawget)(t, key), value)
end

local function shift(model, from, to, count)
  local moved = {}
  for index = 0, count - 1 do moved[index] = place(model, from + index).value end
  for index = 0, count - 1 do place(model, to + index).value = moved[index] end
end

local UPHEAVALS = {
  function(t, model) for key = random(70), 0, -1 do store(t, model, key, key) end end,
  function(t, model) for index = 1, random(#NAMES) do store(t, model, NAMES[index], index) end end,
  function(t, model)
    local share = random(3)
    for key in pairs(t) do store(t, model, key, random(share) > 1 and {} or nil) end
  end,
  function(t, model)
    local from, to, count = random(0, 20), random(0, 40), random(0, 20)
    table.move(t, from, from + count - 1, to)
    shift(model, from, to, count)
  end,
  function(t, model)
    local length = #t
    local index = random(length + 1)
    table.insert(t, index, "new")
    shift(model, index, index + 1, length + 1 - index)
    place(model, index).value = "new"
  end,
  function(t) setmetatable(t, pick { {}, { __index = {} }, { __index = function() end } }) end,
  function(t) setmetatable(t, nil) end,
  function(t, model)
    local heir, name = setmetatable({}, { __index = t }), pick(NAMES)
    check.equal(read[name](heir), place(model, name).value)
  end,
  function() collectgarbage(pick { "step", "collect" }) end,
}

for seed = 1, tonumber((...)) or 12 do
  math.randomseed(seed)
  local t, model = pick(STARTS)(), {}
  for key, value in pairs(t) do place(model, key).value = value end
  for _ = 1, 12 do
    local key, value = pick(KEYS), pick(VALUES)
    for _ = 1, random(20) do store(t, model, key(t), (random(5) > 1 and value or pick(VALUES))()) end
    compare(t, model)
    pick(UPHEAVALS)(t, model)
    compare(t, model)
  end
end
