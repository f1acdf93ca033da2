-- A scene of patterns that get hot and are compiled, and of long strings that share a buffer and then part ways.
local grammar = {
  small = require("expressions").small,
  late = require("expressions").late,
  rare = { "round == $late", "round > $late", "round % 7 == $small" },
  class = { "a", "b", ".", "%a", "%d", "%s", "%w", "%W", "%p", "[ab]", "[^a ]", "[0-9b]", "[%a=]", " ", "=", "%(" },
  repeats = { "", "", "*", "+", "+", "-", "?" },
  item = {
    "$class$repeats",
    branches = { "$class$repeats", "$item$item", "$item$item", "($item)", "()", "%b()", "%f[%w]", "($class)%1" },
  },
  pattern = { "'$item'", "'$item$item'", "'^$item'", "'$item$item$'" },
  piece = { "'ab '", "'a'", "'(b1)'", "'x=12 '", "round", "'aab  ba'", "'\\0\\200'", "round / 4", "''" },
  short = {
    "words[round % #words + 1]",
    branches = { "words[round % #words + 1]", "@long:sub(round, round + 40)", "($short .. $piece)" },
  },
  long = {
    "@long",
    branches = {
      "@long .. $piece", "@long .. $piece", "@long .. $piece .. $piece", "$piece .. @long", "@long:sub($small + 1)",
      "@long:sub(1, - $small - 1)", "(@long:match('^.(.*)') or '')", "@long:sub(1, -2) .. $piece",
    },
  },
  replacement = { "'<%0>'", "'%1'", "''", "string.upper", "{ a = 1, b = false }", "function() return $rare and 0 end" },
}

local STATEMENTS = {
  "note_all(($short):find($pattern))", "note_all(($short):match($pattern, round % 5 - 1))",
  "note_all(($short):gsub($pattern, $replacement))", "note_all(($short):gsub($pattern, $replacement, round % 3))",
  "for a, b in ($short):gmatch($pattern) do note(a); note(b) end",
  "note_all(string.match($short, $rare and $pattern or $pattern))",
  "@long = $long", "@long = $long", "@long, @long = $long, $long", "for _ = 1, 3 do grown = grown .. $piece end",
  "note(@long == $long)", "note(@long < $long)", "seen[@long] = round; note(seen[$long])", "note(@long:byte(-1))",
  "if $rare then note(@long); collectgarbage() end", "if $rare then sink[round % 3 + 1] = $long end",
}

return function(writer)
  writer:nest({ grammar = grammar }, function()
    writer:line("local words, seen = { 'ab=12 (a(b)) aab', '', 'b a  1', '((a)', 'aa=bb;ab=1 2 ', 'abab' }, {}")
    writer:line("local grown, forked, other = ('ab 1='):rep(49 + $small), ('(a) b'):rep(60), ('b '):rep(130)")
    for _, name in ipairs { "grown", "grown", "forked", "other" } do writer:declare("long", name) end
    writer:line("local function work()")
    writer:nest({}, function() writer:some(STATEMENTS, 2, 6) end)
    writer:line("end")
    writer:each_round("pcall(work)")
    writer:line("note_all(grown, forked, other, sink[1], sink[2], sink[3])")
  end)
end
