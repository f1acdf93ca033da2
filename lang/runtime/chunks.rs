//! From source text to a function.

use super::Vm;
use crate::{
    heap::Gc,
    syntax, translate,
    values::{Function, Origin, Value},
};
use std::rc::Rc;

/// The reference's `LUA_IDSIZE`, less its terminator.
const LONGEST_SHORT_NAME: usize = 59;

/// Why a chunk did not load, as `load` reports it.
#[derive(Debug)]
pub struct LoadError(pub Vec<u8>);

impl Vm {
    /// The main function of a chunk, with `environment` as its `_ENV`. `name` is as `load` takes it.
    pub fn load(&'static self, text: &[u8], name: &[u8], environment: Value) -> Result<Gc<Function>, LoadError> {
        let origin = Rc::new(Origin { name: name.into(), short_name: short_name(name), text: text.into() });
        let prototype = self.runtime.on_large_stack(|| match syntax::parse(text) {
            Ok(main) => Ok(translate::chunk(self, &origin, &main)),
            Err(error) => {
                Err(LoadError([format!("{}:{}: ", origin.short_name, error.line).as_bytes(), &error.message].concat()))
            }
        })?;
        Ok(Function::with_values(self.heap, prototype, &[environment]))
    }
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
