-- find, match and gmatch.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails

returns(function() return ("a.b"):find(".", 1, true) end, 2, 2)
returns(function() return ("hello"):find("l+") end, 3, 4)
returns(function() return ("hello"):find("(h)(e)()") end, 1, 2, "h", "e", 3)
returns(function() return ("hello"):find("", 6) end, 6, 5)
returns(function() return ("hello"):find("", 7) end, nil)
returns(function() return ("hello"):find("^l", -2) end, 4, 4)
returns(function() return ("key = value"):match("^(%w+)%s*=%s*(%w+)$") end, "key", "value")
returns(function() return ("f(a(b))"):match("%b()"), string.match(1234, 23) end, "(a(b))", "23")
returns(function() return ("abc"):match("%d") end, nil)
returns(function() return select("#", ("x"):rep(32):match(("(.)"):rep(32))) end, 32)

local function all(...)
  local found = {}
  for a, b in string.gmatch(...) do found[#found + 1] = a .. (b and "=" .. b or "") end
  return table.concat(found, ",")
end
returns(function() return all("one two", "%a+"), all("a:1 b:2", "(%a):(%d)") end, "one,two", "a=1,b=2")
returns(function() return all("ab c", "%a*"), all("ab", "()"), all("a^a", "^a") end, "ab,c", "1,2,3", "^a")
returns(function() return all("abcd", ".", -2), all("abcd", "", 9), all(1212, 1) end, "c,d", "", "1,1")
local first, second = ("ab"):gmatch("."), ("cd"):gmatch(".")
equal(first() .. second() .. first() .. second(), "acbd")
returns(first)

-- More patterns than the cache holds, and one too long for it.
for i = 1, 600 do equal(("<" .. i .. ">"):match("%p(" .. i .. ")"), tostring(i)) end
equal(("a"):rep(300):find(("%a"):rep(300)), 1)

fails("malformed pattern (ends with '%')", string.find, "a", "%")
fails("malformed pattern (missing ']')", string.match, "a", "[a")
fails("unfinished capture", all, "a", "(a")
fails("too many captures", string.match, "a", ("()"):rep(33))
fails("pattern too complex", string.match, ("a"):rep(300), ("a?"):rep(300))
fails("#2 to 'string.gmatch' (string expected, got no value)", string.gmatch, "a")
