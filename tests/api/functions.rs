use crate::{check, message};
use trufa::prelude::*;

#[test]
fn a_hot_loop_calls_rust_whose_results_change() {
    check(|lua| {
        let varied = lua.create_function(|lua, n: i64| match n {
            ..30_000 => lua.pack_multi(n),
            30_000 => Err(LuaError::runtime("stop")),
            _ => lua.pack_multi(("x", n)),
        })?;
        let source = "local f, sum = ..., 0
            for n = 1, 30010 do local ok, a, b = pcall(f, n) sum = sum + (ok and (b or a) or 0) end
            return sum";
        assert_eq!(lua.load(source).call::<i64>(varied)?, 30_010 * 30_011 / 2 - 30_000);
        Ok(())
    });
}

#[test]
fn a_bad_argument_is_named() {
    check(|lua| {
        lua.globals().set("add", lua.create_function(|_, (a, b): (i64, i64)| Ok(a + b))?)?;
        let expected = "bad argument #2 to `add`: error converting Lua table to i64 (expected a number or a numeral)";
        assert_eq!(message(lua.load("add(1, {})").exec()), expected);
        Ok(())
    });
}

#[test]
fn calls_nest_through_rust_up_to_a_limit() {
    check(|lua| {
        lua.globals()
            .set("apply", lua.create_function(|_, (function, n): (LuaFunction, i64)| function.call::<i64>(n))?)?;
        let down: LuaFunction =
            lua.load("local function f(n) return n == 0 and 0 or 1 + apply(f, n - 1) end return f").eval()?;
        assert_eq!(down.call::<i64>(150)?, 150);
        assert!(message(down.call::<i64>(1000)).contains("stack overflow"));
        assert_eq!(lua.load("return coroutine.wrap(...)(100)").call::<i64>(down)?, 100);
        Ok(())
    });
}

#[test]
fn a_rust_function_has_a_large_stack_wherever_it_is_called() {
    fn burn(depth: usize) -> usize {
        let block = std::hint::black_box([1_u8; 4096]);
        if depth == 0 { 0 } else { burn(depth - 1) + usize::from(std::hint::black_box(block)[depth % 4096]) }
    }
    let run = || {
        let lua = Lua::new();
        let source = "local burn = ...
            local function deep(n) if n == 0 then return burn() end return 0 + deep(n - 1) end
            return burn() + coroutine.wrap(burn)() + deep(20000)";
        lua.load(source).call::<usize>(lua.create_function(|_, ()| Ok(burn(500))).unwrap()).unwrap()
    };
    assert_eq!(std::thread::Builder::new().stack_size(128 << 10).spawn(run).unwrap().join().unwrap(), 1500);
}

#[test]
fn a_mutable_closure_keeps_its_state_and_refuses_recursion() {
    check(|lua| {
        let mut calls = 0;
        let count = lua.create_function_mut(move |_, inner: Option<LuaFunction>| {
            calls += 1;
            inner.map(|inner| inner.call::<()>(())).transpose().map(|_| calls)
        })?;
        assert_eq!((count.call::<i64>(())?, count.call::<i64>(())?), (1, 2));
        assert_eq!(message(count.call::<i64>(&count)), "mutable callback called recursively");
        assert_eq!(count.call::<i64>(())?, 4);
        Ok(())
    });
}

#[test]
fn functions_are_bound_wrapped_and_dumped() {
    check(|lua| {
        let join: LuaFunction =
            lua.load("function(...) return select('#', ...) .. table.concat { select(3, ...) } end").eval()?;
        assert_eq!(join.bind((1, LuaNil))?.bind("a")?.call::<String>("b")?, "4ab");
        assert_eq!(lua.load(join.dump(false)).call::<String>((0, 0, "c"))?, "3c");
        assert!(message(lua.load(join.dump(true)).set_mode(LuaChunkMode::Text).exec()).contains("binary chunk"));
        lua.globals().set("parse", LuaFunction::wrap(|text: String| text.parse::<i64>()))?;
        lua.globals().set("max", LuaFunction::wrap_raw(i64::max))?;
        assert_eq!(lua.load("max(parse '4', 3)").eval::<i64>()?, 4);
        assert_eq!(message(lua.load("parse 'x'").exec()), "invalid digit found in string");
        Ok(())
    });
}

