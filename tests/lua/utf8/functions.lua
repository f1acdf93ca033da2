-- All of utf8.
local check = require "check"
local equal, returns, fails = check.equal, check.returns, check.fails
local text, surrogate = "aé€😀", "\u{D800}"

returns(function() return utf8.char(), utf8.char(97, 233, 0x20AC, 0x1F600) end, "", text)
returns(function() return utf8.codepoint(text, 1, -1) end, 97, 233, 0x20AC, 0x1F600)
returns(function() return utf8.codepoint(text, 2), utf8.codepoint(surrogate, 1, 1, true) end, 233, 0xD800)
returns(function() return utf8.codepoint(text, 2, 1) end)
returns(function() return utf8.len(text), utf8.len(text, 4), utf8.len(text, 11), utf8.len(surrogate, 1, -1, true) end, 4, 2, 0, 1)
returns(function() return utf8.len("ab\xFF") end, nil, 3)
returns(function() return utf8.offset(text, 3), utf8.offset(text, -1), utf8.offset(text, 0, 5), utf8.offset(text, 6) end, 4, 7, 4, nil)
equal(select(2, text:gsub(utf8.charpattern, "")), 4)

local function walk(...)
  local steps = {}
  for position, code in utf8.codes(...) do steps[#steps + 1] = position .. ":" .. code end
  return table.concat(steps, " ")
end
returns(function() return walk("aé€"), walk(""), walk(surrogate, true) end, "1:97 2:233 4:8364", "", "1:55296")

fails("#2 to 'utf8.char' (value out of range)", utf8.char, 1, 1 << 31)
fails("#3 to 'utf8.codepoint' (out of bounds)", utf8.codepoint, text, 1, 11)
fails("invalid UTF-8 code", utf8.codepoint, surrogate)
fails("#2 to 'utf8.len' (initial position out of bounds)", utf8.len, text, 12)
fails("#3 to 'utf8.len' (final position out of bounds)", utf8.len, text, 1, 11)
fails("#3 to 'utf8.offset' (position out of bounds)", utf8.offset, text, 1, 12)
fails("initial position is a continuation byte", utf8.offset, text, 1, 3)
fails("#1 to 'utf8.codes' (invalid UTF-8 code)", utf8.codes, "\x80")
fails("invalid UTF-8 code", walk, "a\x80")
