use crate::{check, message};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use trufa::prelude::*;

#[derive(Debug, Deserialize, PartialEq, Serialize)]
enum Shape {
    Empty,
    Circle(f64),
    Line(i8, i8),
    Box { wide: bool },
}

#[derive(Debug, Deserialize, PartialEq, Serialize)]
struct Drawing {
    name: Option<String>,
    shapes: Vec<Option<Shape>>,
    layers: BTreeMap<u16, (char, ())>,
    empty: Vec<u8>,
}

fn drawing() -> Drawing {
    let shapes = vec![
        Some(Shape::Empty),
        None,
        Some(Shape::Circle(2.0)),
        Some(Shape::Line(-1, 1)),
        Some(Shape::Box { wide: true }),
    ];
    Drawing { name: None, shapes, layers: [(1, ('a', ())), (9, ('b', ()))].into(), empty: Vec::new() }
}

#[test]
fn every_kind_of_type_comes_back_as_it_went() {
    check(|lua| {
        let value = lua.to_value(&drawing())?;
        assert!(
            lua.load("local d = ... return #d.shapes == 5 and d.shapes[1] == 'Empty' and d.shapes[5].Box.wide")
                .call::<bool>(&value)?
        );
        assert_eq!(serde_json::to_value(&value).unwrap(), serde_json::to_value(drawing()).unwrap());
        assert_eq!(lua.from_value::<Drawing>(value)?, drawing());
        assert_eq!(lua.from_value::<Drawing>(lua.pack(lua.create_ser_any_userdata(drawing())?)?)?, drawing());
        Ok(())
    });
}

#[test]
fn an_error_names_the_path_to_the_field() {
    let lua = Lua::new();
    let read = |source: &str| message(lua.from_value::<Drawing>(lua.load(source).eval().unwrap()));
    assert_eq!(
        read("{ shapes = { 'Empty', { Box = { wide = 1 } } } }"),
        "deserialize error: at `shapes[2].Box.wide`: invalid type: integer `1`, expected a boolean"
    );
    assert_eq!(read("{ shapes = { { Box = {} } } }"), "deserialize error: at `shapes[1].Box`: missing field `wide`");
    assert_eq!(read("{ name = print }"), "deserialize error: at `name`: a function has no form in serde's data model");
    assert_eq!(read("{ empty = { a = 1 } }"), "deserialize error: at `empty`: invalid type: map, expected a sequence");
    assert!(read("{ layers = { { 'a', nil, 3 } } }").starts_with("deserialize error: at `layers[1]`: invalid length"));
    assert_eq!(lua.from_value::<Vec<u8>>(lua.load("{ 6 / 2 }").eval().unwrap()).unwrap(), [3]);
}

#[test]
fn cycles_depth_and_functions_are_refused_or_left_out() {
    let lua = Lua::new();
    let value: LuaValue =
        lua.load("local t = { b = print, c = { 1, n = 1 }, a = {} } t.me = t return t").eval().unwrap();
    let lenient = LuaDeserializeOptions::new().deny_unsupported_types(false);
    assert_eq!(
        message(lua.from_value_with::<serde_json::Value>(value.clone(), lenient)),
        "deserialize error: at `me`: a table is inside itself"
    );
    let read = lua.from_value_with::<serde_json::Value>(
        value.clone(),
        lenient.deny_recursive_tables(false).detect_mixed_tables(false),
    );
    assert_eq!(read.unwrap(), json!({ "a": {}, "c": [1] }));
    let written = value
        .to_serializable()
        .deny_unsupported_types(false)
        .deny_recursive_tables(false)
        .sort_keys(true)
        .encode_empty_tables_as_array(true);
    assert_eq!(serde_json::to_string(&written).unwrap(), r#"{"a":[],"c":{"1":1,"n":1}}"#);
    let deep: LuaValue = lua.load("local t for i = 1, 1e5 do t = { t } end return t").eval().unwrap();
    assert!(
        serde_json::to_string(&deep).is_err()
            && message(lua.from_value::<serde_json::Value>(deep)).ends_with("nested too deeply")
    );
}

#[test]
fn nothing_can_be_nil_in_place_of_null() {
    let lua = Lua::new();
    let options = LuaSerializeOptions::new().serialize_none_to_null(false).set_array_metatable(false);
    let table: LuaTable = lua.unpack(lua.to_value_with(&drawing(), options).unwrap()).unwrap();
    assert!(!table.contains_key("name").unwrap() && table.get::<LuaTable>("empty").unwrap().metatable().is_none());
    assert_eq!(lua.to_value(&None::<u8>).unwrap(), lua.null());
}

#[test]
fn a_cycle_through_a_userdata_is_refused() {
    let lua = Lua::new();
    let table = lua.create_table().unwrap();
    let userdata = lua.create_ser_any_userdata(table.clone()).unwrap();
    table.set("me", &userdata).unwrap();
    assert!(serde_json::to_string(&userdata).unwrap_err().to_string().ends_with("nested too deeply"));
    assert!(message(lua.from_value::<serde_json::Value>(lua.pack(&table).unwrap())).ends_with("nested too deeply"));
    table.set("me", 1).unwrap();
    assert_eq!(serde_json::to_string(&userdata).unwrap(), r#"{"me":1}"#);
}

#[test]
fn a_whole_float_is_its_own_integer_or_an_error() {
    let lua = Lua::new();
    assert!(message(lua.from_value::<i64>(LuaValue::Number(-1e19))).ends_with("expected i64"));
    assert_eq!(lua.from_value::<i64>(LuaValue::Number(i64::MIN as f64)).unwrap(), i64::MIN);
    assert_eq!(lua.from_value::<u64>(LuaValue::Number(1e19)).unwrap(), 10_u64.pow(19));
}
