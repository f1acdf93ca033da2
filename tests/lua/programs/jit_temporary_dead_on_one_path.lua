-- Where paths meet, a temporary is alive on one only. On the other, so is nothing that it holds.
local function pick(n)
  local box = { held = { n = n } }
  local chosen = { held = false }
  if n % 2 == 0 then
    box.held = { n = -n }
    chosen = box
  end
  box = nil
  local kept = chosen
  if n % 3 == 0 then chosen = nil end
  return chosen and kept.held and kept.held.n or 0
end

local function replace(n)
  local chosen
  do
    local box = { held = { n = n } }
    if n % 2 == 0 then
      box.held = { n = -n, extra = true }
      chosen = box
    end
    box = nil
    if chosen then n = n + 1 end
  end
  return chosen and chosen.held.n or n
end

local function either(n)
  local box = { held = { n = n } }
  if n % 2 == 0 then box.held = { n = -n, extra = true } else box = false end
  return box and box.held.n or n
end

local sum = 0
for n = 1, 60000 do sum = sum + pick(n) + replace(n) + either(n) end
print(sum)
