use crate::{check, message};
use std::sync::{Arc, Mutex};
use trufa::{debug::DebugEvent, prelude::*};

#[test]
fn a_rust_function_sees_who_calls_it() {
    check(|lua| {
        let caller = lua.create_function(|lua, ()| {
            let described = lua.inspect_stack(1, |call| {
                format!("{:?} {:?} {:?}", call.names().name, call.source().short_src, call.current_line())
            });
            Ok((described, lua.inspect_stack(9, |_| ()).is_none(), lua.traceback(Some("here"), 1)?))
        })?;
        let source = "local caller = ...\nlocal function f()\nlocal a, b, c = caller() return a, b, c end\nfor i = 1, 20 do f() end\nreturn { f() }";
        let results: LuaTable = lua.load(source).set_name("=test").call(caller)?;
        let traceback = "here\nstack traceback:\n\ttest:3: in local 'f'\n\ttest:5: in main chunk";
        assert_eq!(
            results,
            [lua.pack(r#"Some("f") Some("test") Some(3)"#)?, LuaValue::Boolean(true), lua.pack(traceback)?]
        );
        let info = lua.load("\nfunction(a, b, ...)\nend").eval::<LuaFunction>()?.info();
        assert_eq!(
            (info.what, info.line_defined, info.last_line_defined, info.num_params, info.is_vararg),
            ("Lua", Some(2), Some(3), 2, true)
        );
        Ok(())
    });
}

#[test]
fn a_hook_sees_lines_and_calls() {
    check(|lua| {
        let (function, events) =
            (lua.load("local a = 1\nlocal b = type(a)").into_function()?, Arc::new(Mutex::new(Vec::new())));
        let log = Arc::clone(&events);
        lua.set_hook(LuaHookTriggers::EVERY_LINE | LuaHookTriggers::ON_CALLS, move |_, call| {
            log.lock().unwrap().push((call.event(), call.current_line().filter(|_| call.event() == DebugEvent::Line)));
            Ok(LuaVmState::Continue)
        })?;
        function.call::<()>(())?;
        lua.remove_hook();
        function.call::<()>(())?;
        assert_eq!(
            *events.lock().unwrap(),
            [
                (DebugEvent::Call, None),
                (DebugEvent::Line, Some(1)),
                (DebugEvent::Line, Some(2)),
                (DebugEvent::Call, None)
            ]
        );
        Ok(())
    });
}

#[test]
fn a_global_hook_stops_a_coroutine() {
    check(|lua| {
        lua.set_global_hook(LuaHookTriggers::new().every_nth_instruction(1000), |_, _| {
            Err(LuaError::runtime("enough"))
        })?;
        assert_eq!(
            message(lua.load("coroutine.wrap(function() while true do end end)()").exec()),
            "runtime error: enough"
        );
        lua.remove_global_hook();
        lua.load("coroutine.wrap(function() for i = 1, 1e4 do end end)()").exec()
    });
}

#[test]
fn warnings_go_to_the_hosts_function() {
    check(|lua| {
        lua.set_app_data(String::new());
        lua.set_warning_function(|lua, piece, is_continued| {
            lua.app_data_mut::<String>().unwrap().extend([piece, if is_continued { "" } else { "." }]);
            Ok(())
        });
        lua.warning("a", false);
        lua.load("warn('b', 'c') setmetatable({}, { __gc = function() error('d', 0) end }) collectgarbage()").exec()?;
        assert_eq!(*lua.app_data_ref::<String>().unwrap(), "a.bc.error in __gc (d).");
        Ok(())
    });
}

#[test]
fn the_collector_is_under_the_hosts_control() {
    let lua = Lua::new();
    lua.gc_stop();
    lua.load("for i = 1, 2e5 do junk = { i } end").exec().unwrap();
    assert!(!lua.gc_is_running() && lua.used_memory() > 8 << 20);
    lua.gc_restart();
    while !lua.gc_step().unwrap() {}
    assert!(lua.used_memory() < 1 << 20);
    lua.gc_set_mode(LuaGcMode::Incremental(LuaGcIncParams::default().pause(400)));
    assert_eq!(
        lua.load("collectgarbage 'generational', collectgarbage 'setpause'").eval::<(String, i64)>().unwrap(),
        ("incremental".into(), 400)
    );
}

#[test]
fn the_hosts_collection_frees_as_much_as_that_of_collectgarbage() {
    check(|lua| {
        lua.load("weak = setmetatable({}, { __mode = 'v' }) weak[('x'):rep(1 << 20)] = {}").exec()?;
        lua.gc_collect()?;
        assert!(lua.load("collectgarbage 'count'").eval::<f64>()? < 1024.0);
        Ok(())
    });
}
