-- The expressions of each kind: its leaves, and then its branches.
--
-- Only a `list` is asked for its length, and it never has a hole. A `leaf` is a function that calls no other, so it may
-- be stored anywhere. A `routine` calls only earlier ones.
local grammar = {}

function grammar.small(writer) return tostring(writer:between(0, 6)) end
function grammar.late(writer) return tostring(writer:between(writer.rounds // 3, writer.rounds)) end
function grammar.rest(writer) return writer.is_vararg and "..." or writer:fill("pass($any, $num)") end

function grammar.call(writer)
  if writer.may_call and writer.weight <= 4 and writer:one_in(2) then
    writer.weight = writer.weight + 1
    return writer:fill("@routine($num, $object, $values)")
  end
  if writer.is_leaf then return writer:fill("pass($num, $values)") end
  return writer:fill(writer:pick { "@leaf($object, $num)", "@object:$method($num)", "@class.m($object, $num, $rest)" })
end

grammar.field = { "x", "x", "x", "y", "y", "z", "w" }
grammar.method = { "m", "m", "n" }
grammar.key = { "$small", "$small", "@int % 9", "@int % 40 - 2", "'$field'", "'k' .. @int % 3", "$small.0", "1.5" }
grammar.compare = { "<", "<=", ">", ">=", "==", "~=" }
grammar.rare = { "round == $late", "round == $late", "round > $late", "round % 23 == $small", "@int == $late" }
grammar.odd = { "nil", "false", "true", "0.5", "-0.0", "'3'", "'s'", "math.mininteger", "2^53", "(0/0)", "@object" }

grammar.int = {
  "@int", "@int", "@int", "$small", "round",
  branches = {
    "($int + $int)", "($int - $int)", "($int * $int)", "($int // ($small + 1))", "($int % ($int | 1))", "(- $int)",
    "($int & $int)", "($int ~ $int)", "($int << $int % 70)", "($int >> $small)", "#@list", "#@string", "integer($any)",
    "select('#', $values)", "($test and $int or $int)", "math.max($int, $int)", "math.abs($int)",
    "($rare and math.maxinteger or $int)", "(@string:byte($small) or 0)",
  },
}

grammar.num = {
  "@num", "@num", "@num", "@int", "$small.5",
  branches = {
    "$int", "($num + $num)", "($num - $num)", "($num * $num)", "($num / $num)", "($num // 2)", "($num % 7)", "(- $num)",
    "number($any)", "number($object.$field)", "number(@object.$field)", "number($call)", "($test and $num or $num)",
    "($rare and 0.25 or $int)", "(@list[$small] or 0)", "math.min($num, $num)", "math.abs($num)",
  },
}

grammar.string = {
  "@string", "'a'", "'bc'",
  branches = { "($string .. text($any)):sub(-12)", "type($any)", "($int .. ':')", "@string:upper()" },
}

grammar.any = {
  "@any", "@any", "@num", "@int", "@object.$field", "@object.$field",
  branches = {
    "$num", "$int", "$string", "$test", "$object", "$object.$field", "@object[$key]", "@class.$field", "($call)",
    "($rare and $odd or $num)", "($any or $any)", "($any and $any)", "rawget($object, $key)", "($rest)", "@list[$key]",
    "(select($small + 1, $values))",
  },
}

grammar.test = {
  "@int % 2 == 0", "@num $compare @num", "@any", "$rare",
  branches = {
    "($num $compare $num)", "($int $compare $int)", "($any == $any)", "(not $any)", "($test and $test)",
    "($test or $test)", "($string $compare $string)", "(@object == $object)", "(getmetatable(@object) == @class)",
  },
}

grammar.constructor = {
  "{ x = $num, y = $any }", "{ x = $any }", "{ y = $num, x = $num, z = $any }", "{}", "{ $any, $any, x = $int }",
  "{ $values }", "{ [$key] = $any, w = $any }", "{ x = $object }",
}

grammar.object = {
  "@object",
  branches = {
    "@object", "($test and @object or $object)", "setmetatable($constructor, @class)",
    "setmetatable($constructor, @class)", "setmetatable($constructor, { __index = @class })",
  },
}

grammar.list = { "{ $num, $num, $num }", "{}", "@list", "{ table.unpack(@list) }", "{ $int }" }

grammar.values = {
  "$any", "$any, $any",
  branches = {
    "$rest", "$any, $rest", "$call", "$num, $call", "table.unpack(@list, 1, @int % 4)", "table.unpack(@list)",
    "pass($values)", "table.unpack(@object, 1, 3)",
  },
}

-- A handler of any event.
grammar.handler = { "function(_, b) return b end", "function() return round end", "function() end" }

return grammar
