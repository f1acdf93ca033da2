-- `tonumber`, arithmetic and the lexer read a numeral alike, and a number that is written in full reads back.
return function(text)
  local number = tonumber(text)
  assert((number ~= nil) == pcall(function() return text + 0 end), "arithmetic differs")
  if number then
    if not text:find "[+-]" then
      local literal = load("return " .. text)()
      assert(literal == number and math.type(literal) == math.type(number), "the lexer differs")
    end
    for _, format in ipairs(math.type(number) == "float" and { "%a", "%.17g" } or { "%d", "0x%x" }) do
      assert(math.abs(number) == math.huge or tonumber(format:format(number)) == number, "it does not read back")
    end
  end
  return number, number and ("%q"):format(number), tonumber(text:sub(2), 2 + (text:byte() or 0) % 35)
end
