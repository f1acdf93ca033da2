-- 64-bit FNV-1a over a string, mixed by xorshift. LuaJIT has its 64-bit integers through the FFI.
local hash = load(jit and [[
  local text, rounds = ...
  local bit, h = require "bit", 0xcbf29ce484222325ULL
  for _ = 1, rounds do
    for i = 1, #text do h = bit.bxor(h, text:byte(i)) * 0x100000001b3ULL end
    h = bit.bxor(h, bit.rshift(h, 29))
  end
  return bit.tohex(h)
]] or [[
  local text, rounds = ...
  local h = 0xcbf29ce484222325
  for _ = 1, rounds do
    for i = 1, #text do h = (h ~ text:byte(i)) * 0x100000001b3 end
    h = h ~ h >> 29
  end
  return ("%016x"):format(h)
]])
print(hash(("The quick brown fox. "):rep(3), 1000000))
