use crate::{Drops, check, message};
use trufa::{Trace, prelude::*};

#[derive(Clone, Copy, Debug, PartialEq, FromLua)]
struct Point(i64, i64);

impl LuaUserData for Point {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_field("dimensions", 2);
        fields.add_field_method_get("x", |_, this| Ok(this.0));
        fields.add_field_method_set("x", |_, this, x| {
            this.0 = x;
            Ok(())
        });
        fields.add_field_function_get("tag", |_, this| this.user_value::<LuaValue>());
        fields.add_field_function_set("tag", |_, this, tag: LuaValue| this.set_user_value(tag));
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("new", |_, (x, y)| Ok(Point(x, y)));
        methods.add_method("dot", |_, this, other: LuaUserDataRef<Point>| Ok(this.0 * other.0 + this.1 * other.1));
        methods.add_method_mut("during", |_, _, inner: LuaFunction| inner.call::<()>(()));
        methods.add_method_once("into_y", |_, this, ()| Ok(this.1));
        methods.add_meta_function(LuaMetaMethod::Add, |_, (a, b): (Point, Point)| Ok(Point(a.0 + b.0, a.1 + b.1)));
        methods.add_meta_method(LuaMetaMethod::ToString, |_, this, ()| Ok(format!("{this:?}")));
        methods.add_meta_method(LuaMetaMethod::Index, |_, this, key: LuaValue| {
            Ok((key == LuaValue::Integer(2)).then_some(this.1))
        });
    }
}

#[test]
fn fields_methods_and_metamethods_hold_in_a_hot_loop() {
    check(|lua| {
        lua.globals().set("Point", lua.create_proxy::<Point>()?)?;
        let source = "local p, step, sum = Point.new(0, 3), Point.new(1, 0), 0
            for i = 1, 20000 do
                p.x = p.x + 1
                p = p + step
                sum = sum + p:dot(step) + p[i % 2 == 0 and 'x' or 2] - p.dimensions
            end
            p.tag = { p }
            return p, sum, tostring(p), p.tag[1] == p, p.unknown, getmetatable(p)";
        let results: (Point, i64, String, bool, Option<i64>, bool) = lua.load(source).eval()?;
        assert_eq!(
            results,
            (
                Point(40000, 3),
                20000 * 20001 + 2 * 10000 * 10001 + 30000 - 40000,
                "Point(40000, 3)".into(),
                true,
                None,
                false
            )
        );
        Ok(())
    });
}

#[test]
fn misuse_is_an_error_that_names_the_member() {
    check(|lua| {
        lua.globals().set("p", Point(1, 2))?;
        lua.globals().set("other", Drops::default())?;
        for (source, expected) in [
            (
                "p.dot(1)",
                "bad argument `self` to `Point.dot`: error converting Lua integer to userdata (expected a userdata of type 'Point')",
            ),
            ("p.dot(other, p)", "bad argument `self` to `Point.dot`: userdata is not of the expected type"),
            ("p:dot(io.stdout)", "bad argument #2 to `Point.dot`: userdata is not of the expected type"),
            (
                "p.x = 'a'",
                "bad argument #3 to `Point.x`: error converting Lua string to i64 (expected a number or a numeral)",
            ),
            ("p.y = 1", "runtime error: test:1: attempt to set an unknown field 'y'"),
            ("return other.x", "runtime error: test:1: attempt to index a Drops value (global 'other')"),
            ("p:during(function() return p.x end)", "error borrowing userdata: it is borrowed mutably"),
            ("p:into_y() return p.x", "userdata has been destructed"),
        ] {
            assert_eq!(message(lua.load(source).set_name("=test").exec()), expected);
        }
        Ok(())
    });
}

#[test]
fn borrows_follow_rusts_rules() {
    let lua = Lua::new();
    let userdata = lua.create_userdata(Point(1, 2)).unwrap();
    let shared = (userdata.borrow::<Point>().unwrap(), userdata.borrow::<Point>().unwrap());
    assert!(matches!(userdata.borrow_mut::<Point>(), Err(LuaError::UserDataBorrowMutError)));
    assert!(userdata.take::<Point>().is_err() && userdata.destroy().is_err());
    assert!(matches!(userdata.borrow::<Drops>(), Err(LuaError::UserDataTypeMismatch)));
    drop(shared);
    userdata.borrow_mut::<Point>().unwrap().0 = 5;
    assert_eq!((userdata.get::<i64>("x").unwrap(), userdata.is::<Point>()), (5, true));
    assert_eq!(userdata.type_name().unwrap(), "Point");
    assert!(userdata.metatable().unwrap().contains(LuaMetaMethod::Add).unwrap());
    assert!(matches!(userdata.metatable().unwrap().set("__gc", 1), Err(LuaError::MetaMethodRestricted(_))));
    let outliving = userdata.borrow::<Point>().unwrap();
    drop(lua);
    assert_eq!(*outliving, Point(5, 2));
}

#[test]
fn any_type_can_be_registered() {
    check(|lua| {
        lua.register_userdata_type::<Vec<String>>(|registry| {
            registry.add_meta_method("__len", |_, this, ()| Ok(this.len()))
        })?;
        let list = lua.create_any_userdata(vec![String::new(); 3])?;
        assert_eq!(lua.load("return #...").call::<i64>(&list)?, 3);
        assert_eq!(list.type_name()?, "Vec<String>");
        Ok(())
    });
}

