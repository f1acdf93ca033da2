//! How profiles shape code, and what happens when they turn out wrong.

use crate::support::run;

#[test]
fn a_branch_never_taken_is_a_deoptimization() {
    let source = "local function f(n)
            if n < 0 then return n * 7919 end
            return n * 1009
        end
        for i = 1, 300 do f(i) end
        print(f(-1))";
    let report = run("--dump=graph --trace=deopt --compile-only=stdin:1", source);
    let graph = report.graph("full function stdin:1");
    assert!(graph.find(", 1009").is_some() && graph.find(", 7919").is_none(), "{graph:#?}");
    report.says(&["left full function stdin:1 at stdin:2: a guard failed"]);
}

#[test]
fn only_a_rare_side_is_cold() {
    for (period, is_cold) in [(1000, true), (2, false)] {
        let source = format!(
            "local function f(n)
                if n < 1 then return n * 7919 end
                return n * 1009
            end
            for i = 1, 5000 do result = f(i % {period}) end
            print(result)"
        );
        let report = run("--dump=graph --tune=threshold=30000", &source);
        let graph = report.graph("full function stdin:1");
        assert_eq!([", 7919", ", 1009"].map(|side| graph.find(side).unwrap().is_cold), [is_cold, false]);
    }
}

#[test]
fn polymorphic_cases_are_tested_likeliest_first() {
    for (likely, other, choice) in [(", 1009", ", 7919", "first or second"), (", 7919", ", 1009", "second or first")] {
        let source = format!(
            "local function apply(f, n) return (f(n)) end
            local function first(n) return n * 1009 end
            local function second(n) return n * 7919 end
            apply(first, 0) apply(second, 0)
            for i = 1, 300 do result = apply(i % 4 > 0 and {choice}, i) end
            print(result)"
        );
        let report = run("--dump=graph", &source);
        let graph = report.graph("full function stdin:1");
        assert!(graph.branches_before(likely) < graph.branches_before(other), "{graph:#?}");
    }
}

#[test]
fn a_guard_failing_two_inlined_calls_deep_repeats_no_side_effect() {
    let source = "local effects = {count = 0, factor = 2}
        local function inner(x) effects.count = effects.count + 1
            return x * effects.factor end
        local function middle(x) effects.count = effects.count + 1000 return inner(x) + 1 end
        local function outer(x) return middle(x) + 10 end
        for i = 1, 300 do outer(i) end
        effects.count, effects.factor = 0, 0.25
        print(outer(2), effects.count)";
    let report = run("--trace=inlining,deopt --compile-only=stdin:5", source);
    assert_eq!(report.output, "11.5\t1001\n");
    report.says(&[
        "inlined stdin:2 at stdin:4",
        "inlined stdin:4 at stdin:5",
        "left full function stdin:5 at stdin:3: a guard failed",
    ]);
}

#[test]
fn a_split_function_has_only_the_cases_of_its_site() {
    let source = "local function apply(f, n) return (f(n)) end
        local functions = {function(n) return n * 1009 end, function(n) return n * 7919 end}
        local function first(f, n) return (apply(f, n)) end
        local function second(f, n) return (apply(f, n)) end
        for i = 1, 400 do result = first(functions[1], i) + second(functions[2], i) end
        print(result)";
    for (largest, splits) in [(60, 2), (0, 0)] {
        let report = run(&format!("--dump=graph --trace=splitting --tune=largest_split_tree={largest}"), source);
        let graph = report.graph("full function stdin:3");
        assert_eq!([", 1009", ", 7919"].map(|case| graph.find(case).is_some()), [true, splits == 0]);
        assert_eq!((report.statistic("splits"), report.count("split stdin:1 at stdin:")), (splits, splits as usize));
    }
}

#[test]
fn a_site_that_keeps_failing_goes_generic() {
    for (access, receiver) in [("x.key", "{k%d = 0, key = 1}"), ("x()", "function() return %d end")] {
        let deoptimizations = |kinds| {
            let source = format!(
                "local function f(x) return ({access}) end
                for kind = 1, {kinds} do
                    local x = load(('return {receiver}'):format(kind), '=receiver')()
                    for _ = 1, 3000 do result = f(x) end
                end
                print(result)"
            );
            let report = run("--compile-only=stdin:1", &source);
            assert_eq!(report.statistic("compilations"), report.statistic("deoptimizations") + 1);
            report.statistic("deoptimizations")
        };
        assert!(deoptimizations(20) > 1);
        assert_eq!(deoptimizations(40), deoptimizations(20), "{access}");
    }
}
