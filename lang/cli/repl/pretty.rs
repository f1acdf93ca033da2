//! Values as readable Lua. Tables are read raw, and only `__tostring` runs, once all of them have been read.

use crate::{
    heap::Gc,
    runtime::{At, Event, Outcome, Vm},
    syntax::spans,
    tables::Table,
    values::Value,
};
use std::{cell::Cell, fmt::Write};

/// A value is shown as deep as it can be within so many entries in all.
const MOST_ENTRIES: usize = 400;
const DEEPEST: usize = 12;
const MOST_ENTRIES_OF_A_TABLE: usize = 100;
/// In bytes, for a result and for a string in a table.
const LONGEST_STRINGS: [usize; 2] = [10_000, 200];
const INDENT: &str = "  ";

enum Shown {
    Text(String),
    /// What `tostring` gives for the value with this index.
    Described(usize),
    Table(Vec<Entry>),
}

struct Entry {
    key: Key,
    value: Shown,
}

enum Key {
    Implied,
    Name(String),
    Other(Shown),
}

/// The values with tabs between, broken into lines that fit the width if they can.
pub fn show(at: At, values: &[Cell<Value>], width: usize) -> Outcome<String> {
    let mut texts = Vec::new();
    for value in values.iter().take(MOST_ENTRIES_OF_A_TABLE) {
        let attempt = |depth| {
            let mut reader = Reader { vm: at.vm, depth, room: MOST_ENTRIES, path: Vec::new(), described: Vec::new() };
            reader.read(value.get()).map(|shown| (shown, reader.described))
        };
        let (shown, described) = (1..=DEEPEST).rev().find_map(attempt).expect("one table's entries fit");
        let describe = |at: At| described.iter().map(|value| Ok(at.to_string(value.get())?.lossy().into())).collect();
        let descriptions: Outcome<Vec<String>> = at.keeping(&described, describe);
        texts.push(Layout { descriptions: descriptions?, width }.broken(&shown, 0, 0));
    }
    texts.extend(more(values.len() - texts.len()));
    Ok(texts.join("\t"))
}

struct Reader {
    vm: &'static Vm,
    depth: usize,
    room: usize,
    /// The tables around the value being read.
    path: Vec<Gc<Table>>,
    described: Vec<Cell<Value>>,
}

impl Reader {
    /// Gives nothing if there is no room.
    fn read(&mut self, value: Value) -> Option<Shown> {
        if let Some(string) = value.as_string() {
            return Some(Shown::Text(quote(string.bytes(), LONGEST_STRINGS[usize::from(!self.path.is_empty())])));
        }
        Some(match value.as_table().filter(|_| self.vm.metamethod(value, Event::ToString).is_nil()) {
            Some(table) if self.path.contains(&table) => Shown::Text("<cycle>".into()),
            Some(table) if table.entries().next().is_none() => Shown::Text("{}".into()),
            Some(_) if self.path.len() == self.depth => Shown::Text("{ ... }".into()),
            Some(table) => self.table(table)?,
            None => {
                self.described.push(Cell::new(value));
                Shown::Described(self.described.len() - 1)
            }
        })
    }

