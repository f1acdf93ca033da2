//! The `__index` and `__newindex` of a type that has fields.
//!
//! Their tables never change, and no Lua code can reach them. So where the key is a constant, the lookup folds and
//! compiled code calls the getter or the setter directly.

use crate::{
    api::{callback::HostCall, prelude::*},
    nodes::{Builtin, Call, calls::CallSite, intrinsic},
    runtime::{Event, Unwind},
    values::{Function as RawFunction, Userdata},
};
use trufa_pe::{boundary, graph};
use trufa_truffle::{BranchProfile, ConditionProfile};

/// The upvalues: userdata to which the two tables are attached, and the type's own metamethod.
const ACCESSORS: usize = 0;
const METHODS: usize = 1;
const FALLBACK: usize = 2;

pub fn install(
    vm: &'static Vm,
    metatable: Gc<RawTable>,
    methods: Gc<RawTable>,
    getters: Gc<RawTable>,
    setters: Gc<RawTable>,
) {
    let hidden = |table| Raw::userdata(Userdata::hiding(vm.heap, table));
    let (has_any, own) = (|table: Gc<RawTable>| table.step(0).is_some(), |event| metatable.get_field(vm.event(event)));
    if has_any(getters) || (has_any(methods) && !own(Event::Index).is_nil()) {
        let index = intrinsic::<Member<false>>(vm, &[hidden(getters), hidden(methods), own(Event::Index)]);
        metatable.set_named(vm, "__index", index);
    } else if has_any(methods) {
        metatable.set_named(vm, "__index", methods);
    }
    if has_any(setters) {
        let new_index = intrinsic::<Member<true>>(vm, &[hidden(setters), Raw::NIL, own(Event::NewIndex)]);
        metatable.set_named(vm, "__newindex", new_index);
    }
}

/// If the metamethod is one of these, gives its tables of names, and the metamethod that it falls back on.
#[cfg(feature = "cli")]
pub fn members_behind(vm: &Vm, metamethod: Raw) -> Option<(Vec<Gc<RawTable>>, Raw)> {
    let function = metamethod.as_function().filter(|function| function.prototype().is_builtin)?;
    let upvalue = |index: usize| function.cells().get(index).map_or(Raw::NIL, |cell| cell.get().value());
    let hidden = |index| upvalue(index).as_userdata().filter(|holder| holder.data::<()>().is_some());
    let tables = [Some(hidden(ACCESSORS)?), hidden(METHODS)].into_iter().flatten().map(|holder| holder.attachments(vm));
    Some((tables.collect(), upvalue(FALLBACK)))
}

#[derive(Debug, Default)]
struct Member<const WRITES: bool> {
    is_field: ConditionProfile,
    accessor: HostCall,
    is_unknown: BranchProfile,
    fallback: CallSite,
}

#[graph]
impl<const WRITES: bool> Builtin for Member<WRITES> {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (vm, this) = (call.vm, call.frame.callee().function);
        if let Some(name) = call.get(2).as_string() {
            let accessor = find(vm, this, ACCESSORS, name);
            if self.is_field.profile(!accessor.is_nil()) {
                return self.accessor.invoke(call, accessor);
            }
            let method = find(vm, this, METHODS, name);
            if !method.is_nil() {
                return Ok(Results::one(method));
            }
        }
        self.is_unknown.enter();
        let fallback = call.upvalue(FALLBACK);
        if fallback.as_function().is_some() {
            return self.fallback.call(call.frame, call.site, fallback, call.arguments);
        }
        match (WRITES, fallback.is_nil()) {
            (false, true) => Ok(Results::one(Raw::NIL)),
            (false, false) => Ok(Results::one(call.at().index(fallback, call.get(2), false)?)),
            (true, true) => Err(refuse(call.at(), call.get(2))),
            (true, false) => {
                call.at().set_index(fallback, call.get(2), call.get(3))?;
                Ok(Results::NONE)
            }
        }
    }
}

#[boundary(stable)]
#[inline]
fn find(vm: &Vm, function: Gc<RawFunction>, upvalue: usize, name: Gc<crate::values::Str>) -> Raw {
    function
        .cell(upvalue)
        .value()
        .as_userdata()
        .map_or(Raw::NIL, |holder| holder.attachments(vm).raw_get(vm, name.into()))
}

#[boundary(runs_guest, cold)]
#[cold]
fn refuse(at: At, key: Raw) -> Unwind {
    at.to_string(key)
        .map_or(Unwind, |key| at.blame_caller(format_args!("attempt to set an unknown field '{}'", key.lossy())))
}
