//! What is compiled when, and what becomes of code.

use crate::support::{execute, run};

const TRACE: &str = "--trace=compilation,policy,deopt";

/// A function on line 1 that is called so many times, from a loop on line 2.
fn calls(count: u32) -> String {
    format!("local function f(n) return n + 1 end\nfor i = 1, {count} do result = f(i) end print(result)")
}

#[test]
fn each_mode_does_its_work() {
    let source = "local function f(n) if n % 2 == 0 then return {n} end return {n, n} end
        for i = 1, 200 do result = f(i) end
        print(#result)";
    let count = |options, name| run(options, source).statistic(name);
    assert_eq!(count("--jit=off --tune=threshold=100", "compilations"), 0);
    assert!(count("--jit=on --tune=threshold=100", "compilations") > 0);
    assert_eq!(count("--jit=on", "compilations"), 0);
    assert!(count("--jit=eager", "compilations") > 0);
    for (stress, name) in
        [("--jit=eager --stress=deopt", "deoptimizations"), ("--jit=eager --stress=gc", "collections")]
    {
        assert!(count(stress, name) > count("--jit=eager", name) + 10, "{stress}");
    }
}

#[test]
fn a_first_deep_recursion_is_not_compiled_on_its_way_down() {
    let source = "local function f(n) if n == 0 then return 0 end return 1 + f(n - 1) end print(f(9000), f(9000))";
    let report = run("--jit=on", source);
    assert_eq!((report.statistic("compilations") > 0, report.statistic("deoptimizations")), (true, 0));
}

#[test]
fn a_function_is_compiled_once_it_reaches_the_threshold() {
    run(TRACE, &calls(200)).never_says("compiled");
    run(TRACE, &calls(300)).says(&["full function stdin:1 is due: its heat", "compiled full function stdin:1:"]);
}

#[test]
fn a_hot_loop_is_replaced_on_the_stack_and_its_function_compiles_at_the_next_call() {
    let source = "local function f(n)
            local sum = 0
            for i = 1, n do sum = sum + i end
            return sum
        end";
    run(TRACE, &format!("{source} print(f(5000))"))
        .says(&["compiled full loop stdin:3:"])
        .never_says("function stdin:1");
    run(TRACE, &format!("{source} print(f(5000), f(1))"))
        .says(&["compiled full loop stdin:3:", "compiled full function stdin:1:"]);
}

#[test]
fn a_function_stays_due_when_the_code_of_its_loop_deoptimizes() {
    let source = "local function f(n)
            local sum = 0
            for i = 1, n do sum = sum + (i == 4990 and 0.5 or 1) end
            return sum
        end
        print(f(5000), f(1))";
    run(TRACE, source).says(&["left full loop stdin:3 at stdin:3: a guard failed", "compiled full function stdin:1:"]);
}

#[test]
fn the_policy_chooses_between_a_hot_function_and_its_caller() {
    let source = "local function leaf(n) return n + 1 end
        local function caller(n) return leaf(n) + leaf(n) end
        for i = 1, 150 do result = caller(i) end
        print(result)";
    let run = |policy| run(&format!("{TRACE} --tune=maturity=0.2 --policy={policy}"), source);
    run("simple").says(&["compiled full function stdin:1:"]).never_says("stdin:2");
    run("stack-walking")
        .says(&["stdin:2 goes first: it would inline stdin:1", "compiled full function stdin:2:"])
        .never_says("stdin:0");
}

#[test]
fn quick_code_goes_on_counting_until_full_code_replaces_it() {
    let options = format!("{TRACE} --tune=tiers=true --compile-only=stdin:1");
    run(&options, &calls(2000)).says(&["compiled quick function stdin:1:"]).never_says("full function");
    let report = run(&options, &calls(3000));
    report.says(&["compiled quick function stdin:1:", "compiled full function stdin:1:"]);
    assert_eq!(["compilations", "full compilations", "deoptimizations"].map(|name| report.statistic(name)), [2, 1, 0]);
}

#[test]
fn a_long_loop_moves_from_quick_code_to_full_code() {
    let source = "local sum = 0\nfor i = 1, 50000 do sum = sum + i end print(sum)";
    run(&format!("{TRACE} --tune=tiers=true"), source)
        .says(&["compiled quick loop stdin:2:", "compiled full loop stdin:2:"]);
}

#[test]
fn one_tier_compiles_in_full_at_the_first_threshold() {
    run(&format!("{TRACE} --tune=tiers=false"), &calls(300)).says(&["compiled full function"]).never_says("quick");
}

#[test]
fn a_deoptimization_resets_the_heat_of_a_function() {
    for (more, compilations) in [(200, 1), (300, 2)] {
        let report = run("--compile-only=stdin:1", &format!("{} for _ = 1, {more} do f(0.5) end", calls(300)));
        assert_eq!([report.statistic("deoptimizations"), report.statistic("compilations")], [1, compilations]);
    }
}

/// The callee has had 200 calls when it is inlined, and is compiled at 250.
#[test]
fn a_deoptimization_resets_the_heat_of_what_was_inlined() {
    let source = |argument| {
        format!(
            "local function callee(n) return n + 1 end
            local function caller(n) if n then return (callee(n)) end end
            for _ = 1, 50 do caller() end
            for i = 1, 210 do caller(i) end
            print(caller({argument}))
            for i = 1, 100 do callee(i) end"
        )
    };
    run(TRACE, &source("1")).says(&["compiled full function stdin:2:", "compiled full function stdin:1:"]);
    run(TRACE, &source("0.5")).says(&["left full function stdin:2 at stdin:1"]).never_says("function stdin:1");
}

#[test]
fn a_function_that_keeps_failing_is_given_up_on_with_the_place_named() {
    let source = "local function f(n)
            if n == 1 then return 10 end
            if n == 2 then return 20 end
            if n == 3 then return 30 end
        end
        for n = 0, 3 do for _ = 1, 1000 do result = f(n) end end
        print(result)";
    let run = |most| run(&format!("{TRACE} --compile-only=stdin:1 --tune=most_failures={most}"), source);
    let report = run(2);
    report.says(&["gave up on full function stdin:1: it keeps failing, last at stdin:3"]);
    assert_eq!(report.statistic("compilations"), 2);
    assert_eq!(run(10).never_says("gave up").statistic("compilations"), 4);
}

#[test]
fn a_huge_function_is_compiled_by_its_loops_alone() {
    let source = format!(
        "local function f(n)
            local sum = 0 {}
            for i = 1, n do sum = sum + i end
            return sum
        end
        print(f(5000), f(5000), f(5000))",
        "sum = sum + n ".repeat(100)
    );
    let run = |largest| run(&format!("{TRACE} --tune=largest_compiled_tree={largest}"), &source);
    run(100).says(&["compiled full loop stdin:3:"]).never_says("function stdin:1");
    run(8000).says(&["compiled full function stdin:1:"]);
}

/// Forty functions get hot, one after another, and all stay alive.
const MANY_FUNCTIONS: &str = "local functions = {}
    for k = 1, 40 do
        local f = load('local n = ... return n * ' .. k, '=f' .. k)
        for i = 1, 300 do f(i) end
        functions[k] = f
    end
    print(functions[1](2), functions[40](2))";

#[test]
fn a_full_code_cache_evicts_the_oldest_code_and_the_program_runs_on() {
    let roomy = run("--compile-only=:0", MANY_FUNCTIONS);
    assert_eq!(roomy.statistic("evictions"), 0);
    let limit = roomy.statistic("code bytes") / 4;
    let report = run(&format!("{TRACE} --compile-only=:0 --tune=code_cache={limit}"), MANY_FUNCTIONS);
    report.says(&["evicted full function f1:0: the code cache is full", "compiled full function f40:0"]);
    assert!(report.never_says("evicted full function f40:0").statistic("evictions") >= 30);
}

#[test]
fn evicted_code_is_freed() {
    let source = format!("{MANY_FUNCTIONS} collectgarbage()");
    let limit = run("--compile-only=:0", &source).statistic("code bytes") / 4;
    let held = run(&format!("--compile-only=:0 --tune=code_cache={limit}"), &source).statistic("held code bytes");
    assert!(held > 0 && held <= limit, "{held} of {limit}");
}

#[test]
fn invalidated_code_and_the_code_of_dead_functions_are_freed() {
    let held = |ending| {
        let source = format!(
            "functions = {{(load('local n = ... return n + 1', '=f'))}}
            coroutine.wrap(load 'for i = 1, 300 do functions[1](i) end')()
            {ending} collectgarbage() collectgarbage() print 'done'"
        );
        run("--compile-only=f:0", &source).statistic("held code bytes")
    };
    assert!(held("") > 0);
    assert_eq!([held("functions[1](0.5)"), held("functions = nil")], [0, 0]);
}

/// The statements of a block are an exploded loop.
fn long_block() -> String {
    format!(
        "local function f(n) {} return n end\nfor i = 1, 300 do result = f(i) end print(result)",
        "n = n + 1 ".repeat(50)
    )
}

#[test]
fn too_many_exploded_iterations_are_a_bailout_that_names_the_function() {
    assert_eq!(run("", &long_block()).statistic("bailouts"), 0);
    let report = run("--trace=warnings --tune=most_iterations=20", &long_block());
    report.says(&[
        "warning in full function stdin:1 at stdin:1: decoding stops here",
        "bailed out of full function stdin:1: too many iterations of the exploded loop in Block::",
    ]);
    assert_eq!([report.statistic("bailouts"), report.statistic("compilations")], [1, 0]);
}

#[test]
fn an_option_makes_too_many_exploded_iterations_fatal() {
    let output = execute("--tune=most_iterations=20,explosion_is_fatal=true", &long_block());
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && log.contains("stdin:1: too many iterations of the exploded loop"), "{log}");
}

