//! Random embedding calls against a model of the objects, their links and the host's roots. The calls nest through
//! callbacks, coroutines, metamethods and scopes, and are left by errors and panics.

use crate::{MODES, scaled, state};
use std::{
    cell::{Cell, RefCell},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Arc, Weak},
};
use trufa::{RegistryKey, Trace, prelude::*};

const SLOTS: usize = 3;
const ROOTS: usize = 6;
const DEEPEST: usize = 3;

/// Each is given a function, and calls it once.
const WAYS_IN: &str = "{
    function(f) return f() end,
    function(f) coroutine.wrap(f)() end,
    function(f) assert(xpcall(f, function(problem) return problem end)) end,
    function(f) local _ <close> = setmetatable({}, { __close = function() f() end }) end,
    function(f) ('a'):gsub('a', function() f() end) end,
    function(f) return setmetatable({}, { __index = function() return f() end }).x end,
}";

/// A userdata that is indexed as a table is. The collector sees its links.
#[derive(Trace)]
struct Node {
    links: [LuaValue; SLOTS],
}

impl LuaUserData for Node {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_trace();
        fields.add_field_function_get("token", |_, this| this.user_value::<LuaValue>());
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method("__index", |_, this, slot: usize| Ok(this.links[slot].clone()));
        methods.add_meta_method_mut("__newindex", |_, this, (slot, value): (usize, LuaValue)| {
            this.links[slot] = value;
            Ok(())
        });
    }
}

/// Every object has one, with its number.
struct Token(Arc<usize>);

enum Root {
    Handle(LuaValue),
    Key(RegistryKey),
    /// It yields its object each time.
    Thread(LuaThread),
    Closure(LuaFunction),
}

struct Object {
    token: Weak<usize>,
    links: [Option<usize>; SLOTS],
}

struct Trial<'a> {
    lua: &'a Lua,
    random: Cell<u64>,
    objects: RefCell<Vec<Object>>,
    roots: RefCell<[Option<(usize, Root)>; ROOTS]>,
    ways_in: Vec<LuaFunction>,
    get: LuaFunction,
    set: LuaFunction,
}

