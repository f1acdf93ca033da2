//! Where a userdata's value is, and who has borrowed it.
#![allow(unsafe_code, reason = "erases the value's type, and counts its borrows")]

use super::class::Class;
use crate::api::{
    Tracer,
    prelude::*,
    sharing::{Count, Shared},
};
use std::{
    any::TypeId,
    fmt::{self, Debug, Display, Formatter},
    marker::PhantomData,
    ops::{Deref, DerefMut},
    ptr::NonNull,
};

/// The counts of borrows that are no number of shared ones.
const EXCLUSIVE: isize = -1;
const GONE: isize = isize::MIN;

pub struct HostCell {
    /// Names the registration that its methods come from, and so the value's type.
    class: u64,
    pub(super) type_id: Option<TypeId>,
    borrows: Count,
    value: NonNull<()>,
    /// Nothing if the value is only lent.
    release: Option<unsafe fn(NonNull<()>)>,
    trace: Option<TraceFunction>,
    #[cfg(feature = "serde")]
    pub(in crate::api) serialize: Option<fn(&HostCell, &Lua) -> Result<Value>>,
}

pub type TraceFunction = unsafe fn(NonNull<()>, &mut Tracer);

// SAFETY: a value that it owns is `Send` and `Sync`. A lent one is reached only under the lock, which its scope holds.
#[cfg(feature = "send")]
unsafe impl Send for HostCell {}
// SAFETY: as above.
#[cfg(feature = "send")]
unsafe impl Sync for HostCell {}

/// A registration of `T`. Only cells of its own pass for a `T`.
pub struct Key<T>(u64, PhantomData<fn(T) -> T>);

/// Ends a borrow.
struct Borrow<'a>(&'a HostCell, isize);

/// Takes a lent value back when it is dropped.
pub struct Loan(Shared<HostCell>);

impl<T> Key<T> {
    pub(super) fn new() -> Self {
        static COUNT: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(1);
        Key(COUNT.fetch_add(1, std::sync::atomic::Ordering::Relaxed), PhantomData)
    }

    pub(super) fn number(self) -> u64 {
        self.0
    }
}

impl<T> Copy for Key<T> {}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

pub fn trace_function<T: crate::api::Trace>() -> TraceFunction {
    // SAFETY: a class's function is called only with values of its type.
    |value, tracer| unsafe { value.cast::<T>().as_ref() }.trace(tracer)
}

