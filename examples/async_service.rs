//! A service whose requests are Tokio tasks on many threads. All are handled by one state, and wait without blocking it.

use std::{collections::HashMap, sync::Arc, time::Duration};
use trufa::prelude::*;

const HANDLER: &str = r#"
    return function(item, count)
      local price = store:price(item) or error("no such item: " .. item, 0)
      return ("%d x %s = %.2f"):format(count, item, count * price)
    end
"#;

/// Stands for a database that takes time to answer.
struct Store(Arc<HashMap<&'static str, f64>>);

impl LuaUserData for Store {
    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_async_method("price", |_, store, item: String| async move {
            tokio::time::sleep(Duration::from_millis(20)).await;
            Ok(store.0.get(&*item).copied())
        });
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let lua = Lua::new();
    lua.globals().set("store", Store(Arc::new([("tea", 2.5), ("cake", 4.0)].into())))?;
    let handler: LuaFunction = lua.load(HANDLER).set_name("=handler").eval()?;

    let requests =
        [("tea", 2), ("cake", 1), ("soup", 3)].map(|request| tokio::spawn(handler.call_async::<String>(request)));
    for request in requests {
        match request.await? {
            Ok(reply) => println!("200 {reply}"),
            Err(error) => println!("500 {}", error.to_string().lines().next().unwrap_or_default()),
        }
    }
    Ok(())
}
