use super::PatternError::*;
use super::*;

fn parse(source: &str) -> Pattern {
    Pattern::new(source.as_bytes(), false).unwrap()
}

fn subject(text: &str) -> Subject<bool> {
    Subject { text: text.to_owned().leak().as_bytes(), watch: false }
}

fn show(subject: &str, captured: Captured) -> String {
    match captured {
        Captured::Text(start, end) => subject[start..end].to_owned(),
        Captured::Position(offset) => format!("@{offset}"),
    }
}

/// What `string.match` returns, joined by commas.
fn first_match(text: &str, source: &str) -> Result<Option<String>, PatternError> {
    let pattern = parse(source);
    let may_match = pattern.may_match(text.as_bytes(), 0);
    let verdict = if may_match { pattern.search(subject(text), 0, usize::MAX) } else { Verdict::Absent };
    pattern.error(verdict).map_or(Ok(()), Err)?;
    let values = (0..pattern.capture_count().max(1)).map(|index| show(text, pattern.value(index)));
    Ok((verdict == Verdict::Found).then(|| values.collect::<Vec<_>>().join(",")))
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
fn a_repetition_that_matches_nothing_nests_nothing_when_it_is_gone_back_to() {
    assert_eq!(first_match(&"ab".repeat(199), &format!("^{}c*d", "a+b".repeat(199))), Ok(None));
}

#[test]
fn replacements_expand_as_of_the_last_match() {
    for (source, template, expected) in [
        ("(%a)(%a)", "%2%1%%%0", Ok("ba%ab")),
        ("%a", "<%1>", Ok("<a>")),
        ("()", "%1", Ok("@0")),
        ("(a", "b", Ok("b")),
        ("(a", "%1", Err(UnfinishedCapture)),
        ("a", "%", Err(ReplacementEscape)),
        ("a", "%2", Err(CaptureIndex(2))),
    ] {
        let (pattern, mut template) = (parse(source), template.as_bytes());
        assert_eq!(pattern.search(subject("ab"), 0, usize::MAX), Verdict::Found);
        let parts = std::iter::from_fn(|| (!template.is_empty()).then(|| pattern.next_replacement(&mut template)));
        let text = |part| match part {
            Replacement::Text(text) => String::from_utf8_lossy(text).into_owned(),
            Replacement::Capture(captured) => show("ab", captured),
        };
        let expanded: Result<String, _> = parts.map(|part| part.map(text)).collect();
        assert_eq!(expanded, expected.map(String::from), "{source:?}");
    }
}

#[test]
fn plain_search_starts_no_later_than_the_end() {
    for (needle, start, expected) in [(".", 2, Some(3)), (".b", 0, Some(1)), ("", 4, Some(4)), ("", 5, None)] {
        assert_eq!(subject("a.b.").find_plain(needle.as_bytes(), start), expected);
    }
    assert!(is_plain(b"a)]", false) && !is_plain(b"a-b", false));
}

#[test]
fn text_is_found_across_the_end_of_a_stride() {
    for before in STRIDE - 3..STRIDE + 3 {
        let text = format!("{}abc-", "a".repeat(before));
        assert_eq!(subject(&text).find_plain(b"abc", 0), Some(before));
        assert_eq!(first_match(&text, "()abc%p"), Ok(Some(format!("@{before}"))));
    }
}

#[test]
fn a_search_gives_up_when_the_watch_says_so() {
    let (pattern, text) = (parse(&format!("{}b", "a*".repeat(40))), subject(&"a".repeat(40)));
    assert_eq!(pattern.search(Subject { watch: true, ..text }, 0, usize::MAX), Verdict::Abandoned);
}

#[test]
fn the_watch_never_makes_a_pattern_plain_text() {
    let late = [&[b'a'; STRIDE][..], b"."].concat();
    assert!(is_plain(b"a)", true) && !is_plain(b"a.", true) && !is_plain(&late, true));
}
