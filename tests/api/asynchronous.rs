use crate::{Drops, message, states};
use futures_util::{FutureExt, TryStreamExt, future::join};
use std::time::Duration;
use trufa::prelude::*;

/// Each has `later`, which gives its argument back after a turn of the executor, and `never`.
fn async_states() -> impl Iterator<Item = Lua> {
    states().inspect(|lua| {
        let later = lua.create_async_function(|_, n: i64| async move {
            tokio::task::yield_now().await;
            if n < 0 { Err(LuaError::runtime("negative")) } else { Ok(n) }
        });
        lua.globals().set("later", later.unwrap()).unwrap();
        lua.globals()
            .set("never", lua.create_async_function(|_, ()| std::future::pending::<LuaResult<()>>()).unwrap())
            .unwrap();
    })
}

#[tokio::test]
async fn calls_take_turns_while_they_wait() {
    for lua in async_states() {
        let task: LuaFunction = lua
            .load("log = '' return function(name) for i = 1, 3 do log = log .. name later(i) end return name end")
            .eval()
            .unwrap();
        let (a, b) = join(task.call_async::<String>("a"), task.call_async::<String>("b")).await;
        assert_eq!([a.unwrap(), b.unwrap(), lua.globals().get("log").unwrap()], ["a", "b", "ababab"]);
    }
}

#[tokio::test]
async fn a_wait_passes_through_pcall_metamethods_and_coroutines() {
    for lua in async_states() {
        let source = "local sum = 0
            for n in coroutine.wrap(function()
                for i = 1, 300 do coroutine.yield(coroutine.wrap(later)(i)) end
            end) do sum = sum + n collectgarbage 'step' end
            local ok, problem = pcall(later, -1)
            return sum + setmetatable({}, { __index = function(_, k) return later(k) end })[5], ok, '' .. problem";
        assert_eq!(
            lua.load(source).eval_async::<(i64, bool, String)>().await.unwrap(),
            (45_155, false, "runtime error: negative".into())
        );
    }
}

#[tokio::test]
async fn waiting_where_nothing_can_is_an_error() {
    for lua in async_states() {
        let expected = "runtime error: attempt to call an async function where the thread cannot wait for it";
        lua.globals()
            .set("resume", lua.create_function(|_, thread: LuaThread| thread.resume::<()>(1)).unwrap())
            .unwrap();
        assert_eq!(message(lua.load("later(1)").exec()), expected);
        assert_eq!(message(lua.load("coroutine.wrap(later)(1)").exec()), expected);
        assert_eq!(message(lua.load("table.sort({ 1, 2 }, later)").exec_async().await), expected);
        assert_eq!(message(lua.load("resume(coroutine.create(later))").exec_async().await), expected);
    }
}

#[tokio::test]
async fn dropping_a_call_closes_its_variables_and_drops_its_future() {
    for lua in async_states() {
        let source = "local held = ...
            closed = ''
            local function closer(name) return setmetatable({}, { __close = function() closed = closed .. name end }) end
            local outer <close> = closer 'outer'
            inner = coroutine.create(function() local x <close> = closer 'inner ' never() end)
            coroutine.resume(inner)
            closed = 'went on'";
        let drops = Drops::default();
        let mut call = lua.load(source).call_async::<()>(drops.clone());
        assert!((&mut call).now_or_never().is_none());
        assert!(
            lua.load("coroutine.status(inner) == 'normal' and not coroutine.resume(inner)").eval::<bool>().unwrap()
        );
        drop(call);
        lua.gc_collect().unwrap();
        assert_eq!((lua.globals().get::<String>("closed").unwrap(), drops.count()), ("inner outer".into(), 1));
    }
}

#[tokio::test]
async fn a_state_is_dropped_while_nested_coroutines_wait() {
    for lua in async_states() {
        let drops = Drops::default();
        let mut call = lua
            .load("local held = ... coroutine.wrap(function() coroutine.wrap(never)() end)()")
            .call_async::<()>(drops.clone());
        assert!((&mut call).now_or_never().is_none());
        drop(lua);
        assert_eq!(drops.count(), 1);
    }
}

#[tokio::test]
async fn a_thread_is_a_stream_of_what_it_yields() {
    for lua in async_states() {
        let thread: LuaThread = lua
            .load("coroutine.create(function(n) for i = 1, n do coroutine.yield(later(i)) end return 0 end)")
            .eval()
            .unwrap();
        assert_eq!(thread.into_async::<i64>(3).unwrap().try_collect::<Vec<_>>().await.unwrap(), [1, 2, 3, 0]);
    }
}

#[tokio::test]
async fn a_userdata_has_async_methods() {
    struct Account(i64);
    impl LuaUserData for Account {
        fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
            methods.add_async_method_mut("deposit", |lua, mut this, amount: i64| async move {
                this.0 += lua.globals().call_async_function::<i64>("later", amount).await?;
                Ok(this.0)
            });
        }
    }
    for lua in async_states() {
        let account = lua.create_userdata(Account(1)).unwrap();
        let (first, second) =
            join(account.call_async_method::<i64>("deposit", 2), account.call_async_method::<i64>("deposit", 2)).await;
        assert!(first.unwrap() == 3 && message(second).contains("it is borrowed"));
    }
}

#[tokio::test]
async fn the_time_limit_adds_up_the_turns_of_a_call() {
    let lua = async_states().next().unwrap();
    let endless = lua.load("while true do later(1) for i = 1, 1000 do end end").into_function().unwrap();
    lua.set_time_limit(Duration::from_millis(30));
    assert!(matches!(endless.call_async::<()>(()).await, Err(LuaError::TimeLimit)));
}

#[tokio::test]
async fn the_time_limit_counts_the_finalizers_that_run_between_the_turns_of_a_call() {
    let lua = Lua::new();
    let dawdle = lua.create_function(|_, ()| {
        std::thread::sleep(Duration::from_millis(500));
        Ok(())
    });
    // Its arguments become strings after the turn's last poll, and fill the nursery.
    let spell = lua.create_async_function(|_, _: LuaVariadic<String>| async { Ok(()) });
    let source = "local dawdle, spell, numbers = ...
        for i = 1, 4 do setmetatable({}, { __gc = dawdle }) spell(table.unpack(numbers)) end";
    let numbers: Vec<f64> = (1..200_000).map(|number| 1.0 / f64::from(number)).collect();
    let call = lua.load(source).call_async::<()>((dawdle.unwrap(), spell.unwrap(), numbers));
    lua.set_time_limit(Duration::from_secs(1));
    assert!(matches!(call.await, Err(LuaError::TimeLimit)));
}
