//! Ways around the limits, each of which has worked once.

use crate::{
    alone,
    leaks::{allocated, resident},
    state,
};
use std::time::Duration;
use trufa::prelude::*;

const LIMIT: isize = 8 << 20;
/// The search for a border doubles its way up these keys.
const SPARSE: &str =
    "local t = {} for bits = 60, 0, -1 do t[5 << bits] = true end for i = 1, 4 do t[i] = true end return t";

#[test]
fn what_lies_outside_the_heap_counts() {
    alone(|| {
        for source in [
            "local function f(...) look() return 1 + f(...) end f(table.unpack({}, 1, 1e5))",
            "for i = 1, 99 do kept[i] = coroutine.wrap(coroutine.yield) kept[i](table.unpack({}, 1, 1e5)) look() end",
            "local function f() look() local _ <close> = setmetatable({}, { __close = f }) return text:byte(1, 1e5) end f()",
            "setmetatable(kept, { __index = function() look() table.unpack(kept, 1, 1e5) end }) return kept[0]",
            "for i = 1, 99 do kept[i] = assert(load('--' .. text, '')) look() end",
            "for i = 1, 99 do kept[i] = assert(load('', text)) look() end",
            "for i = 1, 99 do kept[i] = assert(load('return function() end, 0 and ' .. text, ''))() look() end",
            "local long = 'return function() end, function() ' .. ('f() '):rep(5000) .. 'end'
            for i = 1, 999 do kept[i] = assert(load(long))() look() end",
            "local function f() look() assert(load(f, text)) end f()",
        ] {
            let (lua, before) = (Lua::sandboxed(), allocated());
            let look = move |_: &Lua, ()| if allocated() < before + 2 * LIMIT { Ok(()) } else { panic!("{source}") };
            lua.globals().set("look", lua.create_function(look).unwrap()).unwrap();
            lua.load("kept, text = {}, ('x'):rep(1e6)").exec().unwrap();
            lua.set_memory_limit(LIMIT as usize).unwrap();
            let error = lua.load(source).exec().expect_err(source);
            assert!(error.to_string().contains("not enough memory"), "{source}: {error}");
        }
    });
}

#[test]
fn a_syntax_tree_is_held_and_counted_until_its_last_function_wakes() {
    alone(|| {
        let lua = state("--jit=off");
        let body = "a = (((a))) ".repeat(20_000);
        lua.load(format!("function f() end function g(a) {body} end g()")).exec().unwrap();
        let measure = || {
            (0..2).try_for_each(|_| lua.gc_collect()).unwrap();
            (allocated(), lua.used_memory() as isize)
        };
        let before = measure();
        lua.load("f()").exec().unwrap();
        let after = measure();
        let (freed, uncounted) = (before.0 - after.0, before.1 - after.1);
        assert!(freed > 1 << 20 && freed.abs_diff(uncounted) < 64 << 10, "{freed} freed, {uncounted} uncounted");
    });
}

#[test]
fn a_new_coroutine_does_not_inherit_the_pages_of_a_deep_stack() {
    alone(|| {
        let (lua, before) = (state("--jit=off --memory-limit=8M"), resident());
        let source = "local function descend(n) return n > 0 and 1 + descend(n - 1) or 0 end
            kept = {}
            for i = 1, 600 do kept[i] = coroutine.wrap(function() descend(2000) coroutine.yield() end) kept[i]() end";
        lua.load(source).exec().unwrap();
        assert!(resident() < before + 3 * LIMIT, "{before} to {}", resident());
    });
}

#[test]
fn long_source_text_brings_a_collection_nearer() {
    let lua = Lua::new();
    let source = "local text, most = '--' .. ('x'):rep(1e5), 0
        for _ = 1, 1000 do load(text) most = math.max(most, collectgarbage 'count') end
        return most";
    let most: f64 = lua.load(source).eval().unwrap();
    assert!((1000.0..20_000.0).contains(&most), "{most}");
}

#[test]
fn the_deadline_of_one_call_does_not_fail_what_the_host_does_next() {
    let lua = state("--time-limit=0.2");
    _ = lua.load("").exec();
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(lua.create_string([0; 10_000]).unwrap().as_bytes().len(), 10_000);
}

#[test]
fn describing_an_error_gets_no_time_of_its_own() {
    let lua = state("--time-limit=1");
    let nap = lua.create_function(|_, ()| {
        std::thread::sleep(Duration::from_millis(700));
        Ok(())
    });
    let source = "local nap = ...
        nap()
        error(setmetatable({}, { __tostring = function() nap() for _ = 1, 9 do end went_on = true return '' end }))";
    assert!(lua.load(source).call::<()>(nap.unwrap()).is_err());
    assert!(!lua.globals().get::<bool>("went_on").unwrap());
}

#[test]
fn a_huge_border_does_not_hold_the_host() {
    let lua = state("");
    let sparse: LuaTable = lua.load(SPARSE).eval().unwrap();
    let boastful: LuaTable = lua.load("setmetatable({}, { __len = function() return 1 << 62 end })").eval().unwrap();
    assert!(sparse.raw_len() > 1 << 60);
    #[cfg(feature = "serde")]
    {
        assert!(serde_json::to_string(&sparse).unwrap_err().to_string().contains("nearly all holes"));
        assert!(lua.from_value::<Vec<Option<bool>>>(LuaValue::Table(sparse.clone())).is_err());
    }
    let other: LuaTable = lua.load(SPARSE).eval().unwrap();
    lua.set_time_limit(Duration::from_millis(20));
    assert!(matches!(boastful.remove(1), Err(LuaError::TimeLimit)));
    assert!(matches!(sparse.raw_remove(1), Err(LuaError::TimeLimit)));
    assert!(matches!(other.raw_insert(1, true), Err(LuaError::TimeLimit)));
}
