//! `collectgarbage`. There is one collector, so the mode and the step multiplier are only remembered.

use crate::{heap::Collection, library::prelude::*, nodes::native};

/// The function's upvalue.
const STEP_MULTIPLIER: usize = 0;

const DEFAULT_STEP_MULTIPLIER: i64 = 100;
const KILOBYTE: usize = 1024;

#[derive(Clone, Copy)]
enum Action {
    Collect,
    Count,
    Step,
    Run(bool),
    IsRunning,
    SetPause,
    SetStepMultiplier,
    Generational,
    Incremental,
}

/// Each with the number of integers that it takes.
const ACTIONS: [(&str, (Action, usize)); 10] = [
    ("collect", (Action::Collect, 0)),
    ("count", (Action::Count, 0)),
    ("step", (Action::Step, 1)),
    ("stop", (Action::Run(false), 0)),
    ("restart", (Action::Run(true), 0)),
    ("isrunning", (Action::IsRunning, 0)),
    ("setpause", (Action::SetPause, 1)),
    ("setstepmul", (Action::SetStepMultiplier, 1)),
    ("generational", (Action::Generational, 2)),
    ("incremental", (Action::Incremental, 3)),
];

pub fn open(globals: Module) {
    globals.set("collectgarbage", native(globals.vm, collect_garbage, &[DEFAULT_STEP_MULTIPLIER.into()]));
}

fn collect_garbage(call: Call) -> Outcome<Results> {
    let (heap, (action, count)) = (call.vm.heap, call.choice(1, Some("collect"), &ACTIONS)?);
    let mut integers = [0; 3];
    for (index, integer) in integers[..count].iter_mut().enumerate() {
        *integer = call.integer_or(index + 2, 0)?;
    }
    if call.vm.is_finalizing() {
        return Ok(Results::one(Value::NIL));
    }
    let [first, second, _] = integers;
    Ok(Results::one(match action {
        Action::Collect => {
            call.at().collect_on_demand();
            call.vm.check_limits()?;
            Value::integer(0)
        }
        Action::Count => {
            heap.is_unobserved.invalidate();
            Value::float(heap.used_bytes() as f64 / KILOBYTE as f64)
        }
        Action::Step => Value::boolean(step(call, first)?),
        Action::Run(is_running) => {
            heap.pacing.is_stopped.set(!is_running);
            Value::integer(0)
        }
        Action::IsRunning => Value::boolean(!heap.pacing.is_stopped.get()),
        Action::SetPause => replace_pause(call, first),
        Action::SetStepMultiplier => replace_step_multiplier(call, first),
        Action::Generational => replace_mode(call, true),
        Action::Incremental => {
            if first != 0 {
                replace_pause(call, first);
            }
            if second != 0 {
                replace_step_multiplier(call, second);
            }
            replace_mode(call, false)
        }
    }))
}

/// Says whether a cycle has ended. A step of no size is one of a kilobyte, so that enough of them end one.
fn step(call: Call, kilobytes: i64) -> Outcome<bool> {
    let collection = call.vm.heap.plan_step(call.vm, (kilobytes.max(1) as usize).saturating_mul(KILOBYTE));
    call.at().collect(collection);
    call.vm.check_limits()?;
    Ok(collection == Collection::Full || !call.vm.library.is_incremental.get())
}

fn replace_pause(call: Call, percentage: i64) -> Value {
    Value::integer(call.vm.heap.pacing.pause.replace(as_stored(percentage) as usize) as i64)
}

fn replace_step_multiplier(call: Call, percentage: i64) -> Value {
    let before = call.upvalue(STEP_MULTIPLIER);
    call.set_upvalue(STEP_MULTIPLIER, as_stored(percentage).into());
    before
}

fn replace_mode(call: Call, is_generational: bool) -> Value {
    let before = if call.vm.library.is_incremental.replace(!is_generational) { "incremental" } else { "generational" };
    call.vm.string(before).into()
}

/// The reference keeps a quarter of a percentage in a byte.
fn as_stored(percentage: i64) -> i64 {
    i64::from((percentage / 4) as u8) * 4
}
