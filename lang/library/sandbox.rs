//! The libraries for code that is not trusted: nothing that reaches files, processes, the environment or `debug`.
//!
//! A read-only library is an empty table whose protected metatable leads to the real one.

use super::{StdLib, prelude::*};
use crate::nodes::native;

/// The registry's key for the real libraries, by which messages name their functions.
pub const VIEWED: &str = "_VIEWED";
const OS_FUNCTIONS: [&str; 4] = ["clock", "date", "difftime", "time"];
const READ_ONLY: &str = "attempt to modify a read-only table";

/// Opens them in a state that has no libraries yet.
pub fn open_sandbox(vm: &'static Vm) {
    super::open(vm, StdLib::ALL_SAFE - StdLib::IO);
    vm.limits.refuses_dumps.set(true);
    let (globals, loaded) = (vm.globals(), super::loaded(vm));
    let table = |owner: Gc<Table>, name| owner.named(vm, name).as_table().expect("the library has been opened");

    // `require` finds only what the host has registered or preloaded.
    let package = table(globals, "package");
    package.set_named(vm, "searchers", Table::of(vm, [table(package, "searchers").get_integer(1)].into_iter()));
    table(package, "preload").set_named(vm, "lfs", Value::NIL);
    loaded.set_named(vm, "package", Value::NIL);
    ["package", "dofile", "loadfile"].into_iter().for_each(|name| globals.set_named(vm, name, Value::NIL));

    let os = Module::new(vm);
    OS_FUNCTIONS.into_iter().for_each(|name| os.set(name, table(globals, "os").named(vm, name)));
    globals.set_named(vm, "os", os.table);

    let refuse = Value::from(native(vm, |call| Err(call.complain(READ_ONLY)), &[]));
    for name in ["coroutine", "math", "os", "string", "table", "utf8"] {
        vm.registered_table(VIEWED).set_named(vm, name, table(globals, name));
        let view = read_only(vm, table(globals, name), refuse);
        [globals, loaded].into_iter().for_each(|owner| owner.set_named(vm, name, view));
    }
    vm.metatable(vm.string("").into()).inspect(|strings| strings.set_named(vm, "__metatable", false));
    globals.set_named(vm, "rawset", native(vm, raw_set, &[refuse]));
}

fn read_only(vm: &'static Vm, library: Gc<Table>, refuse: Value) -> Gc<Table> {
    let (view, metatable) = (Module::new(vm), Module::new(vm));
    metatable.set("__index", library);
    metatable.set("__newindex", refuse);
    metatable.set("__pairs", native(vm, pairs, &[native(vm, next, &[library.into()]).into()]));
    metatable.set("__metatable", false);
    view.table.set_metatable(vm, Some(metatable.table));
    view.table
}

/// Its upvalue is the iterator.
fn pairs(call: Call) -> Outcome<Results> {
    Ok(Results::two(call.vm, call.upvalue(0), call.get(1)))
}

/// Its upvalue is the real library, which it never gives away.
fn next(call: Call) -> Outcome<Results> {
    let next = call.vm.next.get().expect("the library has been opened");
    call.at().call_fenced(next.into(), &mut [call.upvalue(0), call.get(2)])
}

/// Its upvalue is the `__newindex` of read-only tables.
fn raw_set(call: Call) -> Outcome<Results> {
    let table = call.table(1)?;
    if call.vm.metamethod(table.into(), Event::NewIndex).is_identical(call.upvalue(0)) {
        return Err(call.complain(READ_ONLY));
    }
    call.at().raw_set(table, call.any(2)?, call.any(3)?)?;
    Ok(Results::one(table.into()))
}
