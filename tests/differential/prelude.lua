-- What every file of generated programs starts with. Addresses and the sign of a NaN are never printed.
-- luacheck: ignore 211 231
local log, count, own, sink, round

-- It is small, since it is inlined everywhere, and it lets no object escape.
local function note(value)
  local kind = type(value)
  if kind == "table" or kind == "function" then value = kind end
  count = count + 1
  log[count] = value
end

-- For what may differ from the reference, but not between modes.
local function note_own(value) own[#own + 1] = ("%q"):format(value):gsub("\n", "") end

local function hash(value)
  local kind = math.type(value) or type(value)
  if kind == "integer" then return value end
  if kind == "float" then return value ~= value and 7 or string.unpack("i8", string.pack("d", value)) + 1 end
  if kind == "boolean" then return value and 11 or 13 end
  local text = kind == "string" and value or kind
  return #text * 256 + (text:byte(-1) or 0)
end

local function note_all(...)
  note(select("#", ...))
  for index = 1, select("#", ...) do note((select(index, ...))) end
end

local function note_table(object)
  local sum = 0
  for key, value in next, object do sum = sum + (hash(key) * 31 ~ hash(value)) end
  note(sum)
end

local function number(value) return math.type(value) and value or 1 end
local function integer(value) return math.type(value) == "integer" and value or 2 end
local function text(value) return (type(value) == "string" or math.type(value) and value == value) and value or "?" end
local function pass(...) return ... end
local function yield(...) if coroutine.isyieldable() then return coroutine.yield(...) end end
local function closer(value) return setmetatable({}, { __close = function(_, err) note_all(value, err) end }) end

local function upto(last)
  local at = 0
  return function()
    at = at + 1
    if at <= last then return at, at * 0.5 end
  end
end

-- Runs a body to its end, through all its yields.
local function drive(body, ...)
  local thread, turns = coroutine.create(body), 0
  note_all(coroutine.resume(thread, ...))
  while coroutine.status(thread) == "suspended" do
    turns = turns + 1
    note_all(coroutine.resume(thread, turns))
  end
  note_all(coroutine.close(thread))
end

-- Calls through two `__call`s, which is not inlined.
local opaque = setmetatable({}, { __call = setmetatable({}, { __call = function(_, _, action) action() end }) })

-- Sets a hook that takes itself away after some events.
local function spy(mask, period)
  local left = 40
  debug.sethook(function(event, line)
    note_own(line or event .. debug.getinfo(2, "l").currentline)
    left = left - 1
    if left == 0 then debug.sethook() end
  end, mask, period)
end

-- Notes the variables of its caller.
local function note_locals()
  for index = 1, 40 do
    local name, value = debug.getlocal(2, index)
    if name then note_own(name .. hash(value)) end
  end
end

-- Prints what the body notes. If it runs again, only what differs from the first run is printed.
local function program(seed, body)
  local first
  for _ = 1, _G.repeats or 1 do
    log, count, own, sink, round = {}, 0, {}, {}, 0
    local _, problem = pcall(body)
    debug.sethook()
    note(problem)
    assert(count < 1e6, "the program has run away")
    local format = seed .. " %q\n"
    for index = 1, count do log[index] = format:format(log[index]) end
    local printed = table.concat(log) .. "own " .. table.concat(own, "\nown ") .. "\n"
    if printed ~= first then io.write(printed) end
    first = first or printed
  end
end
