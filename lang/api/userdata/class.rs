//! The registered types of a state, and making userdata of them.

use super::{
    HostCell, UserData, UserDataRegistry,
    cell::{Key, TraceFunction},
};
use crate::{
    api::{Hosted, conversion::Deferred, prelude::*, sharing::Shared},
    values::{Data, Userdata},
};
use hashbrown::HashMap;
use std::{any::TypeId, cell::RefCell, marker::PhantomData};

/// What the userdata of one registration of `T` share.
pub struct Class<T> {
    pub(super) number: u64,
    /// Nothing if the type is not known to be `'static`.
    pub(super) type_id: Option<TypeId>,
    pub(super) trace: Option<TraceFunction>,
    /// The slot that keeps the metatable.
    pub(in crate::api) metatable: usize,
    types: PhantomData<fn(T) -> T>,
}

#[derive(Default)]
pub struct Classes(RefCell<HashMap<TypeId, Class<()>>>);

impl<T> Class<T> {
    pub(super) fn new(key: Key<T>, trace: Option<TraceFunction>, metatable: usize) -> Self {
        Class { number: key.number(), type_id: None, trace, metatable, types: PhantomData }
    }

    fn cast<U>(&self) -> Class<U> {
        let &Class { number, type_id, trace, metatable, .. } = self;
        Class { number, type_id, trace, metatable, types: PhantomData }
    }
}

impl Classes {
    fn replace(&self, type_id: TypeId, class: Option<Class<()>>) -> Option<Class<()>> {
        let mut classes = self.0.borrow_mut();
        let before = classes.remove(&type_id);
        classes.extend(class.map(|class| (type_id, class)));
        before
    }
}

impl Session<'_> {
    /// The class of `T`, which is registered now if it has not been.
    #[inline]
    pub(in crate::api) fn class<T: 'static>(self, register: impl FnOnce(&mut UserDataRegistry<T>)) -> Result<Class<T>> {
        let known = self.lua.state.classes.0.borrow().get(&TypeId::of::<T>()).map(Class::cast);
        known.map_or_else(|| self.register_class(register), Ok)
    }

    /// The class is known while its fields are made, since one of them may be a `T`.
    fn register_class<T: 'static>(self, register: impl FnOnce(&mut UserDataRegistry<T>)) -> Result<Class<T>> {
        /// Leaves the type with this class, which after an error or a panic is the one before.
        struct Entry<'a>(&'a Classes, TypeId, Option<Class<()>>);
        impl Drop for Entry<'_> {
            fn drop(&mut self) {
                self.0.replace(self.1, self.2.take());
            }
        }
        let (state, type_id) = (&*self.lua.state, TypeId::of::<T>());
        let (registry, metatable) = (UserDataRegistry::of(register), self.table(0)?);
        let mut class = Class { type_id: Some(type_id), ..registry.class(&metatable) };
        let mut entry = Entry(&state.classes, type_id, state.classes.replace(type_id, Some(class.cast())));
        registry.fill(self, &metatable)?;
        class.metatable = state.roots.add(metatable.0.raw(self)?);
        entry.2 = Some(class.cast());
        Ok(class)
    }

    pub(in crate::api) fn userdata(self, cell: Shared<HostCell>, metatable: usize, bytes: usize) -> AnyUserData {
        let (is_traced, metatable) = (cell.is_traced(), self.lua.state.roots.get(metatable).as_table());
        let data = Data::Host(Hosted::new(self.lua, cell));
        let userdata = Userdata::of(self.vm.heap, data, metatable, bytes + size_of::<HostCell>());
        if is_traced {
            self.lua.state.traced.add(userdata);
        }
        AnyUserData(self.hold(userdata))
    }
}

impl Lua {
    /// A userdata with the methods and fields of its type.
    #[inline]
    pub fn create_userdata<T: UserData + MaybeSend + MaybeSync + 'static>(&self, value: T) -> Result<AnyUserData> {
        self.adopt(value, T::register, |_| ())
    }

    /// A userdata of any type, with what [`Lua::register_userdata_type`] has declared for it.
    pub fn create_any_userdata<T: MaybeSend + MaybeSync + 'static>(&self, value: T) -> Result<AnyUserData> {
        self.adopt(value, |_| (), |_| ())
    }

    /// Declares the methods and fields of a type, for the userdata that are made from now on.
    pub fn register_userdata_type<T: 'static>(&self, register: impl FnOnce(&mut UserDataRegistry<T>)) -> Result<()> {
        self.with(|session| session.register_class(register).map(drop))
    }

    /// A userdata that has the functions and constant fields of `T` but no value, as in `Point.new(1, 2)`.
    pub fn create_proxy<T: UserData + 'static>(&self) -> Result<AnyUserData> {
        self.with(|session| {
            let (metatable, empty) = (session.class(T::register)?.metatable, Class::new(Key::new(), None, 0));
            Ok(session.userdata(Shared::new(HostCell::owning(empty, ())), metatable, 0))
        })
    }

    #[inline]
    pub(in crate::api) fn adopt<T: MaybeSend + MaybeSync + 'static>(
        &self,
        value: T,
        register: impl FnOnce(&mut UserDataRegistry<T>),
        refine: impl FnOnce(&mut HostCell),
    ) -> Result<AnyUserData> {
        self.with(|session| {
            let class = session.class(register)?;
            let (metatable, mut cell) = (class.metatable, HostCell::owning(class, value));
            refine(&mut cell);
            Ok(session.userdata(Shared::new(cell), metatable, size_of::<T>()))
        })
    }
}

impl AnyUserData {
    /// A value of any type, which becomes a userdata when it is given to a state.
    pub fn wrap<T: MaybeSend + MaybeSync + 'static>(value: T) -> impl IntoLua {
        Deferred(move |lua: &Lua| lua.create_any_userdata(value).map(Value::UserData))
    }
}

impl<T: UserData + MaybeSend + MaybeSync + 'static> IntoLua for T {
    #[inline]
    fn into_lua(self, lua: &Lua) -> Result<Value> {
        lua.create_userdata(self).map(Value::UserData)
    }
}
