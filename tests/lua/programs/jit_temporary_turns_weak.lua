-- A table that compiled code has not allocated must not keep a freed object when its metatable turns weak.
local witness = setmetatable({}, { __mode = "v" })

-- Calls through `__call` are not inlined.
local make = setmetatable({}, { __call = function() witness[1] = {}; return witness[1] end })
local disturb = setmetatable({}, {
  __call = function(_, metatable, is_last)
    if not is_last then return end
    metatable.__mode = "v"
    collectgarbage()
  end,
})

local function hold(metatable, is_last)
  local holder = setmetatable({ held = make() }, metatable)
  disturb(metatable, is_last)
  return holder.held == witness[1]
end

local metatable, is_intact = {}, true
for n = 1, 60000 do is_intact = hold(metatable, n == 60000) and is_intact end
print(is_intact)
