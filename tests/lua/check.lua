-- Assertions for the test programs. Each repeats its call, so that the eager modes run it as compiled code too.
local check = {}

local ROUNDS = 6

local function same(a, b)
  return math.type(a) == math.type(b) and (a == b or (a ~= a and b ~= b))
end

-- check.equal(actual, expected) tells integers from floats, and takes NaN for NaN.
function check.equal(actual, expected)
  if not same(actual, expected) then
    error(("expected %s, got %s"):format(tostring(expected), tostring(actual)), 2)
  end
end

-- check.returns(f, ...) wants exactly these results from f().
function check.returns(f, ...)
  local expected = table.pack(...)
  for _ = 1, ROUNDS do
    local actual = table.pack(f())
    if actual.n ~= expected.n then error(("expected %d results, got %d"):format(expected.n, actual.n), 2) end
    for i = 1, expected.n do
      if not same(actual[i], expected[i]) then
        error(("result %d: expected %s, got %s"):format(i, tostring(expected[i]), tostring(actual[i])), 2)
      end
    end
  end
end

-- check.fails(text, f, ...) wants f(...) to raise a message that contains the text.
function check.fails(text, f, ...)
  for _ = 1, ROUNDS do
    local ok, message = pcall(f, ...)
    if ok then error(("expected the error '%s'"):format(text), 2) end
    if not tostring(message):find(text, 1, true) then
      error(("expected the error '%s', got '%s'"):format(text, tostring(message)), 2)
    end
  end
end

return check
