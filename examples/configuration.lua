local servers = {}
for number = 1, 3 do
  servers[number] = { host = ("node-%d.example"):format(number), port = 8000 + number }
end

return { name = "gateway", servers = servers }
