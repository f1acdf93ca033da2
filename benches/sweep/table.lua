local copy = "local function copy(from) local to = {} for k = 1, #from do to[k] = from[k] end return to end "

return {
  { "table.concat", "local t = words(n)", "r = table.concat(t)" },
  { "table.concat of numbers", "local t = list(n)", "r = table.concat(t, ', ')" },
  { "table.insert", "", "r = {} for k = 1, n do table.insert(r, k) end" },
  { "table.insert table.remove at the end", "local t = list(8)", "table.insert(t, i) r = table.remove(t)" },
  { "table.insert table.remove in front", "local t = list(n)", "table.insert(t, 1, i) r = table.remove(t, 1)" },
  { "table.move", "local t = list(n)", "r = table.move(t, 1, n, 1, {})" },
  { "table.move within a list", "local t = list(n)", "r = table.move(t, 2, n, 1)" },
  { "table.pack", "", "r = table.pack(i, 2, 3)" },
  { "table.unpack", "local t, unpack = list(n), table.unpack or unpack", "r = select('#', unpack(t))" },
  { "table.sort of numbers", copy .. "local t = list(n)", "r = copy(t) table.sort(r)" },
  { "table.sort of strings", copy .. "local t = words(n)", "r = copy(t) table.sort(r)" },
  { "table.sort by a function", copy .. "local t = list(n)", "r = copy(t) table.sort(r, function(a, b) return a > b end)" },
  { "table.sort by a field", copy .. "local t = list(n) for k = 1, n do t[k] = { key = t[k] } end",
    "r = copy(t) table.sort(r, function(a, b) return a.key < b.key end)" },
}
