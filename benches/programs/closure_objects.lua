-- Accounts whose state is in upvalues, made and used through tables of closures.
local function account(balance)
  local operations = 0
  return {
    deposit = function(amount) balance, operations = balance + amount, operations + 1 end,
    withdraw = function(amount)
      if amount > balance then return false end
      balance, operations = balance - amount, operations + 1
      return true
    end,
    summary = function() return balance, operations end,
  }
end

local accounts, total = {}, 0
for i = 1, 100 do accounts[i] = account(i) end
for step = 1, 20000000 do
  local from, to = accounts[step % 100 + 1], accounts[step * 7 % 100 + 1]
  if from.withdraw(step % 13) then to.deposit(step % 13) end
  if step % 10 == 0 then
    local balance, operations = from.summary()
    total = total + operations
    accounts[step % 100 + 1] = account(balance)
  end
end
print(total)