/// With no time for a slice, the decoder stops at each statement. It goes on after every 32 calls at most.
const SLICED: &str = "--tune=background=true,slice=0 --trace=assumptions,compilation --compile-only=long:0";
const LONG: &str = "local long = 'local n = ... ' .. ('n = n + step '):rep(500) .. 'return n'";

#[test]
fn an_assumption_that_fails_between_two_slices_ends_the_decoding() {
    let source = format!(
        "{LONG} local f, sum = load(long, '=long'), 0
        step = 1
        for i = 1, 2000 do
            sum = f(sum)
            if i % 400 == 0 then step = step + 0.5 end
        end
        print(sum)"
    );
    let report = run(SLICED, &source);
    report.never_says("compiled").never_says("bailed out");
    assert!(report.statistic("decoding pauses") > 1);
}

#[test]
fn a_unit_may_be_freed_between_two_slices() {
    let source = format!(
        "{LONG} step = 1
        for _ = 1, 20 do
            local f = load(long, '=long')
            for _ = 1, 600 do result = f(0) end
            f = nil
            collectgarbage()
        end
        print(result)"
    );
    let report = run(&format!("{SLICED} --stress=gc"), &source);
    assert!(report.statistic("decoding pauses") > 1);
    assert_eq!(report.statistic("compilations"), 0);
}

#[test]
fn a_loop_that_makes_calls_gets_full_code_sooner() {
    let source = "local function f(n) return n + 1 end
        for i = 1, 12000 do result = f(f(f(i))) end print(result)";
    let run = |heat| run(&format!("{TRACE} --tune=tiers=true,heat_per_call={heat}"), source);
    run(0).says(&["compiled quick loop stdin:2"]).never_says("full loop");
    run(2).says(&["compiled quick loop stdin:2", "compiled full loop stdin:2"]);
}
