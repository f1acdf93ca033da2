-- Generated patterns, each used often enough to be compiled. The digests are those that Lua 5.4.8 prints.
local ROUNDS, PATTERNS_PER_ROUND = 4, 25

local seed = 1
local function pick(list)
  seed = seed * 48271 % 2147483647
  return list[seed % #list + 1]
end

local function several(list, counts)
  local parts = {}
  for index = 1, pick(counts) do parts[index] = pick(list) end
  return table.concat(parts)
end

local ITEMS = { "()", "(a*)", "(.-)", "(%a+)", "([^ ]?)", "%1", "%b()", "%f[%a]", "%f[%A]", "ab", "(", ")" }
for _, set in ipairs { "a", "b", " ", ".", "%a", "%s", "[^a]", "[ab(]", "[^\0-`]" } do
  for _, repetition in ipairs { "", "?", "*", "+", "-" } do ITEMS[#ITEMS + 1] = set .. repetition end
end

local digest = 0
local function note(...)
  for _, value in ipairs { select("#", ...), ... } do
    for _, byte in ipairs { (tostring(value):gsub("^.-:%d+: ", "") .. "|"):byte(1, -1) } do
      digest = (digest * 31 + byte) % 1000000007
    end
  end
end

local USES = [[
  local pattern, note = %q, ...
  return function(subject, start)
    note(subject:find(pattern, start))
    note(subject:match(pattern, start))
    note(subject:gsub(pattern, "<%%0%%1>"))
    for a, b in subject:gmatch(pattern, start) do note(a, b) end
  end]]

for _ = 1, ROUNDS do
  for _ = 1, PATTERNS_PER_ROUND do
    local pattern = pick { "", "", "^" } .. several(ITEMS, { 1, 2, 2, 3, 3, 4, 6 }) .. pick { "", "", "", "$", "$", "%" }
    local use = load(USES:format(pattern), "=use")(note)
    for _ = 1, 8 do
      local subject = several({ "a", "a", "b", "ab", " ", "(", ")", "^", "\0", "\255" }, { 0, 1, 3, 6, 12 })
      note(pcall(use, subject, pick { 1, 1, 2, -2, 9 }))
      note(pcall(string.find, subject, pattern))
    end
  end
  print(digest)
end
