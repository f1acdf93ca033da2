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
mod state;
mod string;
mod system;
mod table;
mod utf8;

pub use base::loading;
pub use package::IGNORES_ENVIRONMENT;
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

const LIBRARIES: [(&str, Opener); 9] = [
    ("package", package::open),
    ("coroutine", coroutine::open),
    ("table", table::open),
    ("io", io::open),
    ("os", os::open),
    ("string", string::open),
    ("math", math::open),
    ("utf8", utf8::open),
    ("debug", debug::open),
];

/// Opens every library.
pub fn open(vm: &'static Vm) {
    vm.library.open(vm);
    let loaded = Table::new(vm);
    vm.registry().set_named(vm, "_LOADED", loaded);
    base::open(Module { vm, table: vm.globals() });
    loaded.set_named(vm, "_G", vm.globals());
    for (name, open) in LIBRARIES {
        let module = Module::new(vm);
        open(module);
        loaded.set_named(vm, name, module.table);
        vm.globals().set_named(vm, name, module.table);
    }
    // The library's own metatables have `__gc`, but no program waits for those finalizers.
    vm.heap.is_unobserved.renew();
}

/// A table of functions that is being filled.
#[derive(Clone, Copy)]
struct Module {
    vm: &'static Vm,
    table: Gc<Table>,
}

impl Module {
    fn new(vm: &'static Vm) -> Module {
        let table = Table::new(vm);
        table.make_singleton(vm);
        Module { vm, table }
    }

    fn set(self, name: &str, value: impl Into<Value>) {
        self.table.set_named(self.vm, name, value);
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
