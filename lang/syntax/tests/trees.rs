//! What valid chunks parse to.

use super::parse;
use super::{check, check_with, print::Lines};
use crate::syntax::{ast::Expression, token::Token};

#[test]
fn tokens_and_expressions_stay_small() {
    assert_eq!(size_of::<Token>(), 8);
    assert_eq!(size_of::<Expression>(), 16);
}

#[test]
fn the_main_chunk_is_vararg_and_has_the_environment_even_if_empty() {
    let tree = parse(b"").unwrap();
    let chunk = tree.function();
    assert!(chunk.is_vararg);
    assert_eq!((chunk.first_line, chunk.last_line, chunk.body.end_line), (0, 0, 1));
    assert!(matches!(&chunk.upvalues[..], [only] if &*only.name == b"_ENV" && !only.assigned));
    assert!(parse(b"function f() _ENV = nil end").unwrap().function().upvalues[0].assigned);
}

#[test]
fn literals_are_decoded() {
    check(&[
        (
            &b"return 10, 0x10, 1e2, .5, 0x.8p1, 9223372036854775808"[..],
            "return 10, 16, 100.0, 0.5, 1.0, 9.223372036854776e18",
        ),
        (br#"return "\a\b\f\n\r\t\v\\""#, r"return '\x07\x08\x0c\n\r\t\x0b\\'"),
        (br#"return "\x41\0669\0", '"\''"#, r#"return 'AB9\x00', '\"\''"#),
        (br#"return "\u{41}\u{e9}\u{7FFFFFFF}""#, r"return 'A\xc3\xa9\xfd\xbf\xbf\xbf\xbf\xbf'"),
        (b"return 'a\\z \r\n b\\\r\nc', '\xff'", r"return 'ab\nc', '\xff'"),
        (b"return [==[\r\n]]\n\r]=]\r\r]==]", r"return ']]\n]=]\n\n'"),
        (b"--[=[ ]] \n ]=] return --[= \n 1 --", "return 1"),
    ]);
}

#[test]
fn operators_group_by_precedence_into_flat_runs() {
    check(&[
        ("return a * b + c < d and e or f", "return ‹a Multiply b Add c Less d And e Or f›"),
        ("return a - b - c * d", "return ‹a Subtract b Subtract ‹c Multiply d››"),
        ("return a or b and c == d | e", "return ‹a Or ‹b And ‹c Equal ‹d BitOr e››››"),
        ("return a | b ~ c & d << e", "return ‹a BitOr ‹b BitXor ‹c BitAnd ‹d ShiftLeft e››››"),
        ("return a >> b .. c + d .. e", "return ‹a ShiftRight ‹Concat b, ‹c Add d›, e››"),
        ("return a ^ b ^ c", "return ‹a Power ‹b Power c››"),
        ("return -a ^ -b * c", "return ‹‹Negate ‹a Power ‹Negate b››› Multiply c›"),
        ("return not a == #b // ~c", "return ‹‹Not a› Equal ‹‹Length b› FloorDivide ‹BitNot c›››"),
        ("return a * f(b + c) % (d + e)", "return ‹a Multiply f(‹b Add c›) Modulo (‹d Add e›)›"),
        ("return -1, - -2.5, -0.0, -2 ^ 2", "return -1, 2.5, -0.0, ‹Negate ‹2 Power 2››"),
    ]);
}

#[test]
fn a_parenthesis_continues_a_prefix_expression_and_otherwise_starts_a_statement() {
    check(&[
        ("a = b\n(c)()", "a = b(c)()"),
        ("a = 1 + b\n(c)()", "a = ‹1 Add b(c)()›"),
        ("f'x'\n(c)()", "f('x')(c)()"),
        ("repeat until b\n(c)", "repeat {} b(c)?"),
        ("a = b;(c)()", "a = b; (c)()"),
        ("a = {}\n(c).d = 1", "a = {}; (c).d = 1"),
        ("local a\n(c)()", "local a0; (c)()"),
    ]);
}

#[test]
fn names_resolve_to_the_innermost_active_declaration() {
    check(&[
        ("local a = a local a = a return a", "local a0 = a; local a1 = a0; return a1"),
        ("do local a end return a", "do {local a0}; return a"),
        ("repeat local a until a return a", "repeat {local a0} a0?; return a"),
        ("for i = i, 2 do i = i end return i", "for i0* = i, 2 do {i0 = i0}; return i"),
        ("for k, v in k do f(v) end", "for k0, v1 in k do {f(v1)}"),
        ("local _ENV = x y = z", "local _ENV0 = x; _ENV0/y = _ENV0/z"),
        ("local a = {a = a, [a] = 1; a,}", "local a0 = {['a'] = a, [a] = 1, a}"),
        ("function a.b:c(d, ...) return self, ... end", "a.b.c = function[](self0, d1...) {return self0, ...}"),
    ]);
}

#[test]
fn upvalues_come_in_order_of_use_and_know_of_later_assignments() {
    check(&[
        ("local function f() return f end", "local f0^ function[f0]() {return ^f0}"),
        ("local f = function() return f end", "local f0 = function[^_ENV0]() {return f}"),
        (
            "local a, b f = function() return b, x, a end a = 1",
            "local a0*^, b1^; f = function[b1, ^_ENV0, a0*]() {return ^b0, ^_ENV1/x, ^a2}; a0 = 1",
        ),
        (
            "local a, b return function() function b() a = 1 end end",
            "local a0*^, b1*^; return function[b1*, a0*]() {^b0 = function[^a1*]() {^a0 = 1}}",
        ),
    ]);
}

#[test]
fn constants_with_literal_values_are_replaced() {
    check(&[
        (
            "local a <const> = 1 local b <const> = (-a) return function() return b end",
            "return function[]() {return -1}",
        ),
        ("local s <const> = 'x' local t s.y = s:len()", "local t0; 'x'.y = 'x':len()"),
        ("local a <const>, b <const> = 1, 2 return a, b", "local a0<Const> = 1; return a0, 2"),
        ("local a <const> = 1, 2", "local a0<Const> = 1, 2"),
        ("local a <const> = {} local b <close> = nil", "local a0<Const> = {}; local b1<Close> = nil"),
        ("local _ENV <const> = 1 x = 2", "local _ENV0<Const> = 1; _ENV0/x = 2"),
    ]);
}

#[test]
fn a_goto_finds_the_label_visible_from_its_block() {
    check(&[
        ("::a:: ::b:: f() goto b", "label 0; label 1 targeted backward; f(); goto 1"),
        ("goto a do goto a ::a:: end ::a::", "goto 1; do {goto 0; label 0 targeted}; label 1 targeted"),
        ("goto a local x ::a:: ; ::b::", "goto 0; local x0; label 0 targeted; label 1"),
        (
            "::a:: while x do if y then goto b elseif z then break else goto a end ::b:: end",
            "label 0 targeted backward; while x? {if y? {goto 1} elseif z? {break} else {goto 0}; label 1 targeted}",
        ),
    ]);
}

#[test]
fn operations_are_on_the_lines_that_puc_lua_reports() {
    check_with(
        Lines::Shown,
        &[
            ("x = a.b\n+\nc[1]", "x =@3 ‹a@1.b@2 Add@2 c@3[1]@3›"),
            ("x = a\n<\nb", "x =@3 ‹a@2 Less@3 b@3›"),
            ("x = a\n..\nb\n..\nc", "x =@5 ‹Concat@4 a@2, b@4, c@5›"),
            ("f\n(\na\n,\nb\n)", "f@1(a@4, b@6)@2"),
            ("a\n:\nm\n[[\n]]", "a@3:m@3('')@5"),
            ("x = {a\n,\nk =\nb\n,\nc\n}", "x =@7 {a@2, ['k'] =@4 b@4, c@7}"),
            ("if\na\nthen\nf()\nelse\nend", "if a@3?@3 {f@4()@4}@4@5 else {}@5@6"),
            ("while\na\ndo\nf()\nend", "while a@2?@2 {f@4()@4}@4@5"),
            ("repeat\nuntil\na", "repeat {}@1@2 a@3?@3"),
            ("for i =\n1, 2\ndo\nend", "for@1 i0 = 1, 2 do@3 {}@3@4"),
            ("for k in\na\ndo\nend", "for@1 k0 in@2 a@2 do@3 {}@3@4"),
            ("function\nf\n()\nend", "f =@1 function@1@4[]() {}"),
            ("local function\nf\n()\nend", "local f0 function@3@4[]() {}"),
            ("\r\n\n\r\r\rreturn\n1\n;", "return@6 1"),
        ],
    );
}