    /// The sequence comes first, then numbers and strings in order, then the other keys.
    fn table(&mut self, table: Gc<Table>) -> Option<Shown> {
        let items = (1..).map(|index| table.get_integer(index)).take_while(|item| !item.is_nil());
        let items: Vec<Value> = items.take(MOST_ENTRIES_OF_A_TABLE).collect();
        let is_item = |key: Value| key.as_integer().is_some_and(|index| (1..=items.len() as i64).contains(&index));
        let mut others = table.entries().filter(|(key, _)| !is_item(*key));
        let mut pairs: Vec<_> = others.by_ref().take(MOST_ENTRIES_OF_A_TABLE - items.len()).collect();
        self.room = self.room.checked_sub(items.len() + pairs.len())?;
        let number = |key: Value| key.as_number().map_or(f64::INFINITY, |number| number.to_float());
        let text = |key: Value| key.as_string().map(Gc::bytes).ok_or(());
        pairs.sort_by(|(a, _), (b, _)| number(*a).total_cmp(&number(*b)).then_with(|| text(*a).cmp(&text(*b))));

        self.path.push(table);
        let mut entries = Vec::new();
        for (key, value) in
            items.iter().map(|item| (None, *item)).chain(pairs.into_iter().map(|(key, value)| (Some(key), value)))
        {
            let key = match key {
                None => Key::Implied,
                Some(key) if let Some(name) = name(key).filter(|name| name.len() <= LONGEST_STRINGS[1]) => {
                    Key::Name(name.into())
                }
                Some(key) => Key::Other(self.read(key)?),
            };
            entries.push(Entry { key, value: self.read(value)? });
        }
        self.path.pop();
        entries.extend(more(others.count()).map(|text| Entry { key: Key::Implied, value: Shown::Text(text) }));
        Some(Shown::Table(entries))
    }
}

struct Layout {
    descriptions: Vec<String>,
    width: usize,
}

impl Layout {
    fn flat(&self, shown: &Shown) -> String {
        match shown {
            Shown::Text(text) => text.clone(),
            Shown::Described(index) => self.descriptions[*index].clone(),
            Shown::Table(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|entry| self.key(&entry.key) + &self.flat(&entry.value)).collect();
                format!("{{ {} }}", entries.join(", "))
            }
        }
    }

    /// A table that does not fit after so many columns gets a line for each entry, though plain items share lines.
    fn broken(&self, shown: &Shown, level: usize, column: usize) -> String {
        let flat = self.flat(shown);
        let Shown::Table(entries) = shown else { return flat };
        if column + flat.chars().count() < self.width {
            return flat;
        }
        let (indent, mut text, mut filled) = (INDENT.repeat(level + 1), String::from("{"), None);
        for Entry { key, value } in entries {
            let is_plain = matches!((key, value), (Key::Implied, Shown::Text(_) | Shown::Described(_)));
            let key = self.key(key);
            let entry = format!("{key}{},", self.broken(value, level + 1, indent.len() + key.chars().count()));
            let length = entry.chars().count();
            let before = filled.filter(|filled| is_plain && filled + 1 + length < self.width);
            text.extend(if before.is_some() { [" ", "", &entry] } else { ["\n", &indent, &entry] });
            filled = is_plain.then(|| before.map_or(indent.len(), |before| before + 1) + length);
        }
        text.pop();
        format!("{text}\n{}}}", INDENT.repeat(level))
    }

    fn key(&self, key: &Key) -> String {
        match key {
            Key::Implied => String::new(),
            Key::Name(name) => format!("{name} = "),
            Key::Other(key) => format!("[{}] = ", self.flat(key)),
        }
    }
}

/// A string that can follow a dot.
pub fn name(key: Value) -> Option<&'static str> {
    let text = key.as_string()?.bytes();
    let is_name = spans::of(text).next() == Some(spans::Span { range: 0..text.len(), class: spans::Class::Name });
    str::from_utf8(text).ok().filter(|_| is_name)
}

fn more(count: usize) -> Option<String> {
    (count > 0).then(|| format!("--[[ {count} more ]]"))
}

/// A literal with nothing in it that a terminal would obey.
fn quote(bytes: &[u8], longest: usize) -> String {
    let (shown, rest) = bytes.split_at(bytes.len().min(longest));
    let mut text = String::from('"');
    for chunk in shown.utf8_chunks() {
        for character in chunk.valid().chars() {
            _ = match character {
                '"' | '\\' | '\n' | '\r' | '\t' => write!(text, "{}", character.escape_default()),
                _ if character.is_ascii_control() => write!(text, "\\x{:02x}", u32::from(character)),
                _ if character.is_control() => write!(text, "{}", character.escape_unicode()),
                _ => text.write_char(character),
            };
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text + "\"" + &if rest.is_empty() { String::new() } else { format!(" --[[ {} more bytes ]]", rest.len()) }
}
