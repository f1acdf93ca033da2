//! Each rule of inlining, shown by a call that it decides.

use crate::support::{Report, run};

/// A callee on line 1, of between 30 and 100 nodes. The caller on line 2 calls it once in `period` calls.
fn program(period: u32) -> String {
    format!(
        "local function callee(n) {} return n * 7919 end
        local function caller(n) if n % {period} == 0 then return (callee(n)) end end
        for i = 1, 2000 do result = caller(i) end
        print(result)",
        "n = n + 1 ".repeat(12)
    )
}

#[track_caller]
fn compile(tuning: &str, source: &str) -> Report {
    run(&format!("--trace=inlining --dump=graph --tune={tuning}"), source)
}

#[track_caller]
fn inlines(tuning: &str, source: &str) {
    let report = compile(tuning, source);
    report.says(&["inlined stdin:1 at stdin:2"]).never_says("did not inline stdin:1 at stdin:2");
    let tier = if tuning.contains("tiers=true") { "quick" } else { "full" };
    assert!(report.graph(&format!("{tier} function stdin:2")).find(", 7919").is_some());
}

#[track_caller]
fn refuses(tuning: &str, source: &str, reason: &str) {
    let report = compile(tuning, source);
    report.says(&[&format!("did not inline stdin:1 at stdin:2: {reason}\n")]).never_says("inlined stdin:1 at stdin:2");
    assert!(report.statistic(&format!("not inlined as {reason}")) > 0);
}

#[test]
fn a_trivial_callee_is_inlined_against_every_other_rule() {
    inlines("trivial_tree=100,small_tree=0,large_tree=0,budget=0,maturity=100", &program(50));
}

#[test]
fn the_quick_tier_inlines_only_trivial_callees() {
    refuses("tiers=true,full_threshold=1000000", &program(1), "this is the quick tier");
    inlines("tiers=true,full_threshold=1000000,trivial_tree=100", &program(1));
}

#[test]
fn a_frequent_site_inlines_larger_callees() {
    inlines("small_tree=20", &program(1));
    refuses("small_tree=20", &program(5), "it is too large for a site that is not frequent");
    inlines("small_tree=100", &program(5));
}

#[test]
fn a_callee_that_often_fails_has_the_room_of_a_frequent_one() {
    let source = |failing| {
        format!(
            "local function callee(n) if n {failing} then error() end {} return n * 7919 end
            local function caller(n) if n % 5 == 0 then return (callee(n)) end end
            for i = 1, 5000 do result = pcall(caller, i) end
            print(result)",
            "n = n + 1 ".repeat(12)
        )
    };
    inlines("small_tree=20,threshold=20000", &source("% 10 == 0"));
    refuses("small_tree=20,threshold=20000", &source("== 10"), "it is too large for a site that is not frequent");
}

#[test]
fn a_rare_site_does_not_inline() {
    refuses("rare=0.05", &program(50), "the site is rare");
    inlines("rare=0.01", &program(50));
}

#[test]
fn a_large_callee_is_not_inlined() {
    refuses("large_tree=20", &program(1), "it is too large");
}

#[test]
fn a_callee_that_is_already_compiled_large_is_not_inlined() {
    let source = program(1).replace("for i", "for i = 1, 300 do callee(i) end for i");
    refuses("large_code=10", &source, "it is already compiled large");
    inlines("large_code=100000", &source);
}

#[test]
fn a_callee_is_not_inlined_before_its_profile_is_mature() {
    refuses("maturity=0.5", &program(5), "its profile is not mature");
    inlines("maturity=0.1", &program(5));
}

/// The site is megamorphic, and the caller passes it a constant that it has never called.
#[test]
fn a_callee_that_has_never_run_is_not_inlined() {
    let source = "local function callee() return 7919 end
        local function apply(is_wanted, f) if is_wanted then return (f()) end end
        local function caller(n) return (apply(n < 0, callee)) end
        for k = 1, 20 do apply(true, load('return ' .. k)) end
        for i = 1, 300 do caller(i) end
        print(caller(-1))";
    refuses("trivial_tree=100", source, "it has never run");
}

#[test]
fn a_callee_is_refused_by_its_estimate_when_that_passes_the_budget() {
    inlines("budget=1000,size_per_node=1", &program(1));
    refuses("budget=1000,size_per_node=50", &program(1), "it would pass the budget");
    refuses("budget=1000,hot_budget=20", &program(1), "it would pass the budget");
}

#[test]
fn the_budget_is_shared_by_the_sites_of_a_compilation() {
    let source = program(1).replace("return (callee(n))", &format!("{} return n", "n = callee(n) ".repeat(30)));
    compile("budget=200", &source)
        .says(&["inlined stdin:1 at stdin:2", "did not inline stdin:1 at stdin:2: it would pass the budget"]);
}

#[test]
fn recursion_is_inlined_a_bounded_number_of_times() {
    let source = "local function f(n) if n == 0 then return 1 end return f(n - 1) ~ n * 7919 end
        for _ = 1, 30 do result = f(20) end
        print(result)";
    for most in 0..3 {
        let report = compile(&format!("most_recursion={most}"), source);
        report.says(&["did not inline stdin:1 at stdin:1: it is recursive"]);
        assert_eq!(report.count(", 7919"), most + 1);
    }
}

#[test]
fn the_base_case_of_a_recursion_is_inlined_where_the_arguments_decide_it() {
    let source = |is_leaf: &str| {
        format!(
            "local function f(n) calls = calls + 1 if {is_leaf} then return n * 7919 end return f(n - 1) + f(n - 2) ~ 104729 end
            calls, leaves = 0, {{[0] = true, true}}
            print(f(16), calls)"
        )
    };
    let report = compile("most_recursion=0", &source("n < 2"));
    report.says(&["inlined stdin:1 at stdin:1: only its early exit"]);
    assert_eq!([", 7919", ", 104729"].map(|text| report.count(text)), [3, 1]);

    let report = compile("most_recursion=0", &source("leaves[n]"));
    report.says(&["did not inline stdin:1 at stdin:1: it is recursive"]).never_says("early exit");
}

#[test]
fn inlining_stops_at_its_depth() {
    let source = program(1).replace("for i", "local function outer(n) return (caller(n)) end for i");
    let source = source.replace("result = caller", "result = outer");
    let run = |depth| run(&format!("--trace=inlining --compile-only=stdin:3 --tune=deepest_inlining={depth}"), &source);
    run(1).says(&["did not inline stdin:1 at stdin:2: inlining is too deep", "inlined stdin:2 at stdin:3"]);
    run(2).says(&["inlined stdin:1 at stdin:2", "inlined stdin:2 at stdin:3"]);
}

#[test]
fn a_polymorphic_site_inlines_only_its_likely_targets() {
    let source = "local function apply(f, n) return (f(n)) end
        local function first(n) return n + 1 end
        local function second(n) return n + 2 end
        local function unlikely(n) return n + 3 end
        for i = 1, 300 do result = apply(i % 100 == 0 and unlikely or i % 2 == 0 and first or second, i) end
        print(result)";
    compile("rare=0.05", source)
        .says(&["inlined stdin:2 at stdin:1"])
        .says(&["inlined stdin:3 at stdin:1"])
        .says(&["did not inline stdin:4 at stdin:1: the site is rare"]);
}
