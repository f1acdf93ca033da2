//! A game loop. Rust owns the world and lends it to the script for each frame, and bodies are userdata.

use trufa::{Trace, prelude::*};

const SCRIPT: &str = r#"
    local balls = {}
    for number = 1, 100 do
      local ball = Body.new(number / 10)
      -- The closure leads back to the ball, and the collector can still free both.
      ball.on_bounce = function() ball.speed = -ball.speed * 0.9 end
      balls[number] = ball
    end

    return function(world, seconds)
      for _, ball in ipairs(balls) do
        ball.speed = ball.speed - world.gravity * seconds
        if ball:advance(seconds) then
          ball.on_bounce()
          world:play "bounce"
        end
      end
    end
"#;

#[derive(Trace)]
struct Body {
    height: f64,
    speed: f64,
    on_bounce: Option<LuaFunction>,
}

impl LuaUserData for Body {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_trace();
        fields.add_field_method_get("speed", |_, body| Ok(body.speed));
        fields.add_field_method_get("on_bounce", |_, body| Ok(body.on_bounce.clone()));
        fields.add_field_method_set("speed", |_, body, speed| {
            body.speed = speed;
            Ok(())
        });
        fields.add_field_method_set("on_bounce", |_, body, function| {
            body.on_bounce = function;
            Ok(())
        });
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("new", |_, height| Ok(Body { height, speed: 0.0, on_bounce: None }));
        methods.add_method_mut("advance", |_, body, seconds: f64| {
            body.height += body.speed * seconds;
            Ok(body.height < 0.0 && body.speed < 0.0)
        });
    }
}

struct World {
    gravity: f64,
    sounds: Vec<String>,
}

impl LuaUserData for World {
    fn add_fields<F: LuaUserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("gravity", |_, world| Ok(world.gravity));
    }

    fn add_methods<M: LuaUserDataMethods<Self>>(methods: &mut M) {
        methods.add_method_mut("play", |_, world, sound| {
            world.sounds.push(sound);
            Ok(())
        });
    }
}

fn main() -> LuaResult<()> {
    let lua = Lua::new();
    lua.globals().set("Body", lua.create_proxy::<Body>()?)?;
    let update: LuaFunction = lua.load(SCRIPT).set_name("=game").eval()?;

    let mut world = World { gravity: 9.81, sounds: Vec::new() };
    for second in 1..=5 {
        for _frame in 0..60 {
            lua.scope(|scope| update.call::<()>((scope.create_userdata_ref_mut(&mut world)?, 1.0 / 60.0)))?;
        }
        println!("second {second}: {} bounces", world.sounds.drain(..).count());
    }
    Ok(())
}
