-- Builds and walks binary trees, while one stays alive.
local function build(depth)
  if depth == 0 then return {} end
  return {left = build(depth - 1), right = build(depth - 1)}
end

local function size(tree)
  if not tree.left then return 1 end
  return 1 + size(tree.left) + size(tree.right)
end

local kept, total = build(17), 0
for depth = 4, 16, 4 do
  for _ = 1, 2 ^ (20 - depth) do total = total + size(build(depth)) end
end
print(total, size(kept))
