-- The layout of docs/dump-format.md, which the reference does not share.
local equal = require("check").equal

local chunk = string.dump(load("return 1", "=one"))
if chunk:sub(32, 36) ~= "Trufa" then
  assert(not package.preload.lfs, "only the reference writes another format")
  return
end

local function refusal(text) return select(2, load(text, "=chunk", "b")):match("^chunk: bad binary format %((.*)%)$") end

local function forge(ordinal, source)
  local body = string.pack("<Bi8s8", 0, ordinal, "=one") .. source
  local sum = 0xffffffff
  for index = 1, #body do
    sum = sum ~ body:byte(index)
    for _ = 1, 8 do sum = sum >> 1 ~ -(sum & 1) & 0xedb88320 end
  end
  return chunk:sub(1, 37) .. string.pack("<i8s8", sum ~ 0xffffffff, body)
end

equal(assert(loadfile("version1.dump", "b"))(20), 42)
equal(forge(0, "return 1"), chunk)
equal(load(forge(2, "t[function() return 1 end] = function() return 2 end"))(), 2)
equal(refusal(forge(1, "return 1")), "corrupted chunk")
equal(refusal(forge(-1, "return function() end")), "corrupted chunk")
equal(refusal(forge(0, "return return")), "corrupted chunk")
equal(refusal(chunk:sub(1, 31) .. "\1\x80\x80\x80\0\1\2"), "chunk was not dumped by Trufa")
equal(refusal(chunk:sub(1, 36) .. "\2" .. chunk:sub(38)), "chunk was dumped by another version of Trufa")
for i = 2, #chunk do
  assert(refusal(chunk:sub(1, i - 1) .. string.char(chunk:byte(i) ~ 1) .. chunk:sub(i + 1)))
end
