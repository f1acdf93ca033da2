//! Cycles through userdata.
//!
//! A handle is a root, so one inside a userdata would keep alive whatever leads back there. Before a full collection,
//! each traced userdata lists its handles. Those then count as references from that userdata, and are emptied if what
//! they refer to dies. So a wrong list leads to an error, never to a dangling handle.

use super::{callback::cross, prelude::*};
use crate::{
    heap::{Collection, Generations},
    values::{Data, Userdata},
};
use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque},
    sync::{Mutex, RwLock},
};

/// Lists the handles that a value owns. Derive it, and call [`add_trace`](crate::UserDataFields::add_trace).
///
/// ```
/// use trufa::{Function, Trace, UserData, UserDataFields};
///
/// #[derive(Trace)]
/// struct Button {
///     on_click: Vec<Function>,
///     #[trace(skip)]
///     pressed_at: Option<std::time::Instant>,
/// }
///
/// impl UserData for Button {
///     fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
///         fields.add_trace();
///     }
/// }
/// ```
///
/// The value's destructor may find its handles collected, and using one is then [`Error::ValueCollected`].
pub trait Trace {
    /// Passes the tracer to each part that may hold a handle. It must not use the state.
    fn trace(&self, tracer: &mut Tracer);
}

/// Collects the handles of one value.
pub struct Tracer<'a> {
    lua: &'a Lua,
    owner: Gc<Userdata>,
    edges: &'a mut Vec<(Gc<Userdata>, usize)>,
}

#[derive(Default)]
pub struct Traced {
    userdata: Generations<Gc<Userdata>>,
    /// For the collection that is about to begin: which userdata holds which slot.
    edges: Cell<Vec<(Gc<Userdata>, usize)>>,
}

impl Traced {
    pub fn add(&self, userdata: Gc<Userdata>) {
        self.userdata.push(userdata);
    }

    pub fn is_empty(&self) -> bool {
        self.userdata.is_empty()
    }

    pub fn take_edges(&self) -> Vec<(Gc<Userdata>, usize)> {
        self.edges.take()
    }

    pub fn forget_dead(&self, collection: Collection) {
        self.userdata.take_dead(collection, |userdata| userdata.is_marked());
    }
}

impl Lua {
    /// The state counts as closed meanwhile, so the host's code can neither collect nor borrow a string.
    pub(crate) fn prepare_full_collection(&self, at: At) {
        let (state, mut edges) = (&*self.state, Vec::new());
        let list = |owner: &Gc<Userdata>| {
            if let Data::Host(cell) = &owner.data {
                cell.trace(&mut Tracer { lua: self, owner: *owner, edges: &mut edges });
            }
        };
        let vm = state.vm.take();
        _ = at.keeping(&[], |at| {
            cross(at, |_| {
                state.traced.userdata.each_suspect(Collection::Full, list);
                Ok(())
            })
        });
        state.vm.set(vm);
        state.traced.edges.set(edges);
    }
}

impl Trace for Handle {
    fn trace(&self, tracer: &mut Tracer) {
        if self.lua.is(tracer.lua) {
            tracer.edges.push((tracer.owner, self.slot));
        }
    }
}

/// Each type with the parts of it to trace. Shared owners such as `Rc` are left out, since others may use their handles.
macro_rules! traces {
    ($([$($generics:tt)*] $type:ty => |$this:ident| $parts:expr;)*) => {$(
        impl<$($generics)*> Trace for $type {
            fn trace(&self, tracer: &mut Tracer) {
                let $this = self;
                $parts.into_iter().for_each(|part| part.trace(tracer));
            }
        }
    )*};
}

traces! {
    [] LuaString => |this| [&this.0];
    [] Table => |this| [&this.0];
    [] Function => |this| [&this.0];
    [] Thread => |this| [&this.0];
    [] AnyUserData => |this| [&this.0];
    [] Value => |this| this.handle();
    [] MultiValue => |this| this;
    [T: Trace] Option<T> => |this| this;
    [T: Trace + ?Sized] Box<T> => |this| [&**this];
    [T: Trace] [T] => |this| this;
    [T: Trace, const N: usize] [T; N] => |this| this;
    [T: Trace] Vec<T> => |this| this;
    [T: Trace] VecDeque<T> => |this| this;
    [T: Trace] BTreeSet<T> => |this| this;
    [T: Trace, S] HashSet<T, S> => |this| this;
    [K: Trace, V: Trace] BTreeMap<K, V> => |this| this.iter().flat_map(|(key, value)| [key as &dyn Trace, value]);
    [K: Trace, V: Trace, S] HashMap<K, V, S> => |this| this.iter().flat_map(|(key, value)| [key as &dyn Trace, value]);
    [T: Trace] RefCell<T> => |this| this.try_borrow();
    [T: Trace] Mutex<T> => |this| this.try_lock();
    [T: Trace] RwLock<T> => |this| this.try_read();
}

macro_rules! tuples {
    ($($type:ident $name:ident)*) => {
        impl<$($type: Trace),*> Trace for ($($type,)*) {
            fn trace(&self, _tracer: &mut Tracer) {
                let ($($name,)*) = self;
                $($name.trace(_tracer);)*
            }
        }
    };
}

super::multi::for_each_arity!(tuples);

macro_rules! leaves {
    ($($type:ty)*) => {$(
        impl Trace for $type {
            fn trace(&self, _: &mut Tracer) {}
        }
    )*};
}

leaves!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize str &str String std::path::PathBuf std::time::Duration);
