-- The input is a format on one line, and then data. What is unpacked packs again, to the size that is promised.
return function(input)
  local format, data = input:match "^([^\n]*)\n?(.*)$"
  local has_size, size = pcall(string.packsize, format)
  local values = table.pack(pcall(string.unpack, format, data))
  if not values[1] then return size, values[2], pcall(string.pack, format, tonumber(data) or data, 1, "") end
  local packed = string.pack(format, table.unpack(values, 2, values.n - 1))
  assert(#packed == values[values.n] - 1 and (not has_size or #packed == size), "the sizes differ")
  for index, again in ipairs { string.unpack(format, packed) } do
    assert(again == values[index + 1] or again ~= again, "a value differs")
  end
  return size, table.unpack(values, 2, values.n)
end
