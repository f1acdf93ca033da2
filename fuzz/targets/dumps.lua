-- The input is tried as what follows the header, and as a body with the right checksum, which no fuzzer would find.
local HEADER = string.dump(function() end):sub(1, 37)

local function checksum(body)
  local sum = 0xffffffff
  for index = 1, #body do
    sum = sum ~ body:byte(index)
    for _ = 1, 8 do sum = sum >> 1 ~ -(sum & 1) & 0xedb88320 end
  end
  return sum ~ 0xffffffff
end

local function try(chunk)
  local loaded = load(chunk, "=input", "b", {})
  if not loaded then return end
  local copy, failure = load(string.dump(loaded, true), "=input", "b", {})
  assert(copy or failure == "not enough memory", failure)
  pcall(loaded)
end

return function(input)
  try("\27" .. input)
  try(HEADER .. input)
  try(HEADER .. string.pack("<js8", checksum(input), input))
  local body = string.pack("<Bjs8", #input % 2, (input:byte() or 0) % 4, "=name") .. input:sub(2)
  try(HEADER .. string.pack("<js8", checksum(body), body))
end
