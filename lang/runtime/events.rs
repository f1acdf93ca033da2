//! The keys of metatables.

use super::Vm;
use crate::{
    heap::Gc,
    tables::Table,
    values::{Str, Value},
};
use trufa_pe::Flat;

macro_rules! events {
    ($($event:ident $name:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Flat)]
        pub enum Event { $($event),* }

        impl Event {
            pub const NAMES: [&str; [$($name),*].len()] = [$(concat!("__", $name)),*];
        }
    };
}

events! {
    Index "index" NewIndex "newindex" Call "call" Length "len" Equal "eq" Less "lt" LessEqual "le" Concat "concat"
    Add "add" Subtract "sub" Multiply "mul" Divide "div" FloorDivide "idiv" Modulo "mod" Power "pow" Negate "unm"
    BitAnd "band" BitOr "bor" BitXor "bxor" ShiftLeft "shl" ShiftRight "shr" BitNot "bnot"
    Close "close" Collect "gc" Mode "mode" Metatable "metatable" Name "name" ToString "tostring" Pairs "pairs"
}

impl Event {
    /// Without the underscores.
    pub fn name(self) -> &'static str {
        &Event::NAMES[self as usize][2..]
    }
}

impl Vm {
    /// The raw field of the value's metatable, or nil.
    pub fn metamethod(&self, value: Value, event: Event) -> Value {
        self.metatable(value).map_or(Value::NIL, |metatable| metatable.get_field(self.event(event)))
    }

    /// Some table is getting this key. Says whether a metatable with it needs more than `Table::set_known_metatable`.
    pub fn announce_key(&self, key: Gc<Str>) -> bool {
        let is = |event| key == self.event(event);
        if is(Event::Equal) {
            self.has_no_equality.invalidate();
        }
        if is(Event::Collect) || is(Event::Mode) {
            self.heap.is_unobserved.invalidate();
        }
        [Event::NewIndex, Event::Collect, Event::Mode, Event::Metatable].into_iter().any(is)
    }

    /// An object has just been given this metatable.
    pub fn register_finalizer(&self, object: Value, metatable: Option<Gc<Table>>) {
        if metatable.is_some_and(|metatable| !metatable.get_field(self.event(Event::Collect)).is_nil()) {
            self.heap.register_finalizer(object);
        }
    }
}
