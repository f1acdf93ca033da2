//! The state itself.
#![allow(unsafe_code, reason = "its parts refer to each other, and are freed together")]

use super::{
    Cause, Event, HookSettings, Limits, Outcome, Results, Site, results::Buffer, shutdown::Shutdown, site::HiddenSites,
};
use crate::{
    heap::{Gc, Heap},
    system::Streams,
    tables::{Shapes, Table},
    values::{Coroutine, Definition, Function, Status, Str, Strings, Value},
};
use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};
use trufa_pe::{Final, graph};
use trufa_truffle::{Assumption, Options, Runtime};

/// The standard ones, and a few of the program's.
const USUAL_GLOBALS: usize = 44;

pub struct Vm {
    pub runtime: &'static Runtime,
    pub heap: &'static Heap,
    pub strings: Strings,
    pub shapes: Shapes,
    pub library: crate::library::State,
    pub(super) results: Buffer,
    /// What `Unwind` stands for.
    pub pending: Cell<(Cause, Value)>,
    /// What one coroutine says to another as they switch.
    pub transfer: Cell<Outcome<Results>>,
    /// Calls from native code that cannot be yielded across, and resumptions.
    pub native_depth: Cell<usize>,
    pub main_thread: Gc<Coroutine>,
    pub current_thread: Cell<Gc<Coroutine>>,
    /// What the sites of built-in functions belong to.
    pub builtins: Rc<Definition>,
    pub(super) blueprints: super::dormant::Blueprints,
    pub(super) hidden_sites: HiddenSites,
    pub(super) events: [Gc<Str>; Event::NAMES.len()],
    pub(super) type_names: [Gc<Str>; Value::TYPE_NAMES.len()],
    pub(super) characters: [Cell<Option<Gc<Str>>>; 256],
    /// For the types whose values share one.
    pub(super) metatables: [Final<Option<Gc<Table>>>; Value::TYPE_NAMES.len()],
    metatables_are_current: Assumption,
    /// The function `next`, which a loop need not call.
    pub next: Final<Option<Gc<Function>>>,
    /// The function `select`, which need not be given a copy of `...`.
    pub select: Final<Option<Gc<Function>>>,
    /// No table has had the key `__eq`.
    pub has_no_equality: Assumption,
    /// No coroutine has a hook.
    pub has_no_hooks: Assumption,
    /// How many have been given one and not had it taken away.
    pub(super) hooks: Cell<usize>,
    pub(super) is_finalizing: Cell<bool>,
    /// Whether warnings are on, and whether the last one is to be continued.
    pub(super) warnings: Cell<(bool, bool)>,
    pub streams: Streams,
    pub limits: Limits,
    /// The embedding API, if that has made the state.
    pub host: OnceCell<crate::Lua>,
    /// The coroutine that an async call from the host is running.
    pub task: Cell<Option<Gc<Coroutine>>>,
    /// What a coroutine starts with, unless it has a hook of its own.
    pub inherited_hook: Cell<HookSettings>,
    pub shutdown: Shutdown,
    pub watch: super::Watch,
    pub(super) anchors: OnceCell<Anchors>,
}

/// The objects that need a state to be made in.
pub(super) struct Anchors {
    pub globals: Gc<Table>,
    pub registry: Gc<Table>,
    /// The callee of hidden frames.
    pub nobody: Gc<Function>,
    pub out_of_memory: Gc<Str>,
}

/// Owns a state, and frees it when dropped. Nothing may be running in it then.
pub struct OwnedVm(&'static Vm);

impl OwnedVm {
    /// A state without libraries.
    pub fn new(options: Options, stress_collector: bool) -> OwnedVm {
        let runtime: &Runtime = Box::leak(Box::new(Runtime::new(options)));
        let heap: &Heap = Box::leak(Heap::new(runtime, stress_collector));
        let (strings, builtins) = (Strings::new(heap), Rc::<Definition>::default());
        let name = |name: &str| strings.make(name.as_bytes());
        let main_thread = Coroutine::new(heap, Value::NIL, Status::Running);
        let vm: &Vm = Box::leak(Box::new(Vm {
            runtime,
            heap,
            events: Event::NAMES.map(name),
            type_names: Value::TYPE_NAMES.map(name),
            strings,
            shapes: Shapes::new(heap),
            library: Default::default(),
            results: Buffer::new(),
            pending: Cell::new((Cause::Error, Value::NIL)),
            transfer: Cell::new(Ok(Results::NONE)),
            native_depth: Cell::new(0),
            main_thread,
            current_thread: Cell::new(main_thread),
            hidden_sites: HiddenSites::new(&builtins),
            builtins,
            blueprints: Default::default(),
            characters: [const { Cell::new(None) }; 256],
            metatables: Default::default(),
            metatables_are_current: Assumption::default(),
            next: Final::new(None),
            select: Final::new(None),
            has_no_equality: Assumption::default(),
            has_no_hooks: Assumption::default(),
            hooks: Cell::new(0),
            is_finalizing: Cell::new(false),
            warnings: Cell::default(),
            streams: Streams::default(),
            limits: Limits::default(),
            host: OnceCell::new(),
            task: Cell::new(None),
            inherited_hook: Cell::default(),
            shutdown: Shutdown::default(),
            watch: Default::default(),
            anchors: OnceCell::new(),
        }));
        vm.strings.obey(vm);
        let globals = Table::with_shape(vm, vm.shapes.empty, 0, USUAL_GLOBALS);
        let registry = Table::of(vm, [main_thread.into()].into_iter());
        [globals, registry].iter().for_each(|table| table.make_singleton(vm));
        registry.set_integer(vm, 2, globals.into());
        let nobody = crate::nodes::native(vm, |_| Ok(Results::NONE), &[]);
        vm.anchors.get_or_init(|| Anchors { globals, registry, nobody, out_of_memory: vm.string("not enough memory") });
        OwnedVm(vm)
    }

    /// The state, which must not be used once its owner is dropped.
    pub fn vm(&self) -> &'static Vm {
        self.0
    }
}

