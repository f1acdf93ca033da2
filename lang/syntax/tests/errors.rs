//! What invalid chunks are told. Every message and line is PUC Lua's.

use super::check;

#[test]
fn malformed_tokens_are_quoted_as_far_as_they_were_read() {
    check(&[
        ("x = 3x", "1: malformed number near '3x'"),
        ("x = 1..2", "1: malformed number near '1..2'"),
        ("x = 0x1p-", "1: malformed number near '0x1p-'"),
        ("x = 'a\nb'", "1: unfinished string near ''a'"),
        ("x = 'a\\", "1: unfinished string near <eof>"),
        ("x = [[\n\n", "3: unfinished long string (starting at line 1) near <eof>"),
        ("--[=[\n]]", "2: unfinished long comment (starting at line 1) near <eof>"),
        ("x = [==x", "1: invalid long string delimiter near '[=='"),
        ("x = '\\65\\q'", "1: invalid escape sequence near ''A\\q'"),
        ("x = '\\x4g'", "1: hexadecimal digit expected near ''\\x4g'"),
        ("x = '\\256'", "1: decimal escape too large near ''\\256''"),
        ("x = '\\u1'", "1: missing '{' near ''\\u1'"),
        ("x = '\\u{1x'", "1: missing '}' near ''\\u{1x'"),
        ("x = '\\u{80000000}'", "1: UTF-8 value too large near ''\\u{80000000'"),
    ]);
}

#[test]
fn the_offending_token_is_quoted() {
    check(&[
        ("x = @", "1: unexpected symbol near '@'"),
        ("x = \x01", "1: unexpected symbol near '<\\1>'"),
        ("x = \0", "1: unexpected symbol"),
        ("x = 1 0x10", "1: unexpected symbol near '0x10'"),
        ("x = 1 'a\\66'", "1: unexpected symbol near ''aB''"),
        ("x = 1 [=[\r\na\r\nb]=]", "3: unexpected symbol near '[=[a\nb]=]'"),
        ("x =", "1: unexpected symbol near <eof>"),
    ]);
}

#[test]
fn the_message_names_what_cannot_be_left_out() {
    check(&[
        ("x", "1: syntax error near <eof>"),
        ("x y", "1: syntax error near 'y'"),
        ("x + 1", "1: syntax error near '+'"),
        ("f() = 1", "1: syntax error near '='"),
        ("(a), b = 1", "1: syntax error near ','"),
        ("a, f() = 1", "1: syntax error near '='"),
        ("a, b c", "1: '=' expected near 'c'"),
        ("a, 1", "1: unexpected symbol near '1'"),
        ("a, b[function() c d end] = 1", "1: syntax error near 'd'"),
        ("x = f() = 1", "1: unexpected symbol near '='"),
        ("return return", "1: unexpected symbol near 'return'"),
        ("a.1", "1: syntax error near '.1'"),
        ("a:b c", "1: function arguments expected near 'c'"),
        ("x = a[1", "1: ']' expected near <eof>"),
        ("x = {[1] 2}", "1: '=' expected near '2'"),
        ("goto 1", "1: <name> expected near '1'"),
        ("::a", "1: '::' expected near <eof>"),
        ("local 1", "1: <name> expected near '1'"),
        ("local a <const = 1", "1: '>' expected near '='"),
        ("if a do", "1: 'then' expected near 'do'"),
        ("while a then", "1: 'do' expected near 'then'"),
        ("for a b", "1: '=' or 'in' expected near 'b'"),
        ("for a, b = 1", "1: 'in' expected near '='"),
        ("for a = b do", "1: ',' expected near 'do'"),
        ("for a in b end", "1: 'do' expected near 'end'"),
        ("function a b", "1: '(' expected near 'b'"),
        ("function a:b.c() end", "1: '(' expected near '.'"),
        ("function f(a, 1) end", "1: <name> or '...' expected near '1'"),
        ("x = function f() end", "1: '(' expected near 'f'"),
    ]);
}

#[test]
fn an_unclosed_construct_is_named_if_it_started_on_another_line() {
    check(&[
        ("end", "1: <eof> expected near 'end'"),
        ("return 1 x", "1: <eof> expected near 'x'"),
        ("if a then", "1: 'end' expected near <eof>"),
        ("if a then\nelse\nelse", "3: 'end' expected (to close 'if' at line 1) near 'else'"),
        ("while a do\ndo\nend", "3: 'end' expected (to close 'while' at line 1) near <eof>"),
        ("for a in b\ndo\nuntil", "3: 'end' expected (to close 'for' at line 1) near 'until'"),
        ("do\nreturn;;", "2: 'end' expected (to close 'do' at line 1) near ';'"),
        ("repeat\nend", "2: 'until' expected (to close 'repeat' at line 1) near 'end'"),
        ("function\nf()\n", "3: 'end' expected (to close 'function' at line 1) near <eof>"),
        ("local function\nf()\n", "3: 'end' expected (to close 'function' at line 2) near <eof>"),
        ("x = function\n()\n", "3: 'end' expected (to close 'function' at line 2) near <eof>"),
        ("function f(\na b", "2: ')' expected near 'b'"),
        ("f(\n(a)\nb", "3: ')' expected (to close '(' at line 1) near 'b'"),
        ("x = {\na\nb}", "3: '}' expected (to close '{' at line 1) near 'b'"),
        ("while function() do\nend", "2: 'end' expected (to close 'function' at line 1) near <eof>"),
    ]);
}

#[test]
fn scoping_rules_are_enforced() {
    check(&[
        ("local a <const> = 1 a\n= 2", "2: attempt to assign to const variable 'a'"),
        ("local a <close> function f() b, a = 1 end", "1: attempt to assign to const variable 'a'"),
        ("local a <const> = {} function a()\nend", "2: attempt to assign to const variable 'a'"),
        ("local a <other>", "1: unknown attribute 'other'"),
        ("local a <close>, b <close>", "1: multiple to-be-closed variables in local list"),
        ("function f() return ... end", "1: cannot use '...' outside a vararg function near '...'"),
        ("break\n\n", "3: break outside loop at line 1"),
        ("while a do f = function() break end end", "1: break outside loop at line 1"),
        ("goto a do ::a:: end", "1: no visible label 'a' for <goto> at line 1"),
        ("::a:: function f() goto a end", "1: no visible label 'a' for <goto> at line 1"),
        ("::a::\ndo ::a:: end", "2: label 'a' already defined on line 1"),
        ("::a::\n::a::", "2: label 'a' already defined on line 2"),
        ("goto a local x ::a:: f()", "1: <goto a> at line 1 jumps into the scope of local 'x'"),
        ("repeat goto a local x ::a:: until x", "1: <goto a> at line 1 jumps into the scope of local 'x'"),
        ("do local y goto a end local x ::a:: return", "1: <goto a> at line 1 jumps into the scope of local 'x'"),
    ]);
}
