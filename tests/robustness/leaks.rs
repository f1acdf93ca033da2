//! Memory stays flat. Rust's allocator is counted exactly, and what is mapped besides shows in the resident size.
#![allow(unsafe_code, reason = "counts what the allocator hands out")]

use crate::{alone, scaled, state};
use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicIsize, Ordering::Relaxed},
};
use trufa::prelude::*;

/// Tables that grow by doubling may do so once more.
const ALLOCATED_SLACK: isize = 256 << 10;
const RESIDENT_SLACK: isize = 24 << 20;

struct Counting(AtomicIsize);

#[global_allocator]
static ALLOCATOR: Counting = Counting(AtomicIsize::new(0));

// SAFETY: it passes every request on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: as the caller promises.
        unsafe { System.dealloc(address, layout) }
    }
}

pub fn allocated() -> isize {
    ALLOCATOR.0.load(Relaxed)
}

pub fn resident() -> isize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    kilobytes.trim_end_matches("kB").trim().parse::<isize>().unwrap() << 10
}

/// Takes so many steps, each with a number of its own. The second half must add nothing to what the first has left.
fn stays_flat(lua: &Lua, count: usize, step: impl Fn(usize) -> LuaResult<()>) {
    let half = scaled(count) / 2;
    let [before, after] = [0, half].map(|first| {
        (first..first + half).try_for_each(&step).unwrap();
        (0..2).try_for_each(|_| lua.gc_collect()).unwrap();
        (allocated(), resident())
    });
    eprintln!(
        "{} steps: KB allocated {} to {}, resident {} to {}",
        2 * half,
        before.0 >> 10,
        after.0 >> 10,
        before.1 >> 10,
        after.1 >> 10
    );
    assert!(after.0 < before.0 + ALLOCATED_SLACK && after.1 < before.1 + RESIDENT_SLACK);
}

/// Loads a new chunk for each step, with its number for each `@`.
fn chunks_stay_flat(mode: &str, count: usize, source: &str) {
    let lua = state(mode);
    stays_flat(&lua, count, |number| lua.load(source.replace('@', &number.to_string())).exec());
}

fn calls_stay_flat(count: usize, source: &str) {
    let lua = state("--jit=eager");
    let function = lua.load(source).into_function().unwrap();
    stays_flat(&lua, count, |number| function.call(number));
}

#[test]
fn hot_chunks() {
    alone(|| chunks_stay_flat("--jit=eager", 1000, "local sum = 0 for i = 1, 9 do sum = sum + @ end"));
}

#[test]
fn chunks_that_each_call_the_one_before() {
    alone(|| {
        chunks_stay_flat(
            "--jit=on",
            10_000,
            "if unload then unload() end function unload() if not unload then unload() end end
        local old = step function step(is_new) if is_new and old then old() end old = nil end step(true)",
        )
    });
}

#[test]
fn abandoned_coroutines() {
    alone(|| calls_stay_flat(10_000, "coroutine.wrap(function(it) coroutine.yield() return it end)({ ... })"));
}

#[test]
fn distinct_keys() {
    alone(|| calls_stay_flat(10_000, "local n = ... _G['k' .. n], _G['k' .. n - 9] = { ['j' .. n] = n }, nil"));
}

#[test]
fn distinct_shapes_and_classes() {
    alone(|| {
        chunks_stay_flat("--jit=on", 10_000, "local t = setmetatable({ a@ = 1 }, { __index = { b@ = 2 } }) t.c@ = t.b@")
    });
}

#[test]
fn distinct_globals() {
    alone(|| chunks_stay_flat("--jit=on", 10_000, "g@ = 1 g@ = nil h@, i@ = 1, 1 h@, i@ = nil"));
}

#[test]
fn scopes_handles_and_errors() {
    alone(|| {
        let lua = state("--jit=on");
        let function = lua.load("local f = ... error { pcall(f) }").into_function().unwrap();
        stays_flat(&lua, 10_000, |number| {
            lua.create_registry_value(lua.create_table()?)?;
            lua.scope(|scope| {
                let lent =
                    scope.create_any_userdata(&number, |type_| type_.add_method("get", |_, this, ()| Ok(**this)))?;
                let fail = scope.create_function(move |_, ()| lent.call_method::<LuaTable>("get", ()))?;
                assert!(matches!(function.call::<()>(fail), Err(LuaError::Thrown { .. })));
                Ok(())
            })
        });
    });
}

#[test]
fn states() {
    alone(|| {
        stays_flat(&Lua::new(), 100, |_| {
            let lua = state("--jit=eager --time-limit=1000");
            let globals = lua.globals();
            lua.globals().set("cycle", lua.create_function(move |_, ()| Ok(globals.clone()))?)?;
            lua.load("coroutine.wrap(function() for i = 1, 9 do if i > 8 then coroutine.yield() end end end)()").exec()
        });
    });
}
