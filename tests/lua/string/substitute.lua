-- string.gsub.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

returns(function() return ("hello"):gsub("l", "L") end, "heLLo", 2)
returns(function() return ("hello"):gsub("l", 1, 1) end, "he1lo", 1)
returns(function() return ("hello"):gsub("l", "L", 0) end, "hello", 0)
returns(function() return ("ab"):gsub("", "-") end, "-a-b-", 3)
returns(function() return ("aaa"):gsub("^a", "") end, "aa", 1)
returns(function() return ("ab cd"):gsub("(%a)(%a)()", "%2%1%0%3%%") end, "baab3% dccd6%", 2)
returns(function() return ("a b c"):gsub("%a", {a = 1, b = false}) end, "1 b c", 3)
returns(function() return ("ab"):gsub("()", {"x", "y"}) end, "xayb", 3)
local upper = setmetatable({}, {__index = function(_, key) return key:upper() end})
returns(function() return ("a b"):gsub("%a", upper) end, "A B", 2)
returns(function() return ("a1 b2"):gsub("(%a)(%d)", function(a, n) return n == "2" and a:rep(n) end) end, "a1 bb", 2)
returns(function() return ("ab c"):gsub("%a+", function(word) return (word:gsub(".", "%0%0")) end) end, "aabb cc", 2)
returns(function()
  return string.gsub(123456, "%d", function(digit)
    collectgarbage()
    return digit + 1
  end)
end, "234567", 6)

local long = ("x"):rep(100)
equal(("%p"):format((long:gsub(".", {}))), ("%p"):format(long))

fails("#3 to 'string.gsub' (string/function/table expected, got boolean)", string.gsub, "a", "a", true)
fails("invalid replacement value (a table)", string.gsub, "a", "a", {a = {}})
fails("invalid capture index %2", string.gsub, "a", "a", "%2")
fails("invalid use of '%' in replacement string", string.gsub, "a", "a", "%")
fails("attempt to yield across a C-call boundary", function()
  coroutine.wrap(function() string.gsub("a", "a", coroutine.yield) end)()
end)
