-- What every generated program starts with. Addresses and the sign of a NaN never reach the digest.
-- luacheck: ignore 211
local digest, sink, round = 0, {}, 0

local function hash(value)
  local kind = math.type(value) or type(value)
  if kind == "integer" then return value end
  if kind == "float" then return value ~= value and 7 or string.unpack("i8", string.pack("d", value)) + 1 end
  if kind == "boolean" then return value and 11 or 13 end
  local text, sum = kind == "string" and value or kind, 17
  for index = 1, #text do sum = sum * 33 + text:byte(index) end
  return sum
end

local function note(value)
  digest = (digest ~ digest >> 29) * 1000003 + hash(value)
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
  local thread, count = coroutine.create(body), 0
  note_all(coroutine.resume(thread, ...))
  while coroutine.status(thread) == "suspended" do
    count = count + 1
    note_all(coroutine.resume(thread, count))
  end
  note_all(coroutine.close(thread))
end
