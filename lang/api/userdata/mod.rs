//! Rust values that Lua holds, with methods and fields.

mod any;
mod cell;
mod class;
mod members;
mod methods;
mod registry;

pub use any::{AnyUserData, UserDataMetatable, UserDataOwned};
pub(crate) use cell::HostCell;
pub use cell::{UserDataRef, UserDataRefMut};
pub(super) use class::Classes;
#[cfg(feature = "cli")]
pub(crate) use members::members_behind;
pub use methods::{MetaMethod, UserDataFields, UserDataMethods};
pub use registry::UserDataRegistry;

/// A type whose values Lua can hold.
///
/// ```
/// use trufa::{Lua, UserData, UserDataFields, UserDataMethods};
///
/// struct Counter(i64);
///
/// impl UserData for Counter {
///     fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
///         fields.add_field_method_get("count", |_, this| Ok(this.0));
///     }
///
///     fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
///         methods.add_method_mut("add", |_, this, step: i64| Ok(this.0 += step));
///     }
/// }
///
/// let lua = Lua::new();
/// assert_eq!(lua.load("local c = ... c:add(2) return c.count").call::<i64>(Counter(1))?, 3);
/// # Ok::<(), trufa::Error>(())
/// ```
pub trait UserData: Sized {
    /// Declares its fields.
    fn add_fields<F: UserDataFields<Self>>(_fields: &mut F) {}

    /// Declares its methods and metamethods.
    fn add_methods<M: UserDataMethods<Self>>(_methods: &mut M) {}

    /// Declares both. A state calls it once for each type.
    fn register(registry: &mut UserDataRegistry<Self>) {
        Self::add_fields(registry);
        Self::add_methods(registry);
    }
}
