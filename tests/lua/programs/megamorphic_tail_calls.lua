-- One tail call meets many functions, built-in ones among them, and the stack is walked from under it.
local targets = {type, tostring, math.abs}
for i = 1, 8 do
  targets[#targets + 1] = load(("return function(n) return #debug.traceback() > 0 and n + %d end"):format(i))()
end
local function forward(f, n) return f(n) end
local sum = 0
for i = 1, 22000 do sum = sum + (tonumber(forward(targets[i % #targets + 1], i)) or 0) end
print(sum)
