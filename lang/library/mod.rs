//! The standard library.

mod arguments;
mod attempt;
mod base;
mod builder;
mod coroutine;
pub mod debug;
mod io;
mod lfs;
mod math;
mod os;
mod package;
mod sandbox;
mod state;
mod string;
mod system;
mod table;
mod utf8;

pub use arguments::numeral;
pub use base::loading;
pub use package::IGNORES_ENVIRONMENT;
pub use sandbox::open_sandbox;
pub use state::State;

use crate::{
    heap::Gc,
    nodes::{Builtin, calls::NativeFunction, intrinsic, native},
    runtime::Vm,
    tables::Table,
    values::{Function, Value},
};

/// What nearly every library file needs.
mod prelude {
    pub(super) use super::{Module, intrinsics, state::Word};
    pub use crate::{
        heap::Gc,
        nodes::{Builtin, Call},
        runtime::{Event, Outcome, Results, Unwind, Vm},
        tables::Table,
        values::{Number, Str, Value},
    };
    pub use trufa_pe::{boundary, graph};
}

type Opener = fn(Module);

bitflags::bitflags! {
    /// A set of standard libraries. The basic functions are always there.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct StdLib: u32 {
        /// `coroutine`.
        const COROUTINE = 1;
        /// `table`.
        const TABLE = 1 << 1;
        /// `io`.
        const IO = 1 << 2;
        /// `os`.
        const OS = 1 << 3;
        /// `string`.
        const STRING = 1 << 4;
        /// `utf8`.
        const UTF8 = 1 << 5;
        /// `math`.
        const MATH = 1 << 6;
        /// `package` and `require`.
        const PACKAGE = 1 << 7;
        /// `debug`.
        const DEBUG = 1 << 8;
        /// None of them.
        const NONE = 0;
        /// All but `debug`.
        const ALL_SAFE = (1 << 8) - 1;
        /// All of them.
        const ALL = (1 << 9) - 1;
    }
}

/// Each with the fields to leave room for.
const LIBRARIES: [(StdLib, &str, Opener, usize); 9] = [
    (StdLib::PACKAGE, "package", package::open, 8),
    (StdLib::COROUTINE, "coroutine", coroutine::open, 8),
    (StdLib::TABLE, "table", table::open, 7),
    (StdLib::IO, "io", io::open, 14),
    (StdLib::OS, "os", os::open, 11),
    (StdLib::STRING, "string", string::open, 17),
    (StdLib::MATH, "math", math::open, 35),
    (StdLib::UTF8, "utf8", utf8::open, 6),
    (StdLib::DEBUG, "debug", debug::open, 17),
];

/// Opens the basic functions and these libraries, in a new state.
pub fn open(vm: &'static Vm, libraries: StdLib) {
    vm.library.open(vm);
    base::open(Module { vm, table: vm.globals() });
    // Otherwise each library's name would make a shape.
    loaded(vm).make_singleton(vm);
    loaded(vm).set_named(vm, "_G", vm.globals());
    open_more(vm, libraries);
    // The library's own metatables have `__gc`, but no program waits for those finalizers.
    vm.heap.is_unobserved.renew();
}

/// Opens those of these libraries that are not open yet.
pub fn open_more(vm: &'static Vm, libraries: StdLib) {
    let (wanted, loaded) = (libraries - vm.library.opened.get(), loaded(vm));
    vm.library.opened.update(|opened| opened | wanted);
    for (_, name, open, fields) in LIBRARIES.into_iter().filter(|(library, ..)| wanted.contains(*library)) {
        let module = Module::with_room(vm, fields);
        open(module);
        loaded.set_named(vm, name, module.table);
        vm.globals().set_named(vm, name, module.table);
    }
}

/// `package.loaded`.
pub fn loaded(vm: &Vm) -> Gc<Table> {
    vm.registered_table(package::LOADED)
}

/// `package.preload`.
pub fn preloaded(vm: &Vm) -> Gc<Table> {
    vm.registered_table(package::PRELOAD)
}

impl Default for StdLib {
    fn default() -> StdLib {
        StdLib::NONE
    }
}

/// A table of functions that is being filled.
#[derive(Clone, Copy)]
struct Module {
    vm: &'static Vm,
    table: Gc<Table>,
}

impl Module {
    fn new(vm: &'static Vm) -> Module {
        Module::with_room(vm, 8)
    }

    fn with_room(vm: &'static Vm, fields: usize) -> Module {
        let table = Table::with_shape(vm, vm.shapes.empty, 0, fields);
        table.make_singleton(vm);
        Module { vm, table }
    }

    fn set(self, name: &str, value: impl Into<Value>) {
        self.table.define(self.vm, name, value.into());
    }

    fn natives(self, functions: &[(&str, NativeFunction)]) {
        functions.iter().for_each(|(name, function)| self.set(name, native(self.vm, *function, &[])));
    }

    fn intrinsic<B: Builtin>(self, name: &str) -> Gc<Function> {
        let function = intrinsic::<B>(self.vm, &[]);
        self.set(name, function);
        function
    }
}

/// Adds `#[graph]` functions that keep no caches of their own to a module, as intrinsics.
macro_rules! intrinsics {
    ($module:expr, $($name:literal: $function:ident),* $(,)?) => {$({
        #[derive(Debug, Default)]
        struct Body;

        #[graph]
        impl Builtin for Body {
            #[inline(always)]
            fn call(&self, call: Call) -> Outcome<Results> {
                $function(call)
            }
        }

        $module.intrinsic::<Body>($name);
    })*};
}
use intrinsics;
