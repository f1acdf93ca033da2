//! The REPL on a host's own state. The host is this test program, which starts itself again on a terminal.

use crate::{
    repl::{CTRL_C, CTRL_D, completes},
    terminal::{Terminal, command},
};
use tempfile::tempdir;
use trufa::{Lua, UserData, UserDataFields, UserDataMethods};

const HOST_VARIABLE: &str = "IS_HOST";

struct Ship(i64);

impl UserData for Ship {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("fuel", |_, this| Ok(this.0));
        fields.add_field_method_get("fragile", |_, _| -> trufa::Result<bool> { panic!("the host has panicked") });
        fields.add_field_method_set("throttle", |_, _, _: i64| Ok(()));
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("fire", |_, this, cost: i64| {
            this.0 -= cost;
            Ok(())
        });
    }
}

fn host() {
    let lua = Lua::new();
    lua.globals().set("ship", Ship(10)).unwrap();
    let has_panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| lua.repl().unwrap())).is_err();
    println!("panicked: {has_panicked}, fuel: {}", lua.load("ship.fuel").eval::<i64>().unwrap());
}

#[test]
fn a_host_attaches_the_repl_with_one_call() {
    if std::env::var_os(HOST_VARIABLE).is_some() {
        return host();
    }
    for (ending, farewell) in [(CTRL_D, "panicked: false, fuel: 7"), ("ship.fragile\r", "panicked: true, fuel: 7")] {
        let (home, program) = (tempdir().unwrap(), std::env::current_exe().unwrap());
        let host = command(program, home.path()).env(HOST_VARIABLE, "1").args(["host::", "--nocapture"]);
        let repl = &mut Terminal::repl(host);
        for (typed, added) in [("ship.fu", "el"), ("ship.thr", "ottle"), ("ship:f", "ire"), ("ship.fragile.x", "")] {
            completes(repl, typed, added);
        }
        assert_eq!(repl.enter("ship:fire(3)"), "");
        assert!(repl.enter("ship:fire {}").contains("bad argument"));
        repl.send("print(ship.fuel * 111) while true do end\r");
        repl.wait_for("777");
        assert!(repl.press(CTRL_C, 1).contains("interrupted!"));
        repl.send(ending);
        let (status, screen) = repl.finish();
        assert!(status.success() && screen.contains(farewell), "{screen}");
    }
}
