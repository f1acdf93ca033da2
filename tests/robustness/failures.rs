//! Each failure on the way gives a Lua error or a quiet return to the interpreter, and a state that still works.

use crate::{MODES, scaled, state};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};
use trufa::prelude::*;

/// Allocates in many ways, gets hot, and checks what it computes.
const WORK: &str = r#"
    local class, list, map, closed = {}, {}, {}, 0
    class.__index, class.__close = class, function() closed = closed + 1 end
    function class:size() return #self.name end
    local numbers = coroutine.wrap(function(...) for i = 1, 400 do coroutine.yield(i, ...) end end)
    for i = 1, 400 do
        local number = numbers(table.unpack(list, 1, 40))
        local object <close> = setmetatable({ name = "n" .. number }, class)
        list[i], map[object.name], map[-i] = object.name, object, function() return object:size() end
    end
    table.sort(list, function(a, b) return #a < #b or #a == #b and a < b end)
    local text = table.concat(list, " "):rep(4, " "):gsub("%d+", function(digits) return digits + 0 end)
    for name in text:gmatch("%S+") do assert(map[name].name == name) end
    local function depth(n) return n == 0 and 0 or 1 + depth(n - 1) end
    local packed = assert(load("return ('s4'):pack(('%q'):format(...))" .. (" --"):rep(2000)))(text)
    assert(#packed == #text + 6 and depth(150) == 150 and closed == 400 and map[-400]() == 4)
    assert(select('#', text:byte(1, 500)) == 500)
    return #text"#;
const RESULT: usize = 4 * (9 * 3 + 90 * 4 + 301 * 5) - 1;

fn work(lua: &Lua, rounds: usize) {
    let function = lua.load(WORK).into_function().unwrap();
    (0..rounds).for_each(|_| assert_eq!(function.call::<usize>(()).unwrap(), RESULT));
}

#[test]
fn the_memory_limit_may_refuse_at_any_point() {
    for mode in MODES {
        let (lua, mut refusals) = (state(mode), 0);
        let function = lua.load(WORK).into_function().unwrap();
        for room in (0..).step_by((2000 / scaled(1)).max(1)) {
            lua.gc_collect().unwrap();
            lua.set_memory_limit(lua.used_memory() + room).unwrap();
            let outcome = function.call::<usize>(());
            lua.set_memory_limit(0).unwrap();
            let Err(error) = outcome.map(|result| assert_eq!(result, RESULT)) else { break };
            assert!(error.to_string().contains("not enough memory"), "{mode}, {room}: {error}");
            refusals += 1;
        }
        assert!(refusals > 50, "{mode}: {refusals}");
        eprintln!("{mode}: {refusals} refusals");
        assert_eq!(function.call::<usize>(()).unwrap(), RESULT);
    }
}

#[test]
fn a_full_code_cache_only_costs_time() {
    for bytes in [0, 20_000] {
        work(&state(&format!("--tune=code_cache={bytes},background=false,threshold=500,full_threshold=2000")), 4);
    }
}

#[test]
fn a_host_thread_needs_little_stack() {
    let test = || {
        for lua in ["--jit=on", "--jit=eager --stress=gc"].map(state) {
            work(&lua, 2);
            let again = lua.create_function(|_, inner: LuaFunction| inner.call::<()>(inner.clone())).unwrap();
            lua.globals().set("again", &again).unwrap();
            for endless in ["local function f() f() end f()", "again(again)", "assert(load(('('):rep(1e5)))"] {
                assert!(lua.load(endless).exec().unwrap_err().to_string().contains("stack overflow"), "{endless}");
            }
            let deep: LuaValue = lua.load("local t for _ = 1, 1e5 do t = { t } end return t").eval().unwrap();
            assert!(format!("{deep:#?}").starts_with('{'));
            #[cfg(feature = "serde")]
            {
                assert!(serde_json::to_string(&deep).is_err());
                assert!(lua.from_value::<serde_json::Value>(deep).is_err());
            }
        }
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_full_disk_is_reported() {
    let source = "local file = assert(io.open('/dev/full', 'w'))
        local function fails(ok, message) assert(not ok and message:find 'No space left', message) end
        fails(file:write(('x'):rep(1e5)))
        fails(file:write 'x':flush())
        fails(file:write 'x':seek 'set')
        fails(file:write 'x':close())
        io.output '/dev/full'
        io.write 'left for the end of the state'";
    state("").load(source).exec().unwrap();
}

#[test]
fn a_panic_in_any_code_of_the_hosts_reaches_the_host() {
    #[derive(Debug)]
    struct Bomb;
    impl std::error::Error for Bomb {}
    impl std::fmt::Display for Bomb {
        fn fmt(&self, _: &mut std::fmt::Formatter) -> std::fmt::Result {
            panic!("bomb")
        }
    }
    impl IntoLua for Bomb {
        fn into_lua(self, _: &Lua) -> LuaResult<LuaValue> {
            panic!("bomb")
        }
    }
    impl FromLua for Bomb {
        fn from_lua(_: LuaValue, _: &Lua) -> LuaResult<Bomb> {
            panic!("bomb")
        }
    }
    for lua in MODES.map(state) {
        let source =
            "local f = ... coroutine.wrap(function() for i = 1, 50 do pcall(i < 50 and type or f, 0) end end)()
            collectgarbage()";
        for function in [
            lua.create_function(|_, ()| Ok(("text", Bomb))),
            lua.create_function(|_, _: Bomb| Ok(())),
            lua.create_function(|_, ()| Err::<(), _>(LuaError::external(Bomb))),
            lua.create_function(|lua, ()| lua.create_any_userdata(Brittle).map(drop)),
            lua.create_function(|lua, ()| lua.create_table()?.set("key", [Bomb])),
        ] {
            let panic = catch_unwind(AssertUnwindSafe(|| lua.load(source).call::<()>(function.unwrap()))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&"bomb"));
        }
        work(&lua, 1);
    }
}

struct Brittle;

impl Drop for Brittle {
    fn drop(&mut self) {
        panic!("bomb")
    }
}

#[test]
fn a_destructor_that_panics_as_the_state_closes_leaks_no_other() {
    let (lua, witness) = (Lua::new(), Arc::new(()));
    let keep = || (lua.create_any_userdata((Arc::clone(&witness), lua.globals())), lua.create_any_userdata(Brittle));
    let kept = [keep(), keep(), keep()];
    lua.set_app_data((Arc::clone(&witness), lua.globals()));
    assert!(catch_unwind(AssertUnwindSafe(|| drop(lua))).is_err());
    drop(kept);
    assert_eq!(Arc::strong_count(&witness), 1);
}

#[cfg(feature = "jit")]
#[allow(unsafe_code, reason = "stands in for the C library's `mprotect`")]
mod back_end {
    use super::work;
    use crate::{alone, state};
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

    static IS_DENIED: AtomicBool = AtomicBool::new(false);
    static FAILURES: AtomicUsize = AtomicUsize::new(0);

    /// Refuses as a system does that allows no code to be written.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn mprotect(address: *mut libc::c_void, bytes: usize, protection: i32) -> i32 {
        let is_denied = IS_DENIED.load(SeqCst) && protection & libc::PROT_EXEC != 0;
        FAILURES.fetch_add(is_denied.into(), SeqCst);
        // SAFETY: it is the caller's request, or one that the kernel refuses for its address.
        unsafe {
            libc::syscall(libc::SYS_mprotect, address.wrapping_byte_add(is_denied.into()), bytes, protection) as i32
        }
    }

    /// Cranelift logs each function that it is given.
    struct Saboteur;

    impl log::Log for Saboteur {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }

        fn log(&self, _: &log::Record) {
            if std::thread::current().name() == Some("trufa-compiler") && !std::thread::panicking() {
                FAILURES.fetch_add(1, SeqCst);
                std::panic::resume_unwind(Box::new(()));
            }
        }

        fn flush(&self) {}
    }

    /// Each failure after the first shows that the compiler's thread has lived on.
    fn work_through_failures(mode: &str) {
        let (lua, before) = (state(mode), FAILURES.load(SeqCst));
        let has_failed = (0..5000).any(|_| {
            work(&lua, 2);
            FAILURES.load(SeqCst) > before + 8
        });
        assert!(has_failed, "{mode}");
    }

    #[test]
    fn executable_memory_may_be_denied() {
        alone(|| {
            IS_DENIED.store(true, SeqCst);
            ["--tune=threshold=100", "--jit=eager"].into_iter().for_each(work_through_failures);
        });
    }

    #[test]
    fn the_compilers_thread_may_panic() {
        alone(|| {
            log::set_logger(&Saboteur).unwrap();
            log::set_max_level(log::LevelFilter::Trace);
            work_through_failures("--tune=threshold=100");
        });
    }
}