impl Drop for OwnedVm {
    fn drop(&mut self) {
        let (vm, heap, runtime) = (self.0, self.0.heap, self.0.runtime);
        // SAFETY: `new` leaked these three, and each is dropped before those that it refers to.
        unsafe {
            runtime.on_large_stack(|| {
                heap.abandon_coroutines(vm);
                drop(Box::from_raw(std::ptr::from_ref(vm).cast_mut()));
                drop(Box::from_raw(std::ptr::from_ref(heap).cast_mut()));
            });
            drop(Box::from_raw(std::ptr::from_ref(runtime).cast_mut()));
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(super) fn anchors(&self) -> &Anchors {
        self.anchors.get().expect("the state is complete")
    }

    pub fn globals(&self) -> Gc<Table> {
        self.anchors().globals
    }

    /// A table that only libraries see.
    pub fn registry(&self) -> Gc<Table> {
        self.anchors().registry
    }

    /// The table of this name in the registry, which is made if there is none.
    pub fn registered_table(&self, name: &str) -> Gc<Table> {
        self.registry().named(self, name).as_table().unwrap_or_else(|| {
            let table = Table::new(self);
            self.registry().set_named(self, name, table);
            table
        })
    }

    /// For text of modest size. What a program can make as large as it likes goes through [`Vm::try_string`].
    pub fn string(&self, text: impl AsRef<[u8]>) -> Gc<Str> {
        self.strings.make(text.as_ref())
    }

    /// Fails with "not enough memory".
    pub fn try_string(&self, bytes: &[u8]) -> Outcome {
        self.strings.try_make(bytes).map(Value::string).ok_or_else(|| self.out_of_memory())
    }

    /// `debug.setmetatable`.
    pub fn set_metatable(&self, value: Value, metatable: Option<Gc<Table>>) {
        if let Some(table) = value.as_table() {
            table.set_metatable(self, metatable);
        } else if let Some(userdata) = value.as_userdata() {
            userdata.set_metatable(self.heap, metatable);
            self.register_finalizer(value, metatable);
        } else {
            metatable.inspect(|metatable| metatable.make_singleton(self));
            self.metatables[value.type_index()].set(metatable);
            self.metatables_are_current.invalidate();
            self.metatables_are_current.renew();
        }
    }
}

#[graph]
impl Vm {
    #[inline(always)]
    pub fn metatable(&self, value: Value) -> Option<Gc<Table>> {
        if let Some(table) = value.as_table() {
            return table.metatable();
        }
        if let Some(userdata) = value.as_userdata() {
            return userdata.metatable();
        }
        self.metatables_are_current.holds();
        self.metatables[value.type_index()].get()
    }

    #[inline(always)]
    pub fn event(&self, event: Event) -> Gc<Str> {
        self.events[event as usize]
    }

    #[inline(always)]
    pub fn is_next(&self, value: Value) -> bool {
        is_function(value, self.next.get())
    }

    #[inline(always)]
    pub fn is_select(&self, value: Value) -> bool {
        is_function(value, self.select.get())
    }

    /// The site of a built-in function that has no tree of its own.
    #[inline(always)]
    pub fn builtin_site(&self) -> &Site {
        &self.hidden_sites.builtin
    }

    /// What `type` gives.
    #[inline(always)]
    pub fn type_name(&self, value: Value) -> Gc<Str> {
        self.type_names[value.type_index()]
    }

    /// The string of one byte.
    #[inline(always)]
    pub fn character(&self, byte: u8) -> Gc<Str> {
        match self.characters[byte as usize].get() {
            Some(string) => string,
            None => self.new_character(byte),
        }
    }

    #[boundary(writes(Vm), cold)]
    #[cold]
    fn new_character(&self, byte: u8) -> Gc<Str> {
        let string = self.string([byte]);
        self.characters[usize::from(byte)].set(Some(string));
        string
    }
}

#[graph]
#[inline(always)]
fn is_function(value: Value, known: Option<Gc<Function>>) -> bool {
    matches!((value.as_function(), known), (Some(function), Some(known)) if function == known)
}
