use crate::{check, message};
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ffi::CString,
    num::NonZero,
    path::PathBuf,
};
use trufa::{BString, prelude::*};

#[track_caller]
fn round_trips<T: IntoLua + FromLua + Clone + PartialEq + std::fmt::Debug>(lua: &Lua, value: T) {
    assert_eq!(lua.load("return ...").call::<T>(value.clone()).unwrap(), value);
    assert_eq!(lua.unpack::<T>(lua.pack(value.clone()).unwrap()).unwrap(), value);
}

#[test]
fn the_standard_types_come_back_as_they_went() {
    check(|lua| {
        round_trips(lua, [i64::MIN, -1, i64::MAX]);
        round_trips(lua, [255_u8, 0]);
        round_trips(lua, 1_u64 << 63);
        round_trips(lua, vec![0.5, f64::INFINITY]);
        round_trips(lua, NonZero::new(3_u16));
        round_trips(lua, None::<bool>);
        round_trips(lua, 'é');
        round_trips(lua, "a\0b".repeat(50));
        round_trips(lua, BString::from(b"\xff\x00".to_vec()));
        round_trips(lua, CString::from(c"text"));
        round_trips(lua, PathBuf::from("/a/b"));
        round_trips(lua, HashMap::from([("a".to_string(), vec![1, 2]), ("b".into(), vec![])]));
        round_trips(lua, BTreeMap::from([(-1, true), (7, false)]));
        round_trips(lua, BTreeSet::from([1, 2, 9]));
        round_trips(lua, LuaEither::<i64, String>::Right("x".into()));
        Ok(())
    });
}

#[test]
fn numbers_and_numerals_convert_only_where_nothing_is_lost() {
    let lua = Lua::new();
    assert_eq!(
        lua.load("3.0, '0x10', ' 2.5 ', 12, 1.0").eval::<(u8, i32, f32, String, String)>().unwrap(),
        (3, 16, 2.5, "12".into(), "1.0".into())
    );
    assert_eq!(
        message(lua.load("1.5").eval::<i64>()),
        "error converting Lua number to i64 (it has no integer representation)"
    );
    assert_eq!(
        message(lua.load("0/0").eval::<i64>()),
        "error converting Lua number to i64 (it has no integer representation)"
    );
    assert_eq!(message(lua.load("256").eval::<u8>()), "error converting Lua integer to u8 (out of range)");
    assert_eq!(message(lua.load("2^63").eval::<i64>()), "error converting Lua number to i64 (out of range)");
    assert_eq!(
        message(lua.load("nil").eval::<f64>()),
        "error converting Lua nil to f64 (expected a number or a numeral)"
    );
    assert!(message(lua.load("'\\xff'").eval::<String>()).contains("invalid utf-8"));
    assert_eq!(lua.coerce_integer(lua.pack("8").unwrap()).unwrap(), Some(8));
    assert_eq!(lua.coerce_number(LuaValue::Boolean(true)).unwrap(), None);
    assert_eq!(lua.coerce_string(LuaValue::Number(1e100)).unwrap().unwrap(), "1e+100");
}

#[test]
fn an_error_names_the_path_to_the_value() {
    let lua = Lua::new();
    lua.load("servers = { web = { { 1, 2 }, { 3, 'x' } }, }").exec().unwrap();
    assert_eq!(
        message(lua.globals().get::<HashMap<String, Vec<Vec<u16>>>>("servers")),
        "error converting Lua string to u16 (at `servers.web[2][2]`: expected a number or a numeral)"
    );
    assert!(message(lua.globals().get::<i64>("two words")).contains("at `[\"two words\"]`"));
}

#[test]
fn lists_are_cut_or_filled_with_nil() {
    check(|lua| {
        let (first, rest): (i64, LuaVariadic<String>) = lua.load("1, 'a', 'b'").eval()?;
        assert_eq!((first, rest.to_vec()), (1, vec!["a".into(), "b".into()]));
        assert_eq!(lua.load("1").eval::<(i64, Option<i64>, bool)>()?, (1, None, false));
        assert_eq!(
            lua.load("return select('#', ...)").call::<usize>((1, LuaNil, LuaVariadic::from_iter(0..500)))?,
            502
        );
        assert_eq!(lua.load("nil, nil").eval::<LuaMultiValue>()?.len(), 2);
        let failure = lua.pack_multi(Err::<i64, _>("no"))?;
        assert_eq!(lua.unpack_multi::<(Option<i64>, String)>(failure)?, (None, "no".into()));
        Ok(())
    });
}

/// Collects in the middle of each conversion.
struct Collecting(String);

impl IntoLua for Collecting {
    fn into_lua(self, lua: &Lua) -> LuaResult<LuaValue> {
        lua.gc_collect()?;
        lua.pack(self.0)
    }
}

impl FromLua for Collecting {
    fn from_lua(value: LuaValue, lua: &Lua) -> LuaResult<Self> {
        lua.gc_collect()?;
        lua.unpack(value).map(Collecting)
    }
}

#[test]
fn values_survive_a_collection_in_a_neighbours_conversion() {
    check(|lua| {
        let text = |letter: &str| Collecting(letter.repeat(60));
        let swap = lua.create_function(|_, (a, b): (Collecting, Collecting)| Ok((b, a)))?;
        let (a, b): (Collecting, Collecting) = swap.call((text("a"), text("b")))?;
        assert_eq!((a.0, b.0), (text("b").0, text("a").0));
        let table = lua.create_table()?;
        table.set(text("k"), text("v"))?;
        let (key, value) = table.pairs::<Collecting, Collecting>().next().unwrap()?;
        assert_eq!((key.0, value.0), (text("k").0, text("v").0));
        Ok(())
    });
}

#[test]
fn values_compare_and_print_as_in_lua() {
    let lua = Lua::new();
    let value = |source: &str| lua.load(source).eval::<LuaValue>().unwrap();
    assert_eq!(value("1"), value("1.0"));
    assert_eq!(value("('x'):rep(99)"), value("('x'):rep(99)"));
    assert_ne!(value("{}"), value("{}"));
    assert!(value("setmetatable({}, { __eq = function() return 1 end })").equals(&value("{}")).unwrap());
    assert_eq!(
        ["nil", "2^53", "1 < 2"].map(|source| value(source).to_string().unwrap()),
        ["nil", "9.007199254741e+15", "true"]
    );
    let shown = format!("{:#?}", value("local t = { 'a', x = {} } t.x.up = t return t"));
    assert!(shown.starts_with("{\n  [1] = \"a\",\n  x = {\n    up = table: 0x"), "{shown}");
}
