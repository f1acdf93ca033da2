use crate::{Drops, check, states};
use std::sync::Mutex;
use trufa::prelude::*;

#[test]
fn a_handle_of_another_state_is_refused() {
    let (one, other) = (Lua::new(), Lua::new());
    let (table, key) = (one.create_table().unwrap(), one.create_registry_value(1).unwrap());
    assert!(matches!(other.globals().set("t", &table), Err(LuaError::WrongState)));
    assert!(matches!(other.load("return ...").call::<()>(&table), Err(LuaError::WrongState)));
    assert!(matches!(other.load("x = 1").set_environment(table).exec(), Err(LuaError::WrongState)));
    assert!(matches!(other.registry_value::<i64>(&key), Err(LuaError::MismatchedRegistryKey)));
}

#[test]
fn a_handle_outlives_its_state_as_an_error() {
    let lua = Lua::new();
    let (table, function, thread, text): (LuaTable, LuaFunction, LuaThread, LuaString) =
        lua.load("{ 1 }, print, coroutine.create(print), 'text'").eval().unwrap();
    let (weak, borrowed) = (lua.weak(), text.to_str().unwrap());
    drop(lua);
    assert_eq!((&*borrowed, table.raw_len()), ("text", 1));
    drop(borrowed);
    assert!(weak.try_upgrade().is_none() && text.to_str().is_err() && thread.is_finished());
    assert!(matches!(table.clone().get::<i64>(1), Err(LuaError::StateDestroyed)));
    assert!(matches!(function.call::<()>(()), Err(LuaError::StateDestroyed)));
}

#[test]
fn dropping_a_state_drops_all_that_it_holds() {
    for lua in states() {
        let (drops, finalized) = (Drops::default(), Drops::default());
        let (captured, globals, witness) = (drops.clone(), lua.globals(), finalized.clone());
        lua.set_app_data((drops.clone(), lua.globals()));
        lua.globals()
            .set("f", lua.create_function(move |_, ()| Ok((captured.count(), globals.clone()))).unwrap())
            .unwrap();
        let source = "local held, finalize = ...
            kept = setmetatable({}, { __gc = finalize })
            paused = coroutine.wrap(function(it) for i = 1, 1e5 do if i == 1e5 then coroutine.yield() end end return it end)
            paused(held)";
        let finalize = lua.create_function(move |lua, ()| lua.clone().pack(witness.clone())).unwrap();
        lua.load(source).call::<()>((drops.clone(), finalize)).unwrap();
        drop(lua);
        assert_eq!((drops.count(), finalized.count()), (3, 2));
    }
}

#[test]
fn a_state_that_is_dropped_during_a_call_lasts_until_that_ends() {
    let (lua, drops) = (Lua::new(), Drops::default());
    let last = Mutex::new(Some(lua.clone()));
    lua.globals()
        .set("let_go", lua.create_function(move |_, ()| Ok(last.lock().unwrap().take().is_some())).unwrap())
        .unwrap();
    let function = lua.load("local held = ... let_go() collectgarbage() return #{ 1, 2 }").into_function().unwrap();
    drop(lua);
    assert_eq!((function.call::<i64>(drops.clone()).unwrap(), drops.count()), (2, 1));
}

#[test]
fn a_destructor_may_use_the_state() {
    struct Farewell(LuaFunction);
    impl Drop for Farewell {
        fn drop(&mut self) {
            _ = self.0.call::<()>(());
        }
    }
    check(|lua| {
        let note: LuaFunction = lua.load("gone = 0 return function() gone = gone + 1 local junk = { 1 } end").eval()?;
        let make = lua.create_function(move |lua, ()| lua.create_any_userdata(Farewell(note.clone())))?;
        lua.load("local make = ... for i = 1, 30000 do make() end collectgarbage()").call::<()>(make)?;
        assert_eq!(lua.globals().get::<i64>("gone")?, 30000);
        Ok(())
    });
}

#[test]
fn handles_and_keys_keep_values_only_while_they_live() {
    check(|lua| {
        let drops = Drops::default();
        let (handle, mut key) = (lua.create_userdata(drops.clone())?, lua.create_registry_value(drops.clone())?);
        lua.set_named_registry_value("named", drops.clone())?;
        lua.gc_collect()?;
        assert_eq!(drops.count(), 0);
        lua.replace_registry_value(&mut key, drops.clone())?;
        assert!(lua.registry_value::<LuaAnyUserData>(&key)? != lua.named_registry_value("named")?);
        lua.unset_named_registry_value("named")?;
        drop((handle, key));
        lua.gc_collect()?;
        assert_eq!(drops.count(), 4);
        Ok(())
    });
}

#[test]
fn garbage_that_rust_makes_is_collected_with_no_lua_code_running() {
    let lua = Lua::new();
    for index in 0..300_000 {
        lua.create_table().unwrap().set("key", format!("{index:100}")).unwrap();
    }
    assert!(lua.used_memory() < 12 << 20, "{}", lua.used_memory());
}

#[test]
fn app_data_is_one_value_of_each_type() {
    let lua = Lua::new();
    assert_eq!((lua.set_app_data(1_u8), lua.set_app_data(2_u8), lua.set_app_data("a")), (None, Some(1), None));
    let bump =
        lua.create_function(|lua, ()| Ok(lua.app_data_mut::<u8>().map(|mut count| *count += 1).is_some())).unwrap();
    bump.call::<()>(()).unwrap();
    let borrowed = lua.app_data_ref::<u8>().unwrap();
    assert!(*borrowed == 3 && lua.try_app_data_mut::<u8>().is_err() && lua.try_set_app_data(9_u8) == Err(9));
    drop(borrowed);
    assert!(lua.remove_app_data::<u8>() == Some(3) && lua.app_data_ref::<u8>().is_none());
}

#[test]
fn ten_thousand_states_live_at_once() {
    let states: Vec<Lua> = (0..10_000).map(|_| Lua::new()).collect();
    states.iter().enumerate().for_each(|(index, lua)| lua.load("n = ...").call::<()>(index).unwrap());
    assert_eq!(states.iter().map(|lua| lua.load("n").eval::<usize>().unwrap()).sum::<usize>(), 9_999 * 5_000);
}

#[test]
fn no_conversion_is_given_a_state_that_has_gone() {
    #[derive(Clone)]
    struct Curious;
    impl FromLua for Curious {
        fn from_lua(_: LuaValue, lua: &Lua) -> LuaResult<Curious> {
            lua.globals().get::<bool>("x").map(|_| Curious)
        }
    }
    impl IntoLua for Curious {
        fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
            Ok(LuaValue::Table(lua.globals()))
        }
    }
    let lua = Lua::new();
    let table = lua.create_table().unwrap();
    drop(lua);
    assert!(matches!(table.raw_pop::<Curious>(), Err(LuaError::StateDestroyed)));
    assert!(matches!(table.raw_remove(Curious), Err(LuaError::StateDestroyed)));
    assert!(table != [Curious]);
}

#[test]
fn text_that_keeps_another_state_open_is_copied_safely() {
    struct Churn(Lua);
    impl Drop for Churn {
        fn drop(&mut self) {
            self.0.gc_collect().unwrap();
            (0..1000).for_each(|index| _ = self.0.create_string(format!("{index:9}")).unwrap());
        }
    }
    check(|lua| {
        let other = Lua::new();
        other.set_app_data(Churn(lua.clone()));
        let text = other.create_string("the right")?.to_str()?;
        drop(other);
        lua.globals().set("copy", text)?;
        assert_eq!(lua.globals().get::<String>("copy")?, "the right");
        Ok(())
    });
}
