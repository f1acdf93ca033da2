-- An interpreter for a small stack machine, dispatching through a table of functions.
local handlers = {}
local function push(machine, value) machine.stack[#machine.stack + 1] = value end
local function pop(machine) return table.remove(machine.stack) end
function handlers.constant(machine, value) push(machine, value) end
function handlers.get(machine, name) push(machine, machine.variables[name]) end
function handlers.set(machine, name) machine.variables[name] = pop(machine) end
function handlers.add(machine) push(machine, pop(machine) + pop(machine)) end
function handlers.modulo(machine)
  local divisor = pop(machine)
  push(machine, pop(machine) % divisor)
end
function handlers.jump_if_positive(machine, target)
  if pop(machine) > 0 then machine.position = target end
end

local program = {
  {"get", "sum"}, {"get", "n"}, {"add"}, {"constant", 100003}, {"modulo"}, {"set", "sum"},
  {"get", "n"}, {"constant", -1}, {"add"}, {"set", "n"}, {"get", "n"}, {"jump_if_positive", 1},
}
local machine = {stack = {}, variables = {sum = 0, n = 2000000}, position = 1}
while program[machine.position] do
  local instruction = program[machine.position]
  machine.position = machine.position + 1
  handlers[instruction[1]](machine, instruction[2])
end
print(machine.variables.sum)
