use crate::{check, message};
use trufa::prelude::*;

#[test]
fn raw_methods_pass_metamethods_by() {
    check(|lua| {
        let source = "local log = {} return setmetatable({}, { __index = function(_, k) return k .. '!' end, __newindex = log, __len = function() return 7 end }), log";
        let (table, log): (LuaTable, LuaTable) = lua.load(source).eval()?;
        table.set("a", 1)?;
        table.push("last")?;
        assert_eq!((table.get::<String>("a")?, table.raw_get::<Option<i64>>("a")?), ("a!".into(), None));
        assert_eq!((log.get::<i64>("a")?, log.get::<String>(8)?), (1, "last".into()));
        assert_eq!((table.len()?, table.raw_len(), table.is_empty()), (7, 0, true));
        table.set_metatable(None)?;
        assert!(!table.contains_key("a")? && table.metatable().is_none());
        Ok(())
    });
}

#[test]
fn sequences_are_edited_in_place() {
    check(|lua| {
        let table = lua.create_sequence_from([1, 2, 3])?;
        table.raw_insert(1, 0)?;
        table.raw_push(4)?;
        table.raw_remove(3)?;
        assert_eq!(table, [0, 1, 3, 4]);
        assert_eq!((table.pop::<i64>()?, table.raw_pop::<i64>()?), (4, 3));
        assert_eq!(message(table.raw_insert(9, 0)), "runtime error: index out of bounds");
        table.clear()?;
        assert_eq!((table.pop::<Option<i64>>()?, table.sequence_values::<i64>().count()), (None, 0));
        Ok(())
    });
}

#[test]
fn pairs_visits_each_key_while_they_are_cleared() {
    check(|lua| {
        let table: LuaTable = lua.load("{ 1, 2, x = 3, [2.5] = 4, [print] = 5 }").eval()?;
        let mut sum = 0;
        table.for_each(|key: LuaValue, value: i64| {
            sum += value;
            table.set(key, LuaNil)
        })?;
        assert_eq!((sum, table.is_empty()), (15, true));
        Ok(())
    });
}

#[test]
fn a_bad_key_is_an_error() {
    let lua = Lua::new();
    assert_eq!(message(lua.globals().set(LuaNil, 1)), "runtime error: table index is nil");
    assert_eq!(message(lua.globals().raw_set(f64::NAN, 1)), "runtime error: table index is NaN");
}

#[test]
fn compiled_code_sees_a_global_that_rust_has_changed() {
    check(|lua| {
        let sum: LuaFunction =
            lua.load("function() local s = 0 for i = 1, 20000 do s = s + step end return s end").eval()?;
        for step in 1..6 {
            lua.globals().set("step", step)?;
            assert_eq!(sum.call::<i64>(())?, 20000 * step);
        }
        Ok(())
    });
}

#[test]
fn an_object_is_called_and_has_its_methods_called() {
    check(|lua| {
        let object: LuaTable = lua
            .load("setmetatable({ n = 2, times = function(self, m) return self.n * m end }, { __call = rawget })")
            .eval()?;
        assert_eq!((object.call_method::<i64>("times", 4)?, object.call::<i64>("n")?), (8, 2));
        assert_eq!(
            message(object.call_function::<()>("no", ())),
            "runtime error: attempt to call a nil value (field 'no')"
        );
        Ok(())
    });
}
