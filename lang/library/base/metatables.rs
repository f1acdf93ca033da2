//! `getmetatable`, `setmetatable` and the raw operations.

use crate::{
    library::prelude::*,
    nodes::{
        calls::Metamethod,
        tables::{IndexReader, IndexWriter, KeyCache},
    },
    runtime::Site,
    tables::Shape,
};
use trufa_pe::is_constant;
use trufa_truffle::{BranchProfile, InlineCache};

/// A shared constructor makes objects of a few classes.
const MOST_CLASSES: usize = 8;

pub fn open(globals: Module) {
    globals.intrinsic::<GetMetatable>("getmetatable");
    globals.intrinsic::<SetMetatable>("setmetatable");
    globals.intrinsic::<RawGet>("rawget");
    globals.intrinsic::<RawSet>("rawset");
    intrinsics!(globals, "rawequal": raw_equal, "rawlen": raw_length);
}

#[derive(Debug, Default)]
struct GetMetatable(Metamethod);

#[graph]
impl Builtin for GetMetatable {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let object = call.any(1)?;
        let shown = self.0.find(call.frame, call.site, Event::Metatable, object);
        Ok(Results::one(match call.vm.metatable(object) {
            Some(metatable) if shown.is_nil() => Value::table(metatable),
            _ => shown,
        }))
    }
}

#[derive(Debug, Default)]
struct SetMetatable {
    index: KeyCache,
    /// By the shape of the class: the shape that objects have had before, and the one they get.
    transitions: InlineCache<Gc<Shape>, (Gc<Shape>, Gc<Shape>)>,
    replaces: BranchProfile,
    unusual: BranchProfile,
}

#[graph]
impl Builtin for SetMetatable {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        let (vm, table) = (call.vm, call.table(1)?);
        let metatable = call.get(2).as_table();
        if metatable.is_none() {
            call.expect(2, "nil or table", if call.count() > 1 && call.get(2).is_nil() { Some(()) } else { None })?;
        }
        if let Some(old) = table.metatable() {
            self.replaces.enter();
            if !old.shape().is_plain.holds() && !old.get_field(vm.event(Event::Metatable)).is_nil() {
                return Err(call.complain("cannot change a protected metatable"));
            }
        }
        if let Some(metatable) = metatable
            && let Some(shape) = self.shape_under(call, table, metatable)
        {
            table.set_known_metatable(vm, metatable, shape);
        } else {
            self.note_unusual(call, table, metatable);
        }
        Ok(Results::one(call.get(1)))
    }
}

#[graph]
impl SetMetatable {
    /// The shape that the table gets, if the metatable is plain and its `__index` is a known class or no table.
    #[inline(always)]
    fn shape_under(&self, call: Call, table: Gc<Table>, metatable: Gc<Table>) -> Option<Gc<Shape>> {
        let (vm, before) = (call.vm, table.shape());
        let index = self.index.find(vm, call.site, metatable, vm.event(Event::Index), false)?;
        if !index.shape.is_plain.holds() {
            return None;
        }
        let class = match index.own(metatable).as_table() {
            Some(class) => class.shape(),
            None => vm.shapes.empty,
        };
        let is_custom = class == vm.shapes.empty && index.own(metatable).as_table().is_none();
        if is_constant((before, class)) {
            return if is_custom || class.is_class.holds() { transition(vm, call.site, before, class) } else { None };
        }
        match self.transitions.find(class) {
            Some(row) if row.0 == before && (is_custom || class.is_class.holds()) => Some(row.1),
            _ => None,
        }
    }

    /// The first object of a class comes here too, and is no reason to compile the general case.
    #[inline(never)]
    fn note_unusual(&self, call: Call, table: Gc<Table>, metatable: Option<Gc<Table>>) {
        let before = table.shape();
        if !self.unusual.was_entered() {
            trufa_pe::deoptimize();
        }
        table.set_metatable(call.vm, metatable);
        if trufa_pe::in_interpreter() && !self.learn(call.vm, call.site, before, table) {
            self.unusual.enter();
        }
    }

    /// Says whether the next such call will find a row.
    #[boundary(allocates)]
    fn learn(&self, vm: &Vm, site: &Site, before: Gc<Shape>, table: Gc<Table>) -> bool {
        let Some(metatable) = table.metatable().filter(|metatable| metatable.shape().is_plain.holds()) else {
            return false;
        };
        let class = match metatable.get_field(vm.event(Event::Index)).as_table().map(|class| class.shape()) {
            Some(class) if !class.is_class.holds() => return false,
            class => class.unwrap_or(vm.shapes.empty),
        };
        let Some(after) = transition(vm, site, before, class).filter(|_| self.transitions.find(class).is_none()) else {
            return false;
        };
        self.transitions.add(site.definition.keep(class), MOST_CLASSES, || (before, after)).is_some()
    }
}

/// The empty shape stands for no class. A singleton changes in place, which only `set_metatable` does.
#[boundary(stable)]
fn transition(vm: &Vm, site: &Site, before: Gc<Shape>, class: Gc<Shape>) -> Option<Gc<Shape>> {
    let class = Some(class).filter(|class| *class != vm.shapes.empty);
    (!before.is_singleton()).then(|| site.definition.keep(site.definition.keep(before).under(vm, class)))
}

#[derive(Debug, Default)]
struct RawGet(IndexReader);

#[graph]
impl Builtin for RawGet {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        Ok(Results::one(self.0.raw(call.frame, call.table(1)?, call.any(2)?)))
    }
}

#[derive(Debug, Default)]
struct RawSet(IndexWriter);

#[graph]
impl Builtin for RawSet {
    #[inline(always)]
    fn call(&self, call: Call) -> Outcome<Results> {
        self.0.raw(call.frame, call.site, call.table(1)?, call.any(2)?, call.any(3)?)?;
        Ok(Results::one(call.get(1)))
    }
}

#[graph]
fn raw_equal(call: Call) -> Outcome<Results> {
    Ok(Results::one(Value::boolean(call.any(1)?.raw_equals(call.any(2)?))))
}

#[graph]
fn raw_length(call: Call) -> Outcome<Results> {
    let length = match call.get(1).as_string() {
        Some(string) => string.length() as i64,
        None => call.expect(1, "table or string", call.get(1).as_table())?.length(),
    };
    Ok(Results::one(Value::integer(length)))
}