#[derive(Trace)]
enum Link {
    Nothing,
    To { targets: Vec<LuaValue> },
}

#[derive(Trace)]
struct Node(
    Link,
    #[trace(skip)]
    #[expect(dead_code, reason = "it is only dropped")]
    Drops,
);

impl LuaUserData for Node {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_trace();
        fields.add_field_method_get("target", |_, this| {
            Ok(if let Link::To { targets } = &this.0 { targets[0].clone() } else { LuaNil })
        });
        fields.add_field_method_set("target", |_, this, target| {
            this.0 = Link::To { targets: vec![target] };
            Ok(())
        });
    }
}

#[test]
fn a_cycle_through_a_traced_userdata_is_collected_and_no_sooner() {
    check(|lua| {
        let drops = Drops::default();
        let source = "local a, b = ... a.target = { b, 'kept' .. 1 } b.target = function() return a end root = b";
        lua.load(source).call::<()>((Node(Link::Nothing, drops.clone()), Node(Link::Nothing, drops.clone())))?;
        lua.gc_collect()?;
        assert_eq!((drops.count(), lua.load("root.target().target[2]").eval::<String>()?), (0, "kept1".into()));
        let borrowed: LuaUserDataRef<Node> = lua.globals().get("root")?;
        lua.globals().set("root", LuaNil)?;
        lua.gc_collect()?;
        assert_eq!(drops.count(), 0);
        drop(borrowed);
        lua.gc_collect()?;
        assert_eq!(drops.count(), 2);
        Ok(())
    });
}

#[test]
fn a_handle_that_was_collected_with_its_userdata_is_an_error() {
    #[derive(Trace)]
    struct Last(LuaTable, #[trace(skip)] std::sync::mpsc::SyncSender<LuaResult<i64>>);
    impl Drop for Last {
        fn drop(&mut self) {
            self.1.send(self.0.len()).unwrap();
        }
    }
    let (lua, (sender, receiver)) = (Lua::new(), std::sync::mpsc::sync_channel(1));
    lua.register_userdata_type::<Last>(|registry| registry.add_trace()).unwrap();
    lua.create_any_userdata(Last(lua.create_table().unwrap(), sender)).unwrap();
    lua.gc_collect().unwrap();
    assert!(matches!(receiver.try_recv().unwrap(), Err(LuaError::ValueCollected)));
}

#[test]
fn a_scope_lends_and_takes_back() {
    struct Tally<'a>(&'a mut Vec<i64>);
    impl LuaUserData for Tally<'_> {
        fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
            methods.add_method_mut("add", |_, this, n| {
                this.0.push(n);
                Ok(())
            });
        }
    }
    check(|lua| {
        let (mut point, fixed, mut seen, calls) = (Point(1, 2), Point(7, 7), Vec::new(), std::cell::Cell::new(0));
        lua.scope(|scope| {
            let lent = scope.create_userdata_ref_mut(&mut point)?;
            assert!(lent.borrow::<Point>().is_err() && lent.borrow_scoped(|point: &Point| point.0)? == 1);
            lua.globals().set("p", lent)?;
            lua.globals().set("q", scope.create_userdata_ref(&fixed)?)?;
            lua.globals().set("tally", scope.create_userdata(Tally(&mut seen))?)?;
            lua.globals().set("count", scope.create_function(|_, ()| Ok(calls.replace(calls.get() + 1)))?)?;
            lua.load("for i = 1, 3 do p.x = p.x + q.x tally:add(count()) end assert(not pcall(function() q.x = 1 end))")
                .exec()
        })?;
        assert_eq!((point, seen), (Point(22, 2), vec![0, 1, 2]));
        for source in ["return p.x", "return q.x", "tally:add(1)"] {
            assert_eq!(message(lua.load(source).exec()), "userdata has been destructed");
        }
        assert_eq!(message(lua.load("count()").exec()), "the function's scope has ended");
        Ok(())
    });
}

#[test]
fn a_constant_field_may_be_of_its_own_type() {
    struct Length(i64);
    impl LuaUserData for Length {
        fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
            fields.add_field("UNIT", Length(1));
            fields.add_field_method_get("value", |_, this| Ok(this.0));
        }
    }
    check(|lua| {
        assert_eq!(lua.load("local it = ... return it.value + it.UNIT.UNIT.value").call::<i64>(Length(4))?, 5);
        Ok(())
    });
}

#[test]
fn a_registration_that_fails_leaves_the_one_before() {
    let lua = Lua::new();
    lua.register_userdata_type::<u8>(|registry| registry.add_field("bits", 8)).unwrap();
    assert!(lua.register_userdata_type::<u8>(|registry| registry.add_meta_field("__gc", 1)).is_err());
    assert_eq!(lua.create_any_userdata(0_u8).unwrap().get::<i64>("bits").unwrap(), 8);
}

#[test]
fn the_members_of_a_type_are_no_user_values() {
    check(|lua| {
        let source = "return select(2, debug.getupvalue(debug.getmetatable(...).__index, 1))";
        let getters: LuaAnyUserData = lua.load(source).call(Point(1, 2))?;
        assert!(matches!(getters.set_named_user_value("x", 1), Err(LuaError::UserDataTypeMismatch)));
        Ok(())
    });
}
