-- The input is a pattern, a subject and a replacement, on a line each. The four functions agree on what matches.
return function(input)
  local pattern, subject, replacement = input:match "^([^\n]*)\n?([^\n]*)\n?(.*)$"
  local found = { pcall(string.find, subject, pattern) }
  local matched = { pcall(string.match, subject, pattern) }
  if found[1] and matched[1] then
    local first, last, capture = found[2], found[3], found[4]
    assert(matched[2] == (capture or first and subject:sub(first, last)), "find and match differ")
  end
  local is_done, same, count = pcall(string.gsub, subject, pattern, "%0")
  if is_done then
    assert(same == subject, "gsub has changed the subject")
    if pattern:sub(1, 1) ~= "^" then
      local is_counted, left = pcall(function()
        local left = count
        for _ in subject:gmatch(pattern) do left = left - 1 end
        return left
      end)
      assert(not is_counted or left == 0, "gmatch and gsub differ")
    end
  end
  return found[2], found[3], matched[2], matched[3], pcall(string.gsub, subject, pattern, replacement)
end