impl Trial<'_> {
    fn below(&self, bound: usize) -> usize {
        self.random.update(|state| state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
        (self.random.get() >> 33) as usize % bound
    }

    fn create(&self) -> LuaResult<(usize, LuaValue)> {
        let (lua, number) = (self.lua, self.objects.borrow().len());
        let token = Token(Arc::new(number));
        self.objects.borrow_mut().push(Object { token: Arc::downgrade(&token.0), links: [None; SLOTS] });
        let token = lua.create_any_userdata(token)?;
        if self.below(2) == 0 {
            return Ok((number, lua.pack(lua.create_table_from([("token", token)])?)?));
        }
        let node = lua.create_userdata(Node { links: Default::default() })?;
        node.set_user_value(token)?;
        Ok((number, lua.pack(node)?))
    }

    fn read(&self, object: &LuaValue, key: impl IntoLua) -> LuaResult<LuaValue> {
        match (object, self.below(2)) {
            (LuaValue::Table(table), 0) => table.get(key),
            (LuaValue::UserData(node), 0) => node.get(key),
            _ => self.get.call((object, key)),
        }
    }

    fn number(&self, object: &LuaValue) -> LuaResult<Option<usize>> {
        let read = || Ok(*self.lua.unpack::<LuaUserDataRef<Token>>(self.read(object, "token")?)?.0);
        (!object.is_nil()).then(read).transpose()
    }

    /// A new object, or the end of a walk from a root. Each step is checked.
    fn some_object(&self) -> LuaResult<(usize, LuaValue)> {
        let (mut number, mut object) = match &self.roots.borrow()[self.below(ROOTS)] {
            _ if self.below(4) == 0 => self.create()?,
            None => self.create()?,
            Some((number, Root::Handle(value))) => (*number, value.clone()),
            Some((number, Root::Key(key))) => (*number, self.lua.registry_value(key)?),
            Some((number, Root::Thread(thread))) => (*number, thread.resume(())?),
            Some((number, Root::Closure(function))) => (*number, function.call(())?),
        };
        assert_eq!(self.number(&object)?, Some(number));
        for slot in (0..self.below(4)).map(|_| self.below(SLOTS)) {
            let (next, expected) = (self.read(&object, slot)?, self.objects.borrow()[number].links[slot]);
            assert_eq!(self.number(&next)?, expected);
            (number, object) = expected.map_or((number, object), |number| (number, next));
        }
        Ok((number, object))
    }

    fn link(&self) -> LuaResult<()> {
        let ((holder, object), (number, value), slot) = (self.some_object()?, self.some_object()?, self.below(SLOTS));
        let (number, value) = (self.below(6) > 0).then_some((number, value)).unzip();
        self.objects.borrow_mut()[holder].links[slot] = number;
        match (&object, self.below(2)) {
            (LuaValue::Table(table), 0) => table.raw_set(slot, value),
            (LuaValue::UserData(node), 0) => node.set(slot, value),
            _ => self.set.call((object, slot, value)),
        }
    }

    fn hold(&self) -> LuaResult<()> {
        let (lua, (number, object)) = (self.lua, self.some_object()?);
        let root = match self.below(5) {
            0 => Root::Handle(object),
            1 => Root::Key(lua.create_registry_value(object)?),
            2 => {
                let thread = lua.create_thread(lua.load("while true do coroutine.yield(...) end").into_function()?)?;
                thread.resume::<()>(object).map(|()| Root::Thread(thread))?
            }
            3 => Root::Closure(lua.load("local it = ... return function() return it end").call(object)?),
            _ => Root::Closure(lua.load("return ...").into_function()?.bind(object)?),
        };
        self.roots.borrow_mut()[self.below(ROOTS)] = Some((number, root));
        Ok(())
    }

    /// Goes on inside a callback, which then returns, fails or panics.
    fn nest(&self, depth: usize) -> LuaResult<()> {
        let (ending, way_in) = (self.below(4), &self.ways_in[self.below(self.ways_in.len())]);
        let inside = |_: &Lua, ()| {
            (0..5).for_each(|_| self.step(depth + 1).unwrap());
            match ending {
                0 => Err(LuaError::runtime("on purpose")),
                1 => resume_unwind(Box::new(ending)),
                _ => Ok(()),
            }
        };
        let call = || self.lua.scope(|scope| way_in.call::<()>(scope.create_function(inside)?));
        match catch_unwind(AssertUnwindSafe(call)) {
            Ok(Ok(())) => assert!(ending > 1),
            Ok(Err(error)) => assert!(ending == 0 && error.to_string().contains("on purpose"), "{error}"),
            Err(panic) if panic.downcast_ref() == Some(&1_usize) => assert_eq!(ending, 1),
            Err(panic) => resume_unwind(panic),
        }
        Ok(())
    }

    fn step(&self, depth: usize) -> LuaResult<()> {
        match self.below(20) {
            0 => self.lua.gc_step().map(drop),
            1 if self.below(4) == 0 => self.compare(),
            2..=4 if depth < DEEPEST => self.nest(depth),
            5..=7 => self.hold(),
            _ => self.link(),
        }
    }

    /// Just what the model reaches is alive. A second collection finds what only the destructors of the first have let go of.
    fn compare(&self) -> LuaResult<()> {
        (0..2).try_for_each(|_| self.lua.gc_collect())?;
        let objects = self.objects.borrow();
        let (mut is_reached, mut pending) = (vec![false; objects.len()], Vec::new());
        pending.extend(self.roots.borrow().iter().flatten().map(|(number, _)| *number));
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut is_reached[number], true) {
                pending.extend(objects[number].links.iter().flatten());
            }
        }
        for (number, (object, is_reached)) in objects.iter().zip(is_reached).enumerate() {
            assert_eq!(object.token.strong_count() > 0, is_reached, "object {number}");
        }
        Ok(())
    }
}

#[test]
fn random_calls_agree_with_the_model() -> LuaResult<()> {
    for (seed, mode) in (0..scaled(10) as u64).zip(MODES.into_iter().cycle()) {
        println!("seed {seed}, {mode}");
        let lua = state(mode);
        let (get, set) = lua.load("function(t, k) return t[k] end, function(t, k, v) t[k] = v end").eval()?;
        let (ways_in, (objects, roots)) = (lua.load(WAYS_IN).eval()?, Default::default());
        let trial = Trial { lua: &lua, random: Cell::new(seed), objects, roots, ways_in, get, set };
        (0..400).try_for_each(|_| trial.step(0))?;
        trial.compare()?;
        let objects = trial.objects.take();
        drop(trial);
        drop(lua);
        assert!(objects.iter().all(|object| object.token.strong_count() == 0));
    }
    Ok(())
}
