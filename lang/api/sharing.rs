//! What the `send` feature changes: counts become atomic, and a state gets a lock.

pub use flavour::*;

#[cfg(feature = "send")]
mod flavour {
    use std::sync::atomic::{AtomicIsize, Ordering};

    pub type Shared<T> = std::sync::Arc<T>;
    pub type Lock = parking_lot::ReentrantMutex<()>;
    pub type Locked<'a> = parking_lot::ReentrantMutexGuard<'a, ()>;

    /// `Send` with the `send` feature, and otherwise any type.
    pub trait MaybeSend: Send {}
    impl<T: Send> MaybeSend for T {}

    /// `Sync` with the `send` feature, and otherwise any type.
    pub trait MaybeSync: Sync {}
    impl<T: Sync> MaybeSync for T {}

    pub struct Count(AtomicIsize);

    impl Count {
        pub fn new(count: isize) -> Count {
            Count(AtomicIsize::new(count))
        }

        #[inline]
        pub fn get(&self) -> isize {
            self.0.load(Ordering::Acquire)
        }

        /// Changes it, unless `change` declines. Gives what it was.
        #[inline]
        pub fn change(&self, change: impl Fn(isize) -> Option<isize>) -> Result<isize, isize> {
            self.0.fetch_update(Ordering::AcqRel, Ordering::Acquire, change)
        }
    }
}

#[cfg(not(feature = "send"))]
mod flavour {
    use std::{cell::Cell, marker::PhantomData};

    pub type Shared<T> = std::rc::Rc<T>;

    #[derive(Default)]
    pub struct Lock(());
    pub struct Locked<'a>(PhantomData<&'a Lock>);

    impl Lock {
        #[inline(always)]
        pub fn lock(&self) -> Locked<'_> {
            Locked(PhantomData)
        }
    }

    /// `Send` with the `send` feature, and otherwise any type.
    pub trait MaybeSend {}
    impl<T> MaybeSend for T {}

    /// `Sync` with the `send` feature, and otherwise any type.
    pub trait MaybeSync {}
    impl<T> MaybeSync for T {}

    pub struct Count(Cell<isize>);

    impl Count {
        pub fn new(count: isize) -> Count {
            Count(Cell::new(count))
        }

        #[inline]
        pub fn get(&self) -> isize {
            self.0.get()
        }

        /// Changes it, unless `change` declines. Gives what it was.
        #[inline]
        pub fn change(&self, change: impl Fn(isize) -> Option<isize>) -> Result<isize, isize> {
            change(self.get()).map(|count| self.0.replace(count)).ok_or(self.get())
        }
    }
}

impl Count {
    /// Gives what it has become.
    #[inline]
    pub fn add(&self, step: isize) -> isize {
        let (Ok(before) | Err(before)) = self.change(|count| Some(count + step));
        before + step
    }
}
