//! From a type's declarations to its metatable.

use super::{
    UserDataFields, UserDataMethods,
    cell::{Key, TraceFunction},
    class::Class,
    members,
    methods::sealed::Declares,
};
use crate::api::{
    callback::{Body, body},
    prelude::*,
};
use std::cell::Cell;

/// Collects the methods and fields of `T`.
pub struct UserDataRegistry<T> {
    pub(super) key: Key<T>,
    pub(super) trace: Option<TraceFunction>,
    members: Vec<(Place, String, Member)>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Metatable,
    Method,
    Getter,
    Setter,
}

type Maker = Box<dyn FnOnce(&Lua) -> Result<Value>>;

enum Member {
    Body(Body<'static>),
    Value(Maker),
}

impl<T> Declares<T> for UserDataRegistry<T> {
    fn registry(&mut self) -> &mut Self {
        self
    }
}

impl<T> UserDataFields<T> for UserDataRegistry<T> {}
impl<T> UserDataMethods<T> for UserDataRegistry<T> {}

impl<T> UserDataRegistry<T> {
    /// `work` holds nothing that is not `'static` but the key, whose type may name `T`.
    #[allow(unsafe_code, reason = "a scope registers types that are not `'static`")]
    pub(super) fn declare(
        &mut self,
        place: Place,
        name: String,
        work: impl Fn(Session, &[Cell<Raw>]) -> Result<Results>,
    ) {
        let label = format!("{}.{name}", short_name::<T>());
        let body = body(move |session, arguments| work(session, arguments).map_err(|error| labelled(error, &label)));
        // SAFETY: the key is only a number, and no cell passes for a `T` once the scope of `T` has ended.
        self.members.push((place, name, Member::Body(unsafe { std::mem::transmute::<Body<'_>, Body<'static>>(body) })));
    }

    pub(super) fn declare_value(
        &mut self,
        place: Place,
        name: String,
        make: impl FnOnce(&Lua) -> Result<Value> + 'static,
    ) {
        self.members.push((place, name, Member::Value(Box::new(make))));
    }

    pub(in crate::api) fn of(register: impl FnOnce(&mut Self)) -> Self {
        let mut registry = UserDataRegistry { key: Key::new(), trace: None, members: Vec::new() };
        register(&mut registry);
        registry
    }

    /// It is valid for as long as that handle lives.
    pub(in crate::api) fn class(&self, metatable: &Table) -> Class<T> {
        Class::new(self.key, self.trace, metatable.0.slot)
    }

    /// Makes the members, and puts them into an empty metatable.
    pub(in crate::api) fn fill(self, session: Session, metatable: &Table) -> Result<()> {
        fill(session, metatable, &short_name::<T>(), self.members)
    }
}

fn fill(session: Session, metatable: &Table, type_name: &str, members: Vec<(Place, String, Member)>) -> Result<()> {
    let (vm, table) = (session.vm, || session.table(0));
    let tables = [metatable.clone(), table()?, table()?, table()?];
    let [metatable, methods, getters, setters] = &tables;
    metatable.raw(session)?.make_singleton(vm);
    methods.raw(session)?.make_singleton(vm);
    metatable.raw(session)?.set_named(vm, "__name", vm.string(type_name));
    metatable.raw(session)?.set_named(vm, "__metatable", false);
    for (place, name, member) in members {
        let value = match member {
            Member::Body(body) if matches!(place, Place::Getter | Place::Setter) => session.hold_body(body).into(),
            Member::Body(body) => session.raw_function(body).into(),
            Member::Value(make) => make(session.lua)?.raw(session)?,
        };
        let name = if place == Place::Metatable { allowed(&name)? } else { &name };
        tables[place as usize].raw(session)?.set_named(vm, name, value);
    }
    members::install(vm, metatable.raw(session)?, methods.raw(session)?, getters.raw(session)?, setters.raw(session)?);
    Ok(())
}

#[cold]
fn labelled(mut error: Error, label: &str) -> Error {
    if let Error::BadArgument { to: to @ None, .. } = &mut error {
        *to = Some(label.into());
    }
    error
}

/// A userdata is finalized by `Drop`, and Lua code never sees its metatable.
pub fn allowed(name: &str) -> Result<&str> {
    if matches!(name, "__gc" | "__metatable") { Err(Error::MetaMethodRestricted(name.into())) } else { Ok(name) }
}

/// The name of a type without the paths in it.
pub fn short_name<T>() -> String {
    let words =
        std::any::type_name::<T>().split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_:".contains(letter));
    words.map(|word| word.rsplit("::").next().unwrap_or(word)).collect()
}
