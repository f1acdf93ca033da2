-- The state of generation: seeded choices, the lines so far, and the variables in scope.
--
-- A template is Lua text with holes. `$kind` is an expression of that kind and `@kind` is a variable of it.
local Writer = {}
Writer.__index = Writer

-- Below this depth an expression has only leaves.
local DEEPEST = 3

function Writer.new(seed, grammar)
  local writer = { state = seed, grammar = grammar, lines = {}, scope = {}, indent = 0, depth = 0, names = 0 }
  return setmetatable(writer, Writer)
end

-- SplitMix64, so that a seed means the same program everywhere.
function Writer:between(low, high)
  self.state = self.state + 0x9e3779b97f4a7c15
  local bits = (self.state ~ self.state >> 30) * 0xbf58476d1ce4e5b9
  bits = (bits ~ bits >> 27) * 0x94d049bb133111eb
  return low + ((bits ~ bits >> 31) >> 1) % (high - low + 1)
end

function Writer:one_in(count) return self:between(1, count) == 1 end
function Writer:pick(list) return list[self:between(1, #list)] end

function Writer:fresh(prefix)
  self.names = self.names + 1
  return prefix .. self.names
end

function Writer:declare(kind, name)
  name = name or self:fresh(kind:sub(1, 1))
  self.scope[#self.scope + 1] = { kind = kind, name = name }
  return name
end

-- Recent variables are favoured, so that temporaries get used.
function Writer:variable(kind)
  local found = {}
  for _, variable in ipairs(self.scope) do
    if variable.kind == kind then found[#found + 1] = variable.name end
  end
  return found[math.max(self:between(1, #found), self:between(1, #found))]
end

function Writer:expression(kind)
  local rule = self.grammar[kind]
  if type(rule) == "function" then return rule(self) end
  local is_leaf = not rule.branches or self:between(1, DEEPEST) <= self.depth
  self.depth = self.depth + 1
  local expression = self:fill(self:pick(is_leaf and rule or rule.branches))
  self.depth = self.depth - 1
  return expression
end

function Writer:fill(template)
  return (template:gsub("([$@])([%l_]+)", function(sigil, kind)
    return sigil == "@" and self:variable(kind) or self:expression(kind)
  end))
end

function Writer:line(template)
  self.lines[#self.lines + 1] = ("  "):rep(self.indent) .. self:fill(template)
end

-- Writes so many lines, each picked from these.
function Writer:some(templates, fewest, most)
  for _ = 1, self:between(fewest, most) do self:line(self:pick(templates)) end
end

-- Writes a loop over the rounds, in a coroutine. Each notes what this call gives.
function Writer:each_round(call)
  self:line(("drive(function() for now = 1, %d do round = now; note_all(%s) end end)"):format(self.rounds, call))
end

-- Writes an indented scope. `changes` are fields of the writer that hold only inside it.
function Writer:nest(changes, body)
  local size, saved = #self.scope, {}
  for key, value in pairs(changes) do saved[key], self[key] = self[key] or false, value end
  self.indent = self.indent + 1
  body(self)
  self.indent = self.indent - 1
  for key, value in pairs(saved) do self[key] = value end
  for index = #self.scope, size + 1, -1 do self.scope[index] = nil end
end

return Writer
