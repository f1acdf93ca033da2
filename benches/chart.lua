-- Draws the README's chart from the tables of the performance page, so that the two agree.
--   trufa benches/chart.lua <docs/performance.md >docs/speed.svg
local SECTIONS = {
  ["Are We Fast Yet"] = "Are We Fast Yet, once warm",
  Applications = "Applications, from start to exit",
}
local WIDTH, ROW, LABELS = 760, 19, 330
-- The axis is logarithmic, so that half as fast is as far from LuaJIT as twice as fast.
local PER_DOUBLING = 74

local function cells(line)
  local list = {}
  for cell in line:gmatch "|([^|]+)" do list[#list + 1] = cell:gsub("[*`]", ""):match "^%s*(.-)%s*$" end
  return list
end

-- Headings, and under each the rows of its first table that has a ratio to LuaJIT.
local function read_rows()
  local rows, title, column = {}, nil, nil
  for line in io.lines() do
    local row = cells(line)
    if line:find "^## " then title = SECTIONS[line:sub(4)] end
    if #row == 0 then column = nil end
    if column and tonumber(row[column]) then
      rows[#rows + 1] = { name = row[1], ratio = tonumber(row[column]), is_mean = line:find "^| %*%*" }
    end
    for index, cell in ipairs(row) do
      if title and cell == "× LuaJIT" then rows[#rows + 1], column, title = { name = title }, index, nil end
    end
  end
  return rows
end

local function x(ratio) return LABELS + PER_DOUBLING * math.log(2 * ratio, 2) end

local function text(left, top, attributes, content)
  content = content:gsub("[<&]", { ["<"] = "&lt;", ["&"] = "&amp;" })
  print(('<text x="%.0f" y="%d" %s>%s</text>'):format(left, top, attributes, content))
end

local rows = read_rows()
assert(#rows > 2, "the input has no table with the column '× LuaJIT'")
local height = ROW * (#rows + 3)
print(('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">')
  :format(WIDTH, height))
print '<rect width="100%" height="100%" rx="6" fill="#fff"/>'
for _, ratio in ipairs { 0.5, 1, 2, 4, 8, 16 } do
  local colour = ratio == 1 and "#333" or "#ddd"
  print(('<path d="M%.0f %dV%d" stroke="%s"/>'):format(x(ratio), ROW + 6, height - ROW, colour))
  text(x(ratio), ROW, 'text-anchor="middle" fill="#555"', ratio == 1 and "LuaJIT" or ratio .. "×")
end
for index, row in ipairs(rows) do
  local top, weight = ROW * (index + 1), row.is_mean and 'font-weight="bold"' or ""
  if row.ratio then
    local from, to = math.min(x(1), x(row.ratio)), math.max(x(1), x(row.ratio))
    local colour = row.ratio < 1 and "#d9793f" or row.is_mean and "#1c5c3c" or "#4aa575"
    print(('<path d="M%.0f %dH%.0f" stroke="%s" stroke-width="13"/>'):format(from, top, to, colour))
    text(24, top + 4, weight, row.name)
    text(to + 5, top + 4, weight, ("%.1f×"):format(row.ratio))
  else
    text(12, top + 4, 'font-weight="bold" fill="#1c5c3c"', row.name)
  end
end
print "</svg>"
