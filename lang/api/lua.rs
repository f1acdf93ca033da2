//! A state's life, and its libraries and modules.

use super::{prelude::*, sharing::Shared, state::State};
use crate::{
    library::{self, StdLib},
    runtime::OwnedVm,
    settings::Settings,
};

/// A Lua state. Clones share it, and it is closed when the last is dropped.
///
/// ```
/// let lua = trufa::Lua::new();
/// lua.globals().set("double", lua.create_function(|_, n: i64| Ok(2 * n))?)?;
/// assert_eq!(lua.load("double(21)").eval::<i64>()?, 42);
/// # Ok::<(), trufa::Error>(())
/// ```
pub struct Lua {
    pub(super) state: Shared<State>,
    is_owner: bool,
}

/// A reference to a state that does not keep it open, for a function that the state itself holds.
pub struct WeakLua(Lua);

/// The settings of a new state.
#[derive(Clone, Default)]
pub struct LuaOptions(Settings);

impl LuaOptions {
    /// The defaults.
    pub fn new() -> LuaOptions {
        LuaOptions::default()
    }

    /// Applies options of the `trufa` command, with spaces between: the compiler's, the limits and `--sandbox`.
    ///
    /// ```
    /// use trufa::{Lua, LuaOptions, StdLib};
    /// let lua = Lua::new_with(StdLib::ALL_SAFE, LuaOptions::new().apply("--jit=off --memory-limit=8M")?)?;
    /// assert!(lua.load("('x'):rep(1e8)").eval::<String>().is_err());
    /// # Ok::<(), trufa::Error>(())
    /// ```
    pub fn apply(mut self, options: &str) -> Result<LuaOptions> {
        options.split_whitespace().try_for_each(|option| self.0.apply(option)).map_err(Error::external)?;
        Ok(self)
    }
}

impl Lua {
    /// A state with every library but `debug`.
    pub fn new() -> Lua {
        Lua::of(Settings::default().open(StdLib::ALL_SAFE))
    }

    /// A state with the basic functions and these libraries.
    pub fn new_with(libraries: StdLib, options: LuaOptions) -> Result<Lua> {
        Ok(Lua::of(options.0.open(libraries)))
    }

    /// A state for code that is not trusted. It has no files, processes, environment, `debug` or binary chunks, its
    /// libraries are read-only, and `require` finds only what the host registers. Give it a time and a memory limit too.
    pub fn sandboxed() -> Lua {
        Lua::of(Settings { is_sandboxed: true, ..Settings::default() }.open(StdLib::NONE))
    }

    fn of(owned: OwnedVm) -> Lua {
        let vm = owned.vm();
        let lua = Lua { state: Shared::new(State::new(owned)), is_owner: true };
        vm.host.get_or_init(|| lua.alias());
        lua
    }

    /// Opens those of these libraries that are not open yet.
    pub fn load_std_libs(&self, libraries: StdLib) -> Result<()> {
        self.with(|session| {
            library::open_more(session.vm, libraries);
            Ok(())
        })
    }

    /// Makes `require` of this name give the value.
    pub fn register_module(&self, name: &str, value: impl IntoLua) -> Result<()> {
        self.table_of(library::loaded).raw_set(name, value)
    }

    /// Makes the first `require` of this name call the function.
    pub fn preload_module(&self, name: &str, loader: Function) -> Result<()> {
        self.table_of(library::preloaded).raw_set(name, loader)
    }

    /// Makes `require` forget what it has loaded under this name.
    pub fn unload_module(&self, name: &str) -> Result<()> {
        self.register_module(name, Value::Nil)
    }

    /// The table of global variables.
    pub fn globals(&self) -> Table {
        self.table_of(Vm::globals)
    }

    /// The thread that is running, which outside any call is the main one.
    pub fn current_thread(&self) -> Thread {
        self.surely(|session| Thread(session.hold(session.vm.current_thread.get())))
    }

    /// A reference that does not keep the state open.
    pub fn weak(&self) -> WeakLua {
        WeakLua(self.alias())
    }

    pub(super) fn table_of(&self, table: impl FnOnce(&Vm) -> Gc<RawTable>) -> Table {
        self.surely(|session| Table(session.hold(table(session.vm))))
    }

    /// Another reference, which is no owner.
    #[inline]
    pub(super) fn alias(&self) -> Lua {
        Lua { state: Shared::clone(&self.state), is_owner: false }
    }

    #[inline]
    pub(super) fn is(&self, other: &Lua) -> bool {
        Shared::ptr_eq(&self.state, &other.state)
    }

    /// Whichever `Session` ends last closes the state.
    #[inline(never)]
    fn disown(&self) {
        if self.state.owners.add(-1) == 0 {
            drop(self.open());
        }
    }
}

impl Default for Lua {
    fn default() -> Lua {
        Lua::new()
    }
}

impl Clone for Lua {
    fn clone(&self) -> Lua {
        self.state.owners.add(1);
        Lua { state: Shared::clone(&self.state), is_owner: true }
    }
}

impl Drop for Lua {
    #[inline]
    fn drop(&mut self) {
        if self.is_owner {
            self.disown();
        }
    }
}

impl std::fmt::Debug for Lua {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "Lua({:p})", self.state)
    }
}

impl WeakLua {
    /// The state, unless its last owner has gone.
    pub fn try_upgrade(&self) -> Option<Lua> {
        self.0.state.owners.change(|count| (count > 0).then_some(count + 1)).ok()?;
        Some(Lua { state: Shared::clone(&self.0.state), is_owner: true })
    }

    /// The state. It panics if its last owner has gone.
    pub fn upgrade(&self) -> Lua {
        self.try_upgrade().expect("the Lua state has been destroyed")
    }
}

impl Clone for WeakLua {
    fn clone(&self) -> WeakLua {
        self.0.weak()
    }
}
