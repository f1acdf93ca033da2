//! From source text, or a dump, to a function.

use super::{Dump, Halt, Vm, dump::DAMAGED};
use crate::{
    heap::{Gc, LARGEST_CELL},
    syntax, translate,
    values::{Function, NODE_BYTES_PER_TOKEN, Origin, Value},
};
use std::rc::Rc;

/// The reference's `LUA_IDSIZE`, less its terminator.
const LONGEST_SHORT_NAME: usize = 59;

/// Why a chunk did not load, as `load` reports it.
#[derive(Debug)]
pub struct LoadError(pub Vec<u8>);

impl Vm {
    /// The main function of a chunk, with `environment` as its `_ENV`. `name` is as `load` takes it.
    ///
    /// A halt is an error here too, so the caller checks the limits before it reports one.
    pub fn load(&'static self, text: &[u8], name: &[u8], environment: Value) -> Result<Gc<Function>, LoadError> {
        let loaded = self.load_unless_halted(text, name, environment);
        self.halt().map_or(loaded, |halt| Err(LoadError(halt.message().into())))
    }

    fn load_unless_halted(
        &'static self,
        text: &[u8],
        name: &[u8],
        environment: Value,
    ) -> Result<Gc<Function>, LoadError> {
        if Origin::bytes(name, text) > LARGEST_CELL && !self.heap.has_room(Origin::bytes(name, text)) {
            return Err(LoadError(Halt::MemoryLimit.message().into()));
        }
        if text.starts_with(b"\x1b") {
            if self.limits.refuses_dumps.get() {
                return Err(LoadError(b"attempt to load a binary chunk (not allowed in a sandbox)".into()));
            }
            return self.load_dump(text, environment).map_err(|reason| bad_dump(name, reason));
        }
        let origin = Origin::new(name, text, false);
        let prototype = self.runtime.on_large_stack(|| match self.parse(text) {
            Ok(main) => Ok(translate::detached(self, &origin, &main, 0)),
            Err(error) if error.message.is_empty() => Err(LoadError(Halt::MemoryLimit.message().into())),
            Err(error) => Err(self.reject(&origin, error)),
        })?;
        Ok(Function::with_values(self.heap, prototype, &[environment]))
    }

    /// Words a syntax error, and keeps it for a report that shows the source.
    pub fn reject(&self, origin: &Rc<Origin>, error: syntax::SyntaxError) -> LoadError {
        let message = [format!("{}:{}: ", origin.short_name, error.line).as_bytes(), &error.message].concat();
        self.watch.rejected.replace(Some((Rc::clone(origin), error)));
        LoadError(message)
    }

    fn parse(&self, text: &[u8]) -> Result<syntax::ast::Tree, syntax::SyntaxError> {
        syntax::parse(text, |syntax::Progress { tokens, bytes }| {
            self.check_limits().is_ok() && self.heap.has_room(bytes + tokens * NODE_BYTES_PER_TOKEN)
        })
    }

    fn load_dump(&'static self, chunk: &[u8], environment: Value) -> Result<Gc<Function>, &'static str> {
        let Dump { is_stripped, ordinal, name, text } = Dump::read(chunk)?;
        let prototype = self.runtime.on_large_stack(|| {
            let source = self.parse(text).ok()?.select(|main| translate::find(main, ordinal))?;
            Some(translate::detached(self, &Origin::new(name, text, is_stripped), &source, ordinal))
        });
        let prototype = prototype.ok_or(DAMAGED)?;
        let upvalues = std::iter::once(environment).chain(std::iter::repeat(Value::NIL));
        Ok(Function::with_values(self.heap, prototype, &upvalues.take(prototype.captures.len()).collect::<Vec<_>>()))
    }
}

impl Origin {
    pub fn new(name: &[u8], text: &[u8], is_stripped: bool) -> Rc<Origin> {
        let (short_name, ballast) = (short_name(name), Default::default());
        Rc::new(Origin { name: name.into(), short_name, text: text.into(), is_stripped, ballast })
    }
}

/// A chunk that is given no name is its own.
fn bad_dump(name: &[u8], reason: &str) -> LoadError {
    let name = match name {
        [b'=' | b'@', rest @ ..] => rest,
        [0x1b, ..] => b"binary string",
        _ => name,
    };
    LoadError([name, b": bad binary format (", reason.as_bytes(), b")"].concat())
}

/// `=name` and `@file` stand for themselves, and anything else is the source.
fn short_name(name: &[u8]) -> String {
    let text = String::from_utf8_lossy;
    match name {
        [b'=', rest @ ..] => text(&rest[..rest.len().min(LONGEST_SHORT_NAME)]).into(),
        [b'@', rest @ ..] if rest.len() <= LONGEST_SHORT_NAME => text(rest).into(),
        [b'@', rest @ ..] => format!("...{}", text(&rest[rest.len() + "...".len() - LONGEST_SHORT_NAME..])),
        source => {
            let room = LONGEST_SHORT_NAME - r#"[string "..."]"#.len();
            let line = source.split(|byte| *byte == b'\n').next().unwrap_or_default();
            let is_whole = line.len() == source.len() && source.len() < room;
            format!("[string \"{}{}\"]", text(&line[..line.len().min(room)]), if is_whole { "" } else { "..." })
        }
    }
}
