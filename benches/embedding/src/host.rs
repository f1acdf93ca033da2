// One host program. `main.rs` includes it once for each engine, with `engine` naming the crate.

use crate::{Config, Row, large_source};
use engine::prelude::*;
use std::hint::black_box;

struct Point(f64);

impl LuaUserData for Point {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("x", |_, this| Ok(this.0));
        fields.add_field_method_set("x", |_, this, x| {
            this.0 = x;
            Ok(())
        });
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("scaled", |_, this, factor: f64| Ok(this.0 * factor));
    }
}

/// Runs a statement so many times in a Lua loop.
fn in_lua(lua: &Lua, statement: &str) -> LuaResult<Row> {
    let source = format!("local n, add, point = ... local sum = 0 for i = 1, n do {statement} end return sum");
    let (function, point) = (lua.load(source).into_function()?, lua.create_userdata(Point(1.5))?);
    let add = lua.create_function(|_, (a, b): (i64, i64)| Ok(a.wrapping_add(b)))?;
    Ok(Box::new(move |count| _ = function.call::<f64>((count, &add, &point)).unwrap()))
}

fn in_rust<T>(step: impl Fn(i64) -> LuaResult<T> + 'static) -> Row {
    Box::new(move |count| (0..count).for_each(|index| _ = black_box(step(black_box(index)).unwrap())))
}

pub fn used_state() -> Lua {
    let lua = Lua::new();
    lua.load("total = #tostring(1 + 1)").exec().unwrap();
    lua
}

pub fn rows(lua: &'static Lua) -> LuaResult<Vec<(&'static str, Row)>> {
    let add: LuaFunction = lua.load("function(a, b) return a + b end").eval()?;
    let echo: LuaFunction = lua.load("function(text) return text end").eval()?;
    let record: LuaTable = lua.load("{ width = 1, height = 2, depth = 3 }").eval()?;
    let (written, list, config, source) =
        (record.clone(), lua.create_sequence_from(0..64)?, Config::sample(), large_source());
    Ok(vec![
        ("Lua calls `(i64, i64) -> i64`", in_lua(lua, "sum = add(sum, i)")?),
        ("Userdata method", in_lua(lua, "sum = sum + point:scaled(2.0)")?),
        ("Userdata field get", in_lua(lua, "sum = sum + point.x")?),
        ("Userdata field set", in_lua(lua, "point.x = i")?),
        ("Rust calls Lua", in_rust(move |index| add.call::<i64>((index, 1)))),
        ("Table get by name", in_rust(move |_| record.get::<i64>(black_box("height")))),
        ("Table set by name", in_rust(move |index| written.set(black_box("height"), index))),
        ("Table get by index", in_rust(move |index| list.get::<i64>(index % 64 + 1))),
        ("A string each way", in_rust(move |_| echo.call::<String>(black_box("a line of some text")))),
        ("Serde round trip", in_rust(move |_| lua.from_value::<Config>(lua.to_value(&config)?))),
        ("New state and drop", in_rust(|_| Ok(Lua::new()))),
        ("The same, with one chunk run", in_rust(|_| Ok(used_state()))),
        ("Load 5,000 lines", in_rust(move |_| lua.load(&source).into_function())),
    ])
}
