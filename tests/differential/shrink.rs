//! Makes a failing file small, by its indentation alone. A step that breaks the syntax no longer fails in the same way.

/// Drops statements, and the first and last lines of blocks, for as long as what is left `fails`. The prelude stays.
pub fn shrink(source: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<&str> = source.split_inclusive('\n').collect();
    let first = lines.iter().position(|line| line.starts_with("program(")).expect("programs follow the prelude");
    // Whole programs go first, since each that is left slows every later step.
    let mut deepest = 0;
    loop {
        let (before, mut start) = (lines.len(), first);
        while start < lines.len() {
            let end = statement_end(&lines, start);
            let bodies = [&[][..], lines.get(start + 1..end - 1).unwrap_or_default()];
            let tried =
                if indent(lines[start]) > deepest { 0 } else { 1 + usize::from(deepest > 0 && end > start + 2) };
            let mut candidates = bodies[..tried].iter().map(|body| [&lines[..start], body, &lines[end..]].concat());
            match candidates.find(|candidate| fails(&candidate.concat())) {
                Some(smaller) => lines = smaller,
                None => start += 1,
            }
        }
        if std::mem::replace(&mut deepest, usize::MAX) > 0 && lines.len() == before {
            return lines.concat();
        }
    }
}

/// The line after a statement's last.
fn statement_end(lines: &[&str], start: usize) -> usize {
    let is_inside = |line: &&&str| indent(line) > indent(lines[start]) || line.trim_start().starts_with("else");
    let end = start + 1 + lines[start + 1..].iter().take_while(is_inside).count();
    let is_closer = |line: &&str| ["end", "until"].iter().any(|word| line.trim_start().starts_with(word));
    end + usize::from(lines.get(end).is_some_and(|line| is_closer(line) && indent(line) == indent(lines[start])))
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
