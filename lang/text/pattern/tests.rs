use super::PatternError::*;
use super::*;

/// What `string.match` returns, joined by commas.
fn first_match(subject: &str, pattern: &str) -> Result<Option<String>, PatternError> {
    let pattern = Pattern::new(pattern.as_bytes());
    let Some(found) = pattern.find(subject.as_bytes(), 0)? else { return Ok(None) };
    let show = |capture| match capture {
        Capture::Text(range) => subject[range].to_owned(),
        Capture::Position(offset) => format!("@{offset}"),
    };
    Ok(Some(
        (0..found.capture_count().max(1))
            .map(|index| found.value(index).map(show))
            .collect::<Result<Vec<_>, _>>()?
            .join(","),
    ))
}

fn substitute(subject: &str, pattern: &Pattern, template: &str) -> Result<String, PatternError> {
    let subject = subject.as_bytes();
    let (mut out, mut cursor, mut copied) = (Vec::new(), Cursor::at(0), 0);
    while let Some(found) = pattern.next_match(subject, &mut cursor)? {
        out.extend_from_slice(&subject[copied..found.range.start]);
        found.expand(&mut out, subject, template.as_bytes())?;
        copied = found.range.end;
    }
    out.extend_from_slice(&subject[copied..]);
    Ok(String::from_utf8(out).unwrap())
}

#[test]
fn the_leftmost_match_is_found() {
    for (subject, pattern, expected) in [
        ("", "", Some("")),
        ("width = 80", "(%a+)%s*=%s*(%d+)", Some("width,80")),
        ("a.b.c", "(.*)%.", Some("a.b")),
        ("a.b.c", "(.-)%.", Some("a")),
        ("1234", "(%d+)(%d)", Some("123,4")),
        ("ab", "a?ab", Some("ab")),
        ("ab", "^b", None),
        ("ab ab", "()ab$", Some("@3")),
        ("a$b", "a$b", Some("a$b")),
        ("abx aby", "(a(b))y", Some("ab,b")),
        ("say 'hi\" there'", "(['\"])(.-)%1", Some("',hi\" there")),
        ("aa", "()%1", None),
        ("f((x) (y)", "%b()", Some("(x)")),
        ("|a|b|", "%b||", Some("|a|")),
        ("scat cat", "()%f[%w]cat%f[%W]", Some("@5")),
        ("x]-y", "[]-]+", Some("]-")),
        ("abc123", "[^a-c%s]+", Some("123")),
        ("a\x0b\0", "%s%z", Some("\x0b\0")),
    ] {
        assert_eq!(first_match(subject, pattern), Ok(expected.map(String::from)), "{pattern:?}");
    }
}

#[test]
fn a_fault_is_an_error_only_once_matching_reaches_it() {
    for (fault, error) in [
        ("%", TrailingEscape),
        ("[]", UnclosedSet),
        ("[a%]", UnclosedSet),
        ("%b(", MissingDelimiters),
        ("%fa", MissingFrontierSet),
        (")", UnopenedCapture),
        ("(", UnfinishedCapture),
        ("%0", CaptureIndex(0)),
        ("(%1)", CaptureIndex(1)),
        (&"()".repeat(33), TooManyCaptures),
    ] {
        assert_eq!(first_match("x", &format!("x{fault}")), Err(error), "{fault:?}");
        assert_eq!(first_match("y", &format!("x{fault}")), Ok(None), "{fault:?}");
    }
}

#[test]
fn only_repetitions_that_match_count_toward_the_depth_limit() {
    for piece in ["a?b", "a*b", "a+b", "a-b"] {
        assert!(matches!(first_match(&"ab".repeat(199), &piece.repeat(199)), Ok(Some(_))));
        assert_eq!(first_match(&"ab".repeat(200), &piece.repeat(200)), Err(TooComplex));
    }
    assert!(matches!(first_match("b", &"a?".repeat(1000)), Ok(Some(_))));
}

#[test]
fn replacements_expand_at_each_match() {
    for (subject, pattern, template, expected) in [
        ("ab cd", "(%a)(%a)", "%2%1%%%0", Ok("ba%ab dc%cd")),
        ("ab", "%a", "<%1>", Ok("<a><b>")),
        ("ab", "()", "%1", Ok("1a2b3")),
        ("a,,b", "%a*", "x", Ok("x,x,x")),
        ("aaa", "^a", "b", Ok("baa")),
        ("a", "(a", "b", Ok("b")),
        ("a", "b", "%", Ok("a")),
        ("a", "a", "%", Err(ReplacementEscape)),
        ("a", "a", "%2", Err(CaptureIndex(2))),
    ] {
        let result = substitute(subject, &Pattern::new(pattern.as_bytes()), template);
        assert_eq!(result, expected.map(String::from), "{pattern:?}");
    }
}

#[test]
fn plain_search_starts_no_later_than_the_end() {
    for (needle, start, expected) in [(".", 2, Some(3..4)), (".b", 0, Some(1..3)), ("", 4, Some(4..4)), ("", 5, None)] {
        assert_eq!(find_plain(b"a.b.", needle.as_bytes(), start), expected);
    }
    assert!(is_plain(b"a)]") && !is_plain(b"a-b"));
}
