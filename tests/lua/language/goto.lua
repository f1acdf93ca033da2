local check = require "check"

check.returns(function()
  local sum = 0
  for i = 1, 100 do
    if i % 2 == 0 then goto continue end
    local square = { i * i }
    sum = sum + square[1]
    ::continue::
  end
  return sum
end, 166650)

check.returns(function()
  local found
  for i = 1, 20 do
    for j in ipairs { 1, 2, 3, 4, 5, 6, 7 } do
      while true do
        if i * j == 91 then found = i .. "x" .. j goto done end
        break
      end
    end
  end
  ::done::
  return found
end, "13x7")

-- A jump back makes the locals after its label anew.
check.returns(function()
  local closures, i = {}, 1
  ::again::
  local own = i
  closures[i] = function() return own end
  i = i + 1
  if i <= 50 then goto again end
  return closures[1](), closures[50]()
end, 1, 50)

-- A loop with two ways in.
local function collatz(number)
  local steps = 0
  if number % 2 == 1 then goto odd end
  ::even::
  number, steps = number // 2, steps + 1
  if number % 2 == 0 then goto even end
  ::odd::
  if number == 1 then return steps end
  number, steps = 3 * number + 1, steps + 1
  goto even
end
check.returns(function() return collatz(27), collatz(16), collatz(1) end, 111, 4, 0)

for source, message in pairs {
  ["goto nowhere"] = "no visible label 'nowhere'",
  ["goto after local x ::after:: return x"] = "jumps into the scope of local 'x'",
  ["::twice:: do ::twice:: end"] = "label 'twice' already defined",
  ["break"] = "break outside",
} do
  check.fails(message, assert, load(source))
end
