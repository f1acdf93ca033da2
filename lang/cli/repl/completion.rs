//! What may follow the cursor. It reads tables raw and follows `__index` only to tables, so it runs no guest code.

use super::{locals::Locals, pretty::name};
use crate::{
    api::userdata::members_behind,
    heap::Gc,
    library::{loaded, preloaded},
    runtime::{Event, Vm},
    syntax::spans::{self, Class},
    tables::Table,
    values::Value,
};
use std::{collections::BTreeSet, path::PathBuf};

const KEYWORDS: &str =
    "and break do else elseif end false for function goto if in local nil not or repeat return then true until while";
/// A chain of `__index` tables may be a cycle.
const LONGEST_CHAIN: usize = 50;

#[derive(Clone, Copy)]
pub struct Completion {
    pub vm: &'static Vm,
    pub locals: Locals,
}

/// A token's class and text.
type Word<'a> = (Class, &'a str);

impl Completion {
    /// The part of a word that the text ends in, and the words that start with it.
    pub fn candidates(self, text: &str) -> (&str, BTreeSet<String>) {
        let words: Vec<Word> = spans::of(text.as_bytes()).map(|span| (span.class, &text[span.range])).collect();
        let (before, start) = match words[..] {
            [ref before @ .., (Class::Name | Class::Keyword, start)] if text.ends_with(start) => (before, start),
            _ => (&words[..], ""),
        };
        let (start, all) = match *before {
            [.., (_, "require"), (Class::String, open)] | [.., (_, "require"), (_, "("), (Class::String, open)]
                if start.is_empty() =>
            {
                (&open[1..], self.modules(&open[1..]))
            }
            [.., (Class::String | Class::Comment, last)] if start.is_empty() && text.ends_with(last) => {
                (start, Vec::new())
            }
            [ref object @ .., (Class::Symbol, sign @ ("." | ":"))] => {
                (start, self.resolve(object).map(|object| self.members(object, sign == ":")).unwrap_or_default())
            }
            _ => (start, self.variables(before)),
        };
        // Metamethods and other private names are offered only once they have been started.
        let is_wanted = |word: &String| word.starts_with(start) && !(start.is_empty() && word.starts_with("__"));
        (start, all.into_iter().filter(is_wanted).collect())
    }

    /// Any name that the entry has used counts, since that covers the locals which it declares.
    fn variables(self, before: &[Word]) -> Vec<String> {
        let is_variable = |pair: &&[Word]| pair[1].0 == Class::Name && !matches!(pair[0].1, "." | ":");
        let used = before.windows(2).filter(is_variable).map(|pair| pair[1].1);
        let names = self.locals.names().filter_map(name).chain(KEYWORDS.split(' ')).map(String::from);
        names.chain(used.map(Into::into)).chain(self.members(self.environment(), false)).collect()
    }

    fn environment(self) -> Value {
        self.locals.value(self.vm, b"_ENV").unwrap_or(self.vm.globals().into())
    }

    /// The value of the expression that these words end in, if it is only names and literal keys.
    fn resolve(self, words: &[Word]) -> Option<Value> {
        let (mut rest, mut keys) = (words, Vec::new());
        let string = |text: &str| Value::from(self.vm.string(text));
        let first = loop {
            let (object, key) = match *rest {
                [ref object @ .., (_, "."), (Class::Name, field)] => (object, string(field)),
                [ref object @ .., (_, "["), (Class::Number, index), (_, "]")] => {
                    (object, Value::integer(index.parse().ok()?))
                }
                [ref object @ .., (_, "["), (Class::String, key), (_, "]")] => {
                    (object, string(key.get(1..key.len() - 1)?))
                }
                [.., (_, "("), (Class::String, _), (_, ")")] if !is_called(&rest[..rest.len() - 3]) => {
                    break string("");
                }
                [.., (Class::Name, variable)] => {
                    let local = self.locals.value(self.vm, variable.as_bytes());
                    break local.or_else(|| self.get(self.environment(), string(variable)))?;
                }
                _ => return None,
            };
            keys.push(key);
            rest = object;
        };
        keys.into_iter().rev().try_fold(first, |object, key| self.get(object, key))
    }

