-- Nothing recurses on the length of a chain, and the deepest tree fits in the stack wherever it starts.
local check = require "check"
local LINKS = 100000

local function compiled(...) return assert(load(table.concat { ... })) end

local cycle = {}
cycle.next, cycle[1] = cycle, cycle
function cycle:method() return self end
local function itself() return itself end

check.equal(compiled("local a = ... return a", (" + a"):rep(LINKS))(1), LINKS + 1)
check.equal(compiled("local a = ... return a", (" == a"):rep(LINKS))(true), true)
check.equal(compiled("local a = ... return a", (" and a"):rep(LINKS // 20), (" or a"):rep(LINKS // 20))(1), 1)
check.equal(compiled("return (...)", (".next[1]\n:method()"):rep(LINKS // 3))(cycle), cycle)
check.equal(compiled("return (...)", ("()"):rep(LINKS))(itself), itself)
check.equal(compiled("local a = ... ", ("a = a + 1 "):rep(LINKS), "return a")(0), LINKS)
check.equal(#compiled("return {", ("1, "):rep(LINKS), "}")(), LINKS)
check.equal(compiled("local a = ... if a then ", ("elseif a then "):rep(LINKS), "else return 1 end")(false), 1)

-- The most repetitions that the parser accepts.
local function deepest(before, opening, middle, closing)
  for depth = 200, 1, -1 do
    local chunk = load("local a, f = ... " .. before .. opening:rep(depth) .. middle .. closing:rep(depth))
    if chunk then
      assert(depth > 30)
      return chunk
    end
  end
end

local nests = {
  deepest("return ", "(a + ", "a", ")"),
  deepest("return ", "a ^ ", "a", ""),
  deepest("return ", "- ", "a", ""),
  deepest("return ", "f(", "a", ")"),
  deepest("return ", "{ x =\n", "a", "}"),
  deepest("return ", "f(\n", "a", ")\n+ a\n+ a\n+ a\n+ a\n+ a\n+ a"),
  deepest("return ", "('').rep('', ", "0", ")\n:len()"),
  deepest("", "if a then ", "return a", " end"),
  deepest("", "do local _ <close> = nil ", "return a", " end"),
  deepest("return ", "(function() return ", "a", " end)()"),
  deepest("", "while a do ", "return a", " end"),
  deepest("", "for _ in next, { a } do ", "return a", " end"),
}

local function run_all()
  for _, nest in ipairs(nests) do assert(nest(1, math.abs)) end
end

-- They run at many depths, so that some start with the least stack that a function is ever given.
local function descend(depth)
  if depth % 100 == 0 then run_all() end
  return depth == 0 and 0 or 1 + descend(depth - 1)
end
check.equal(descend(5000), 5000)
check.equal(coroutine.wrap(descend)(5000), 5000)
