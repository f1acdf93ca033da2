//! A tree's `{:#?}` form, made short enough to read: without what has never been used, and joined where it fits.

use std::iter::Peekable;

const UNUSED: [&str; 5] = ["never", "None", "[]", "false", "0 calls"];
const INDENT: &str = "  ";

/// A line, or a bracket with what is in it.
struct Item<'a> {
    opening: &'a str,
    inner: Vec<Item<'a>>,
    closing: &'a str,
}

pub fn of(tree: &dyn std::fmt::Debug, width: usize) -> String {
    let (text, mut lines) = (format!("{tree:#?}"), Vec::new());
    let items = Item::all(&mut text.lines().map(|line| line.trim().trim_end_matches(',')).peekable());
    items.iter().for_each(|item| item.write(&mut lines, 0, width));
    lines.join("\n")
}

impl<'a> Item<'a> {
    /// Those up to the next closing bracket.
    fn all(lines: &mut Peekable<impl Iterator<Item = &'a str>>) -> Vec<Item<'a>> {
        let mut items = Vec::new();
        while let Some(opening) = lines.next_if(|line| !line.starts_with(['}', ']', ')'])) {
            if opening.ends_with(['{', '[', '(']) {
                items.push(Item { opening, inner: Item::all(lines), closing: lines.next().unwrap_or_default() });
            } else if !opening.split_once(": ").is_some_and(|(_, value)| UNUSED.contains(&value)) {
                items.push(Item { opening, inner: Vec::new(), closing: "" });
            }
        }
        items
    }

    fn length(&self) -> usize {
        self.opening.len() + self.inner.iter().map(|item| item.length() + 2).sum::<usize>() + self.closing.len()
    }

    fn joined(&self) -> String {
        let inner: Vec<String> = self.inner.iter().map(Item::joined).collect();
        let space = if self.closing == "}" { " " } else { "" };
        format!("{}{space}{}{space}{}", self.opening, inner.join(", "), self.closing)
    }

    /// Where it is broken, indentation stands for the brackets, and a wrapper shares the line of what it wraps.
    fn write(&self, lines: &mut Vec<String>, level: usize, width: usize) {
        let (mut line, mut item) = (INDENT.repeat(level), self);
        while !item.inner.is_empty() && line.len() + item.length() >= width {
            line += item.opening[..item.opening.len() - 1].trim_end();
            let ([only], ")") = (&item.inner[..], item.closing) else {
                lines.push(line);
                return item.inner.iter().for_each(|inner| inner.write(lines, level + 1, width));
            };
            line.push(' ');
            item = only;
        }
        lines.push(line + &item.joined());
    }
}
