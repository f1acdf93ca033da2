//! Large chunks: what is refused, and what must not recurse.

use super::check;
use super::parse;

/// Enough to overflow a test thread's stack if each repetition took a frame.
const LONG: usize = 100_000;

fn names(prefix: &str, count: usize) -> String {
    (0..count).map(|index| format!("{prefix}{index}")).collect::<Vec<_>>().join(", ")
}

#[test]
fn long_chains_are_parsed_and_dropped_without_recursion() {
    for (start, repeated, end) in [
        ("x = a", " + a * a", ""),
        ("x = a", " and a or a", ""),
        ("x = a", " .. a == a", ""),
        ("a", ".b[1]:c()", ""),
        ("if a then", " elseif a then", " end"),
        ("", "a, b = {}, (1) ", ""),
        ("x = {", "1, ", "}"),
    ] {
        assert!(parse([start, &repeated.repeat(LONG), end].concat().as_bytes()).is_ok(), "{repeated}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (start, opening, middle, closing) in [
        ("x = ", "(", "1", ")"),
        ("x = ", "{", "1", "}"),
        ("x = ", "f(", "1", ")"),
        ("x = ", "a[", "1", "]"),
        ("x = ", "not ", "1", ""),
        ("x = ", "a .. ", "1", ""),
        ("x = ", "a ^ ", "1", ""),
        ("a", ", a", " = 1", ""),
        ("", "do ", "", "end "),
        ("", "while a do ", "", "end "),
        ("", "repeat ", "", "until a "),
        ("", "if a then else ", "", "end "),
        ("", "function f() ", "", "end "),
    ] {
        let nest = |depth| [start, &opening.repeat(depth), middle, &closing.repeat(depth)].concat();
        assert!(parse(nest(197).as_bytes()).is_ok(), "{opening}");
        check(&[(nest(200), "1: C stack overflow"), (nest(LONG), "1: C stack overflow")]);
    }
}

#[test]
fn variables_and_values_are_limited() {
    let upvalues = |count: usize| {
        let (outer, inner) = (names("a", 150), names("b", count - 150));
        format!("local {outer} function f() local {inner}\nreturn function() return {{{outer}, {inner}}} end end")
    };
    for source in [format!("local {}", names("a", 200)), format!("return {}", names("a", 254)), upvalues(255)] {
        assert!(parse(source.as_bytes()).is_ok());
    }
    check(&[
        (format!("local {};", names("a", 201)), "1: too many local variables (limit is 200) in main function near ';'"),
        (
            format!("\nfunction f({}) for i = 1, 2 do end end", names("a", 197)),
            "2: too many local variables (limit is 200) in function at line 2 near '='",
        ),
        (upvalues(256), "2: too many upvalues (limit is 255) in function at line 2 near '}'"),
        (format!("return {}", names("a", 255)), "1: function or expression needs too many registers near <eof>"),
        (format!("f({}x)", "x, ".repeat(300)), "1: function or expression needs too many registers near 'x'"),
        ("goto a ".repeat(LONG), "1: too many labels/gotos (limit is 32767)"),
    ]);
}
