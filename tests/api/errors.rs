use crate::{check, message};
use std::panic::{AssertUnwindSafe, catch_unwind};
use trufa::prelude::*;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("no luck with {0}")]
struct Unlucky(i64);

fn add_failing(lua: &Lua) -> LuaResult<()> {
    lua.globals().set("fail", lua.create_function(|_, n: i64| Err::<(), _>(Unlucky(n).into_lua_err()))?)
}

#[test]
fn a_table_reaches_rust_as_itself_and_goes_back_so() {
    check(|lua| {
        let raise: LuaFunction = lua.load("raised = { code = 42 } return function() error(raised) end").eval()?;
        let error = raise.call::<()>(()).context("starting").unwrap_err();
        assert_eq!(error.value::<LuaTable>(lua), Some(lua.globals().get("raised")?));
        assert!(
            error.to_string().starts_with("starting\nruntime error: (error object is a table value)\nstack traceback:")
        );
        let through = lua.create_function(move |_, ()| raise.call::<()>(()))?;
        assert!(lua.load("return select(2, pcall(...)) == raised").call::<bool>(through)?);
        assert_eq!(
            message(lua.load("error(setmetatable({}, { __tostring = function() return 'mine' end }))").exec()),
            "runtime error: mine"
        );
        assert!(
            message(lua.load("local t = {} error(setmetatable(t, { __tostring = error }))").exec())
                .contains("table value")
        );
        assert_eq!(lua.load("error(7)").exec().unwrap_err().value::<i64>(lua), Some(7));
        Ok(())
    });
}

#[test]
fn a_rust_error_is_text_to_lua_and_itself_to_rust() {
    check(|lua| {
        add_failing(lua)?;
        let source = "local _, e = pcall(fail, 1) return 'got ' .. e .. '!', tostring(e), e:match 'with (%d)', e";
        let (joined, shown, matched, error): (String, String, i64, LuaError) = lua.load(source).eval()?;
        assert_eq!((&*joined, &*shown, matched), ("got no luck with 1!", "no luck with 1", 1));
        assert_eq!(error.downcast_ref(), Some(&Unlucky(1)));
        for source in
            ["fail(2)", "error(select(2, pcall(fail, 2)))", "coroutine.wrap(fail)(2)", "table.sort({ 2, 2 }, fail)"]
        {
            let error = lua.load(source).exec().unwrap_err();
            assert!(
                matches!(&error, LuaError::CallbackError { traceback, .. } if traceback.contains("in main chunk")),
                "{error}"
            );
            assert_eq!(error.downcast_ref(), Some(&Unlucky(2)));
        }
        Ok(())
    });
}

#[test]
fn an_error_passes_into_any_box() {
    fn run() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        Ok(Lua::new().load("error {}").exec()?)
    }
    assert!(matches!(LuaError::external(run().unwrap_err()), LuaError::Thrown { .. }));
}

#[test]
fn a_panic_passes_every_pcall_and_leaves_the_state_usable() {
    check(|lua| {
        lua.globals()
            .set("boom", lua.create_function(|_, ()| -> LuaResult<()> { std::panic::resume_unwind(Box::new(13)) })?)?;
        lua.globals().set("swallow", lua.create_function(|_, inner: LuaFunction| Ok(inner.call::<()>(()).is_ok()))?)?;
        for source in [
            "pcall(boom)",
            "xpcall(error, boom)",
            "coroutine.resume(coroutine.create(boom))",
            "swallow(function() pcall(boom) end)",
            "setmetatable({}, { __gc = boom }) collectgarbage()",
            "for i = 1, 1e5 do pcall(i < 1e5 and type or boom, 1) end",
        ] {
            let panic =
                catch_unwind(AssertUnwindSafe(|| lua.load(format!("{source} went_on = true")).exec())).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&13), "{source}");
            assert_eq!(lua.load("went_on, 1 + 1").eval::<(bool, i64)>()?, (false, 2), "{source}");
        }
        Ok(())
    });
}

#[test]
fn an_error_that_is_wrapped_over_and_over_stays_shallow_and_keeps_its_first_cause() {
    #[derive(Debug, thiserror::Error)]
    #[error("wrapped: {0}")]
    struct Wrapped(#[source] LuaError);

    let lua = Lua::new();
    add_failing(&lua).unwrap();
    let wrappers: [fn(LuaError) -> LuaError; 2] =
        [|error| error.context("wrapped"), |error| Wrapped(error).into_lua_err()];
    for wrap in wrappers {
        let through = lua.create_function(move |_, inner: LuaFunction| inner.call::<()>(()).map_err(wrap)).unwrap();
        let source = "local through, _, e = ..., pcall(fail, 3)
            for i = 1, 500 do _, e = pcall(through, function() error(e) end) end
            error(e)";
        let by_rust = (0..100_000).fold(Unlucky(3).into_lua_err(), |error, _| wrap(error).context("again"));
        for error in [lua.load(source).call::<()>(through).unwrap_err(), by_rust] {
            let text = error.to_string();
            assert!(error.chain().count() < 200 && error.downcast_ref() == Some(&Unlucky(3)));
            assert!(text.contains("wrapped") && text.contains("no luck with 3"));
        }
    }
}
