-- A value is a number on one path and something else on another. A later test of the number says nothing of its type.
local equal = require("check").equal

local function size(y) return type(y) == "string" and #y or 0 end
local function get(t, k) return t[k] end

local function merged(v)
  local y = nil
  if v ~= 0 then y = v end
  if v == 5 then return size(y) end
  return 1
end

local function twinned(v)
  local n, y = 0, false
  if v > 3 then n, y = 1, 1 end
  if n == 1 then return size(y) end
  return 1
end

local list = { 1, 5, 3, "abc", true }
local function stored(v, j, k)
  local y = nil
  if v ~= 0 then y = v end
  list[j] = v
  local x = list[k]
  list[j] = y
  if x == 5 then return size(get(list, k)) end
  return 1
end

local sum = 0
for i = 1, 70000 do
  sum = sum + size("abc") + size(get(list, 2 + i % 4)) + merged(i % 7) + twinned(i % 7) + stored(i % 7, 1, 2 + i % 2)
end
equal(sum, 397500)
