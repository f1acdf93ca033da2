use crate::check;
use trufa::prelude::*;

#[test]
fn a_state_and_its_suspended_coroutines_move_between_threads() {
    check(|lua| {
        lua.globals().set("double", lua.create_function(|_, n: i64| Ok(2 * n))?)?;
        let counter: LuaFunction = lua
            .load("coroutine.wrap(function() local n = 0 while true do for i = 1, 5000 do n = n + double(1) end coroutine.yield(n) end end)")
            .eval()?;
        let mut counts: Vec<i64> = std::thread::scope(|scope| {
            let workers: Vec<_> = (0..8).map(|_| scope.spawn(|| counter.clone().call::<i64>(()).unwrap())).collect();
            workers.into_iter().map(|worker| worker.join().unwrap()).collect()
        });
        counts.sort();
        assert_eq!(counts, (1..=8).map(|turn| 10_000 * turn).collect::<Vec<_>>());
        Ok(())
    });
}

#[cfg(feature = "async")]
#[tokio::test(flavor = "multi_thread")]
async fn a_state_works_under_spawn() {
    let lua = Lua::new();
    let pause = lua.create_async_function(|_, ()| async {
        tokio::task::yield_now().await;
        Ok(1)
    });
    lua.globals().set("pause", pause.unwrap()).unwrap();
    let spawn = |_| {
        let lua = lua.clone();
        tokio::spawn(async move {
            lua.load("local n = 0 for i = 1, 200 do n = n + pause() end return n").eval_async::<i64>().await
        })
    };
    for task in (0..16).map(spawn).collect::<Vec<_>>() {
        assert_eq!(task.await.unwrap().unwrap(), 200);
    }
}
