//! Each case is a source text and either its tree, as [`print`] writes it, or its error as `line: message`.

mod arena;
mod errors;
mod limits;
mod print;
mod trees;

#[track_caller]
fn check(cases: &[(impl AsRef<[u8]>, &str)]) {
    check_with(print::Lines::Hidden, cases);
}

#[track_caller]
fn check_with(lines: print::Lines, cases: &[(impl AsRef<[u8]>, &str)]) {
    for (source, expected) in cases {
        let source = source.as_ref();
        let actual =
            parse(source).map_or_else(|error| error.to_string(), |chunk| print::chunk(chunk.function(), lines));
        assert_eq!(actual, *expected, "for {}", source.escape_ascii());
    }
}

fn parse(source: &[u8]) -> Result<super::ast::Tree, super::SyntaxError> {
    super::parse(source, |_| true)
}
