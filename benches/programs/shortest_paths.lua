-- Dijkstra's algorithm on a grid, with a binary heap and tables as keys.
local function push(heap, entry)
  local i = #heap + 1
  while i > 1 and heap[math.floor(i / 2)].cost > entry.cost do
    heap[i], i = heap[math.floor(i / 2)], math.floor(i / 2)
  end
  heap[i] = entry
end

local function pop(heap)
  local top, last = heap[1], table.remove(heap)
  local i, size = 1, #heap
  while 2 * i <= size do
    local child = 2 * i
    if child < size and heap[child + 1].cost < heap[child].cost then child = child + 1 end
    if heap[child].cost >= last.cost then break end
    heap[i], i = heap[child], child
  end
  if size > 0 then heap[i] = last end
  return top
end

local side, cells = 120, {}
for i = 1, side * side do cells[i] = {weight = i * i % 23 + 1, neighbours = {}} end
for i, cell in ipairs(cells) do
  for _, offset in ipairs{1, -1, side, -side} do table.insert(cell.neighbours, cells[i + offset]) end
end

local total = 0
for start = 1, 100 do
  local heap, costs = {{cell = cells[start * 97], cost = 0}}, {}
  while heap[1] do
    local entry = pop(heap)
    if not costs[entry.cell] then
      costs[entry.cell] = entry.cost
      for _, neighbour in ipairs(entry.cell.neighbours) do
        if not costs[neighbour] then push(heap, {cell = neighbour, cost = entry.cost + neighbour.weight}) end
      end
    end
  end
  total = total + costs[cells[#cells]]
end
print(total)
