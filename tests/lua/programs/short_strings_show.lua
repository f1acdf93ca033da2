-- Where the reference tells short strings from long ones.
local equal = require("check").equal

local current, before = {}, nil
local function swap() before, current = current, {} return 1 end
local function short() current["key"] = swap() end
local function long() current.a_name_of_more_than_forty_bytes_is_a_long_string = swap() end
short()
equal(next(current), "key")
long()
equal(next(current), nil)
equal(before.a_name_of_more_than_forty_bytes_is_a_long_string, 1)

for mode, is_kept in pairs { k = false, ["v\0k"] = true, [("k"):rep(41)] = true } do
  local keys = setmetatable({ [{}] = 1 }, { __mode = mode })
  collectgarbage()
  equal(next(keys) ~= nil, is_kept)
end
