use crate::{check, message};
use std::time::Duration;
use trufa::prelude::*;

#[test]
fn the_time_limit_ends_each_call_and_leaves_the_state_usable() {
    check(|lua| {
        lua.globals().set("swallow", lua.create_function(|_, inner: LuaFunction| Ok(inner.call::<()>(()).is_ok()))?)?;
        for source in [
            "while true do end",
            "swallow(function() while true do end end) went_on = true",
            "while true do swallow(print == 1 or type) end",
        ] {
            let function = lua.load(source).into_function()?;
            lua.set_time_limit(Duration::from_millis(20));
            assert!(matches!(function.call::<()>(()), Err(LuaError::TimeLimit)), "{source}");
            assert!(matches!(lua.create_thread(function)?.resume::<()>(()), Err(LuaError::TimeLimit)), "{source}");
            lua.set_time_limit(None);
            assert_eq!(lua.load("went_on, 1 + 1").eval::<(bool, i64)>()?, (false, 2));
        }
        lua.load("kept = setmetatable({}, { __gc = function() while true do end end })").exec()?;
        lua.set_time_limit(Duration::from_millis(20));
        Ok(())
    });
}

#[test]
fn time_between_calls_does_not_count() {
    let lua = Lua::new();
    lua.set_time_limit(Duration::from_millis(1));
    _ = lua.load("return").exec();
    std::thread::sleep(Duration::from_millis(10));
    lua.set_time_limit(Duration::from_secs(1000));
    assert_eq!(lua.load("local n = 0 for i = 1, 1e5 do n = n + 1 end return n").eval::<i64>().unwrap(), 100_000);
}

#[test]
fn another_thread_interrupts_one_call() {
    check(|lua| {
        let (handle, (started, has_started)) = (lua.interrupt_handle(), std::sync::mpsc::channel());
        let stopper = std::thread::spawn(move || has_started.recv().map(|()| handle.interrupt()));
        let start = lua.create_function(move |_, ()| started.send(()).into_lua_err())?;
        let endless = "local start = ... start() while true do pcall(function() while true do end end) end";
        assert!(matches!(lua.load(endless).call::<()>(start), Err(LuaError::Interrupted)));
        stopper.join().unwrap().unwrap();
        lua.load("for i = 1, 1e5 do end").exec()
    });
    let outliving = Lua::new().interrupt_handle();
    outliving.interrupt();
}

#[test]
fn the_memory_limit_holds_for_lua_and_for_rust() {
    check(|lua| {
        assert_eq!((lua.set_memory_limit(1 << 30)?, lua.set_memory_limit(2 << 20)?), (0, 1 << 30));
        assert_eq!(
            message(lua.load("local t = {} for i = 1, 1e9 do t[i] = { i } end").exec()),
            "memory error: not enough memory"
        );
        assert!(matches!(lua.create_string(vec![0; 3 << 20]), Err(LuaError::MemoryError(_))));
        assert!(matches!(lua.create_sequence_from((0..).map(|index: i64| [index])), Err(LuaError::MemoryError(_))));
        assert!(matches!(lua.load("x = x + 1 ".repeat(100_000)).exec(), Err(LuaError::MemoryError(_))));
        (0..20).try_for_each(|_| lua.create_string(vec![0; 1 << 20]).map(drop))?;
        assert!(lua.used_memory() <= 2 << 20);
        Ok(())
    });
}

#[test]
fn a_table_is_refused_before_it_grows_past_the_limit() {
    check(|lua| {
        lua.set_memory_limit(1 << 20)?;
        for grow in
            ["t[i] = i", "t[-i] = i", "t[#t + 1] = i", "table.insert(t, i)", "rawset(t, i, i)", "t[i + 0.5] = i"]
        {
            let source = format!("t = {{}} for i = 1, 1e9 do {grow} end");
            assert!(matches!(lua.load(source).exec(), Err(LuaError::MemoryError(_))), "{grow}");
            assert!(lua.used_memory() <= 1 << 20, "{grow}: {}", lua.used_memory());
            lua.globals().set("t", LuaNil)?;
        }
        Ok(())
    });
}

#[test]
fn a_sandbox_has_only_what_the_host_gives_it() {
    let lua = Lua::sandboxed();
    lua.register_module("host", [1]).unwrap();
    assert!(
        lua.load("require 'host' [1] == 1 and not (io or debug or os.execute or pcall(require, 'io'))")
            .eval::<bool>()
            .unwrap()
    );
    assert!(message(lua.load("string.len = nil").exec()).ends_with("attempt to modify a read-only table"));
    assert!(message(lua.load(lua.load("").into_function().unwrap().dump(false)).exec()).contains("binary chunk"));
}

#[test]
fn finalizers_that_run_as_results_are_converted_have_only_the_time_that_the_call_has_left() {
    const LIMIT: Duration = Duration::from_millis(20);
    struct Late;
    impl FromLua for Late {
        fn from_lua(_: LuaValue, lua: &Lua) -> LuaResult<Late> {
            std::thread::sleep(LIMIT);
            (0..1_000_000).try_for_each(|_| lua.create_table().map(drop)).map(|()| Late)
        }
    }
    check(|lua| {
        let arm = lua.load("local function arm() setmetatable({}, { __gc = arm }) end arm()").into_function()?;
        lua.set_time_limit(LIMIT);
        assert!(matches!(arm.call::<Late>(()), Err(LuaError::TimeLimit)));
        Ok(())
    });
}

#[test]
fn each_call_in_a_scope_has_its_own_time() {
    check(|lua| {
        let (endless, brief): (LuaFunction, LuaFunction) =
            lua.load("function() while true do end end, function() for i = 1, 100 do end return 1 end").eval()?;
        lua.scope(|_| {
            lua.set_time_limit(Duration::from_millis(1));
            assert!(matches!(endless.call::<()>(()), Err(LuaError::TimeLimit)));
            lua.set_time_limit(Duration::from_secs(1000));
            assert_eq!(brief.call::<i64>(())?, 1);
            Ok(())
        })
    });
}

#[test]
fn a_call_with_a_million_values_is_refused() {
    let (lua, values) = (Lua::new(), || LuaVariadic::from(vec![0; 1_000_000]));
    let (take, give) = (lua.load("").into_function().unwrap(), lua.create_function(move |_, ()| Ok((1, values()))));
    assert!(matches!(take.call::<()>(values()), Err(LuaError::StackError)));
    assert!(matches!(take.call::<()>(lua.pack_multi(values()).unwrap()), Err(LuaError::StackError)));
    assert_eq!(message(give.unwrap().call::<()>(())), "too many arguments or results");
}
