//! Values of the host's that a state carries, one of each type.
#![allow(unsafe_code, reason = "lends the cells of a map that only grows")]

use super::{prelude::*, sharing::Locked};
use hashbrown::HashMap;
use std::{
    any::{Any, TypeId},
    cell::{BorrowError, BorrowMutError, Ref, RefCell, RefMut},
    ops::{Deref, DerefMut},
    rc::Rc,
};

type Place = RefCell<Option<Box<dyn Any>>>;

#[derive(Default)]
pub struct AppData(RefCell<HashMap<TypeId, Rc<Place>>>);

impl AppData {
    fn place<T: 'static>(&self) -> &Place {
        // SAFETY: no entry is removed or replaced while the map lives.
        unsafe { &*Rc::as_ptr(self.0.borrow_mut().entry(TypeId::of::<T>()).or_default()) }
    }

    /// The values may hold handles, which hold the state.
    pub fn clear(&self) {
        let places: Vec<_> = self.0.borrow().values().cloned().collect();
        places.into_iter().for_each(|place| drop(place.try_borrow_mut().ok().and_then(|mut value| value.take())));
    }
}

/// A borrow of app data. With the `send` feature, other threads wait for the state while it lasts.
pub struct AppDataRef<'a, T>(Ref<'a, T>, #[allow(dead_code, reason = "it is held")] Locked<'a>);

/// A mutable borrow of app data. With the `send` feature, other threads wait for the state while it lasts.
pub struct AppDataRefMut<'a, T>(RefMut<'a, T>, #[allow(dead_code, reason = "it is held")] Locked<'a>);

const BORROWED: &str = "the app data is borrowed";

impl Lua {
    /// Stores the value, and gives the one of that type before. It panics if that is borrowed.
    pub fn set_app_data<T: MaybeSend + 'static>(&self, data: T) -> Option<T> {
        self.try_set_app_data(data).unwrap_or_else(|_| panic!("{BORROWED}"))
    }

    /// As [`Lua::set_app_data`], but it gives the value back if the one before is borrowed.
    pub fn try_set_app_data<T: MaybeSend + 'static>(&self, data: T) -> std::result::Result<Option<T>, T> {
        let _locked = self.state.lock.lock();
        let Ok(mut place) = self.state.app_data.place::<T>().try_borrow_mut() else { return Err(data) };
        Ok(place.replace(Box::new(data)).and_then(|before| Some(*before.downcast().ok()?)))
    }

    /// Takes the value of this type out. It panics if that is borrowed.
    pub fn remove_app_data<T: 'static>(&self) -> Option<T> {
        let _locked = self.state.lock.lock();
        Some(*self.state.app_data.place::<T>().try_borrow_mut().expect(BORROWED).take()?.downcast().ok()?)
    }

    /// Borrows the value of this type. It panics if that is borrowed mutably.
    pub fn app_data_ref<T: 'static>(&self) -> Option<AppDataRef<'_, T>> {
        self.try_app_data_ref().expect(BORROWED)
    }

    /// As [`Lua::app_data_ref`], with an error for the panic.
    pub fn try_app_data_ref<T: 'static>(&self) -> std::result::Result<Option<AppDataRef<'_, T>>, BorrowError> {
        let (locked, place) = (self.state.lock.lock(), self.state.app_data.place::<T>().try_borrow()?);
        Ok(Ref::filter_map(place, |value| value.as_ref()?.downcast_ref()).ok().map(|value| AppDataRef(value, locked)))
    }

    /// Borrows the value of this type mutably. It panics if that is borrowed.
    pub fn app_data_mut<T: 'static>(&self) -> Option<AppDataRefMut<'_, T>> {
        self.try_app_data_mut().expect(BORROWED)
    }

    /// As [`Lua::app_data_mut`], with an error for the panic.
    pub fn try_app_data_mut<T: 'static>(&self) -> std::result::Result<Option<AppDataRefMut<'_, T>>, BorrowMutError> {
        let (locked, place) = (self.state.lock.lock(), self.state.app_data.place::<T>().try_borrow_mut()?);
        Ok(RefMut::filter_map(place, |value| value.as_mut()?.downcast_mut())
            .ok()
            .map(|value| AppDataRefMut(value, locked)))
    }
}

impl<T> Deref for AppDataRef<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for AppDataRefMut<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for AppDataRefMut<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
