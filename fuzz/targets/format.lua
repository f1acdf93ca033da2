-- The input is a format and then its arguments, on a line each. `%q` reads back as the same value.
return function(input)
  local arguments = {}
  for line in input:gmatch "[^\n]+" do
    local value = #line == 8 and string.unpack("d", line) or tonumber(line) or line
    local copy = load("return " .. ("%q"):format(value))()
    assert(copy == value and math.type(copy) == math.type(value) or copy ~= copy and value ~= value, "%q differs")
    arguments[#arguments + 1] = value
  end
  return pcall(string.format, table.unpack(arguments))
end