impl HostCell {
    pub(super) fn owning<T: MaybeSend + MaybeSync + 'static>(class: Class<T>, value: T) -> HostCell {
        let mut cell = HostCell::at(class, NonNull::from(Box::leak(Box::new(value))), 0);
        // SAFETY: it is called once, with this box.
        cell.release = Some(|value| drop(unsafe { Box::from_raw(value.cast::<T>().as_ptr()) }));
        cell
    }

    /// # Safety
    /// The value stays valid, and is not used otherwise, until the loan is dropped. The state stays locked until then.
    pub(in crate::api) unsafe fn lent<T>(
        class: Class<T>,
        value: NonNull<T>,
        is_mutable: bool,
    ) -> (Shared<HostCell>, Loan) {
        let mut cell = HostCell::at(class, value, (!is_mutable).into());
        cell.trace = None;
        let cell = Shared::new(cell);
        (Shared::clone(&cell), Loan(cell))
    }

    fn at<T>(class: Class<T>, value: NonNull<T>, borrows: isize) -> HostCell {
        HostCell {
            class: class.number,
            type_id: class.type_id,
            borrows: Count::new(borrows),
            value: value.cast(),
            release: None,
            trace: class.trace,
            #[cfg(feature = "serde")]
            serialize: None,
        }
    }

    pub(super) fn is_traced(&self) -> bool {
        self.trace.is_some()
    }

    /// The handles of a value that is borrowed stay roots, since Rust may be using them.
    pub(in crate::api) fn trace(&self, tracer: &mut Tracer) {
        if let Some(trace) = self.trace
            && let Ok(_borrow) = self.borrow(true)
        {
            // SAFETY: the function is that of the value's class.
            unsafe { trace(self.value, tracer) }
        }
    }

    /// The key of its class, if that is one of `T`.
    pub(in crate::api) fn key<T: 'static>(&self) -> Result<Key<T>> {
        (self.type_id == Some(TypeId::of::<T>()))
            .then_some(Key(self.class, PhantomData))
            .ok_or(Error::UserDataTypeMismatch)
    }

    #[inline(always)]
    pub(super) fn has<T>(&self, key: Key<T>) -> bool {
        self.class == key.0
    }

    #[inline(always)]
    pub(in crate::api) fn read<T, R>(&self, key: Key<T>, work: impl FnOnce(&T) -> Result<R>) -> Result<R> {
        let _borrow = self.borrow_as(key, false)?;
        // SAFETY: the key proves the type, and the borrow that nothing writes.
        work(unsafe { self.value.cast().as_ref() })
    }

    #[inline(always)]
    pub(super) fn write<T, R>(&self, key: Key<T>, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let _borrow = self.borrow_as(key, true)?;
        // SAFETY: the key proves the type, and the borrow that nothing else uses the value.
        work(unsafe { self.value.cast().as_mut() })
    }

    pub(super) fn take<T: 'static>(&self) -> Result<T> {
        self.check_owned::<T>()?;
        self.claim(GONE)?;
        // SAFETY: it is a boxed `T`, which nothing can reach now.
        Ok(*unsafe { Box::from_raw(self.value.cast::<T>().as_ptr()) })
    }

    pub(super) fn destroy(&self) -> Result<()> {
        self.claim(GONE)?;
        // SAFETY: nothing can reach the value now.
        self.release.inspect(|release| unsafe { release(self.value) });
        Ok(())
    }

    /// A borrow of a lent value could outlast the loan.
    fn check_owned<T: 'static>(&self) -> Result<()> {
        self.key::<T>()?;
        let refusal =
            || if self.borrows.get() == GONE { Error::UserDataDestructed } else { Error::UserDataTypeMismatch };
        self.release.map(drop).ok_or_else(refusal)
    }

    #[inline(always)]
    fn borrow_as<T>(&self, key: Key<T>, is_exclusive: bool) -> Result<Borrow<'_>> {
        if self.has(key) { self.borrow(is_exclusive) } else { Err(Error::UserDataTypeMismatch) }
    }

    #[inline(always)]
    fn borrow(&self, is_exclusive: bool) -> Result<Borrow<'_>> {
        let step = if is_exclusive { EXCLUSIVE } else { 1 };
        self.claim(step).map(|()| Borrow(self, step))
    }

    /// Only a shared borrow goes with others.
    #[inline(always)]
    fn claim(&self, step: isize) -> Result<()> {
        match self.borrows.change(|count| (count == 0 || (count > 0 && step > 0)).then(|| count + step)) {
            Ok(_) => Ok(()),
            Err(GONE) => Err(Error::UserDataDestructed),
            Err(_) if step > 0 => Err(Error::UserDataBorrowError),
            Err(_) => Err(Error::UserDataBorrowMutError),
        }
    }
}

impl Drop for HostCell {
    fn drop(&mut self) {
        _ = self.destroy();
    }
}

impl Drop for Borrow<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.borrows.add(-self.1);
    }
}

impl Drop for Loan {
    /// Every borrow of a lent value lies deeper on the stack than its scope, and has ended.
    fn drop(&mut self) {
        _ = self.0.borrows.change(|_| Some(GONE));
    }
}

macro_rules! borrows {
    ($(#[$about:meta] $name:ident($marker:ty): $step:expr;)*) => {$(
        #[$about]
        pub struct $name<T: 'static>(Shared<HostCell>, PhantomData<$marker>);

        impl<T> $name<T> {
            pub(super) fn new(cell: &Shared<HostCell>) -> Result<Self> {
                cell.check_owned::<T>()?;
                cell.claim($step).map(|()| $name(Shared::clone(cell), PhantomData))
            }
        }

        impl<T> Deref for $name<T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                // SAFETY: the cell owns a `T`, and this holds a borrow of it.
                unsafe { self.0.value.cast().as_ref() }
            }
        }

        impl<T> Drop for $name<T> {
            fn drop(&mut self) {
                self.0.borrows.add(-$step);
            }
        }

        impl<T: Debug> Debug for $name<T> {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                T::fmt(self, out)
            }
        }

        impl<T: Display> Display for $name<T> {
            fn fmt(&self, out: &mut Formatter) -> fmt::Result {
                T::fmt(self, out)
            }
        }

        impl<T> FromLua for $name<T> {
            fn from_lua(value: Value, lua: &Lua) -> Result<Self> {
                lua.convert(value)
            }

            #[inline]
            fn from_raw(value: Raw, _: Session) -> Result<Self> {
                $name::new(super::any::cell_for::<T>(value)?)
            }
        }
    )*};
}

borrows! {
    /// A borrow of a userdata's value. It keeps the value alive, even beyond the state.
    UserDataRef(&'static T): 1;
    /// A mutable borrow of a userdata's value. It keeps the value alive, even beyond the state.
    UserDataRefMut(&'static mut T): EXCLUSIVE;
}

impl<T> DerefMut for UserDataRefMut<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the cell owns a `T`, and this holds its only borrow.
        unsafe { self.0.value.cast().as_mut() }
    }
}