#[test]
fn a_chunk_has_a_name_and_an_environment() {
    check(|lua| {
        let own = lua.create_table_from([("x", 1)])?;
        let (first, second): (LuaFunction, LuaFunction) = lua
            .load("y = x + 1 return function() return y end, function() return y end")
            .set_environment(own.clone())
            .eval()?;
        assert!(first.environment() == Some(own) && !lua.globals().contains_key("y")?);
        assert!(first.set_environment(lua.create_table_from([("y", 7)])?)?);
        assert_eq!((first.call::<i64>(())?, second.call::<i64>(())?), (7, 2));
        assert_eq!(message(lua.load("\nerror 'no'").set_name("=plugin").exec()), "runtime error: plugin:2: no");
        assert!(message(lua.load("error 'no'").exec()).starts_with("runtime error: tests/api/functions.rs:"));
        assert!(matches!(lua.load("if x then").exec(), Err(LuaError::SyntaxError { incomplete_input: true, .. })));
        assert_eq!((lua.load("\u{feff}#!lua\r\nreturn 1").eval::<i64>()?, lua.load("#'ab'").eval::<i64>()?), (1, 2));
        Ok(())
    });
}

#[test]
fn a_file_is_loaded_by_its_path() {
    let (lua, folder) = (Lua::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("a.lua");
    assert!(message(lua.load(&*path).exec()).starts_with("cannot read "));
    std::fs::write(&path, b"#!/usr/bin/lua\n-- \xff\nerror 'here'").unwrap();
    assert!(message(lua.load(path).exec()).ends_with("a.lua:3: here"));
}

#[test]
fn modules_and_libraries_are_the_hosts_to_choose() {
    let lua = Lua::new_with(LuaStdLib::PACKAGE, LuaOptions::new()).unwrap();
    lua.register_module("answer", 42).unwrap();
    lua.preload_module("echo", lua.create_function(|_, name: String| Ok(name)).unwrap()).unwrap();
    assert_eq!(lua.load("require 'answer' .. require 'echo' .. tostring(math)").eval::<String>().unwrap(), "42echonil");
    lua.load_std_libs(LuaStdLib::MATH).unwrap();
    lua.unload_module("answer").unwrap();
    assert!(lua.load("math.pi > 3 and not pcall(require, 'answer')").eval::<bool>().unwrap());
    assert!(Lua::new().load("debug == nil").eval::<bool>().unwrap());
    assert_eq!(message(LuaOptions::new().apply("--jit=maybe")), "'--jit' needs one of on, off, eager, not 'maybe'");
}

#[test]
fn a_thread_is_resumed_and_reset() {
    check(|lua| {
        let body: LuaFunction =
            lua.load("function(a) local x <close> = closer; error(coroutine.yield(a + 1), 0) end").eval()?;
        lua.load("closed = 0 closer = setmetatable({}, { __close = function() closed = closed + 1 end })").exec()?;
        let thread = lua.create_thread(body.clone())?;
        assert_eq!((thread.resume::<i64>(1)?, thread.status()), (2, LuaThreadStatus::Resumable));
        let error = thread.resume::<()>("oops").unwrap_err().to_string();
        assert!(error.starts_with("runtime error: oops\nstack traceback:\n\t[C]: in function 'error'"), "{error}");
        assert!(thread.is_error() && matches!(thread.resume::<()>(()), Err(LuaError::CoroutineUnresumable)));
        for resets in 1..3 {
            thread.reset(body.clone())?;
            assert_eq!((lua.globals().get::<i64>("closed")?, thread.resume::<i64>(5)?), (resets, 6));
        }
        let across = lua.create_function(|_, inner: LuaFunction| inner.call::<()>(()))?;
        assert!(message(lua.load("coroutine.wrap(...)(coroutine.yield)").call::<()>(across)).contains("yield across"));
        Ok(())
    });
}
