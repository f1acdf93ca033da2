-- Fits `size_per_node`. Reads what `--trace=inlining --tune=size_per_node=0` printed, in which no estimate refused
-- anything, and says what each factor would have refused.
local fits, overruns = {}, {}
for line in io.lines() do
  local nodes, added, room = line:match("(%d+) nodes added (%d+), and there was room for (%d+)$")
  if nodes then
    table.insert(tonumber(added) <= tonumber(room) and fits or overruns, tonumber(room) / tonumber(nodes))
  end
end

local function percent_refused(rooms_per_node, factor)
  local refused = 0
  for _, room in ipairs(rooms_per_node) do
    if factor >= room then refused = refused + 1 end
  end
  return 100 * refused / #rooms_per_node
end

print(("%d inlinings fitted, and %d overran\n"):format(#fits, #overruns))
print("| Factor | A: fits refused | B: overruns avoided |\n|---|---|---|")
for _, factor in ipairs({0.5, 1, 1.5, 2, 2.5, 3, 4, 6}) do
  print(("| %g | %.2f%% | %.0f%% |"):format(factor, percent_refused(fits, factor), percent_refused(overruns, factor)))
end