    fn get(self, object: Value, key: Value) -> Option<Value> {
        self.tables(object, Event::Index)
            .into_iter()
            .map(|table| table.raw_get(self.vm, key))
            .find(|value| !value.is_nil())
    }

    fn members(self, object: Value, are_methods: bool) -> Vec<String> {
        let is_callable =
            |value: Value| value.as_function().is_some() || !self.vm.metamethod(value, Event::Call).is_nil();
        let tables = [Event::Index, Event::NewIndex].into_iter().flat_map(|event| self.tables(object, event));
        let entries = tables.flat_map(|table| table.get().entries());
        entries
            .filter(|(_, value)| !are_methods || is_callable(*value))
            .filter_map(|(key, _)| name(key))
            .map(Into::into)
            .collect()
    }

    /// Those in which reading or writing a field of the object looks. A host's type lists its members in some.
    fn tables(self, mut object: Value, event: Event) -> Vec<Gc<Table>> {
        let mut tables = Vec::new();
        for _ in 0..LONGEST_CHAIN {
            tables.extend(object.as_table());
            let handler = self.vm.metamethod(object, event);
            let (members, next) = members_behind(self.vm, handler).unwrap_or((Vec::new(), handler));
            tables.extend(members);
            object = next;
        }
        tables
    }

    /// Those that are loaded or preloaded, and those on `package.path` in the package that `start` names.
    fn modules(self, start: &str) -> Vec<String> {
        let field = |table: Value, name: &str| self.get(table, self.vm.string(name).into());
        let registered = [loaded(self.vm), preloaded(self.vm)].into_iter();
        let keys = registered.flat_map(|table| table.get().entries()).filter_map(|(key, _)| key.as_string());
        let path = field(loaded(self.vm).into(), "package").and_then(|package| field(package, "path")?.as_string());
        let (path, package) =
            (path.map(Gc::lossy).unwrap_or_default(), &start[..start.rfind('.').map_or(0, |dot| dot + 1)]);
        let found = path.split(';').flat_map(|template| modules_along(template, package));
        keys.map(|key| key.lossy().into()).chain(found).filter(|module| !module.contains(char::is_control)).collect()
    }
}

/// Whether a parenthesis after these words starts arguments.
fn is_called(words: &[Word]) -> bool {
    matches!(words, [.., (Class::Name | Class::String, _) | (_, ")" | "]" | "}")])
}

/// `package` is empty or ends in a dot. So does a folder that is offered as a package of further modules.
fn modules_along(template: &str, package: &str) -> Vec<String> {
    let Some((prefix, suffix)) = template.split_once('?') else { return Vec::new() };
    let start = format!("{prefix}{}", package.replace('.', "/"));
    let (folder, lead) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
    let module = |entry: std::fs::DirEntry| {
        let (file, path) = (entry.file_name().into_string().ok()?, entry.path());
        let file = file.strip_prefix(lead)?;
        let has_module = |child: std::fs::DirEntry| child.file_name().to_string_lossy().ends_with(suffix);
        let (name, end) = match suffix.strip_prefix('/') {
            Some(inner) => (path.join(inner).is_file().then_some(file)?, ""),
            None if let Ok(children) = path.read_dir() => (children.flatten().any(has_module).then_some(file)?, "."),
            None => (file.strip_suffix(suffix)?, ""),
        };
        (!name.contains('.')).then(|| format!("{package}{name}{end}"))
    };
    let entries = std::fs::read_dir(if folder.is_empty() { "." } else { folder });
    entries.into_iter().flatten().flatten().filter_map(module).collect()
}

/// As `candidates`, for the path of a file.
pub fn files(text: &str) -> (&str, BTreeSet<String>) {
    let (folder, start) = text.split_at(text.rfind('/').map_or(0, |slash| slash + 1));
    let entries = expand_home(&format!("{folder}.")).read_dir().into_iter().flatten().flatten();
    let names = entries
        .filter_map(|entry| Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" }));
    (start, names.filter(|name| name.starts_with(start) && !name.contains(char::is_control)).collect())
}

pub fn expand_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}
