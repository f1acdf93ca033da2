//! Values that Lua code cannot see, by name or by key.

use super::{prelude::*, roots::Released};
use std::sync::Arc;

/// Keeps a value in a state. It is always `Send` and `Sync`, and dropping it lets the value go.
pub struct RegistryKey {
    pub(super) slot: usize,
    released: Released,
}

impl Session<'_> {
    pub(super) fn register(self, value: Raw) -> RegistryKey {
        let roots = &self.lua.state.roots;
        roots.remove_released();
        RegistryKey { slot: roots.add(value), released: Arc::clone(roots.released()) }
    }
}

impl RegistryKey {
    pub(super) fn raw(&self, session: Session) -> Result<Raw> {
        let is_own = session.lua.owns_registry_value(self);
        is_own.then(|| session.lua.state.roots.get(self.slot)).ok_or(Error::MismatchedRegistryKey)
    }
}

impl Lua {
    /// Stores a value under a name.
    pub fn set_named_registry_value(&self, name: &str, value: impl IntoLua) -> Result<()> {
        self.table_of(Vm::registry).raw_set(name, value)
    }

    /// The value under a name, or nil.
    pub fn named_registry_value<T: FromLua>(&self, name: &str) -> Result<T> {
        self.table_of(Vm::registry).raw_get(name)
    }

    /// Removes the value under a name.
    pub fn unset_named_registry_value(&self, name: &str) -> Result<()> {
        self.set_named_registry_value(name, Value::Nil)
    }

    /// Stores a value for as long as its key lives.
    pub fn create_registry_value(&self, value: impl IntoLua) -> Result<RegistryKey> {
        self.with(|session| Ok(session.register(value.into_raw(session)?)))
    }

    /// The value of a key.
    pub fn registry_value<T: FromLua>(&self, key: &RegistryKey) -> Result<T> {
        self.convert(key)
    }

    /// Drops a key.
    pub fn remove_registry_value(&self, key: RegistryKey) -> Result<()> {
        self.with(|session| key.raw(session).map(drop))
    }

    /// Gives a key another value.
    pub fn replace_registry_value(&self, key: &mut RegistryKey, value: impl IntoLua) -> Result<()> {
        self.with(|session| {
            key.raw(session)?;
            self.state.roots.set(key.slot, value.into_raw(session)?);
            Ok(())
        })
    }

    /// Whether the key is one of this state's.
    pub fn owns_registry_value(&self, key: &RegistryKey) -> bool {
        Arc::ptr_eq(&key.released, self.state.roots.released())
    }

    /// Lets go of the values whose keys have been dropped. Every collection does that too.
    pub fn expire_registry_values(&self) {
        self.surely(|_| self.state.roots.remove_released());
    }
}

impl Drop for RegistryKey {
    fn drop(&mut self) {
        self.released.lock().expect("nothing panics under this lock").push(self.slot);
    }
}

impl std::fmt::Debug for RegistryKey {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "RegistryKey({})", self.slot)
    }
}
