//! Traces, dumps and statistics.

use crate::support::run;

/// It gives every kind of trace something to say.
const EVENTFUL: &str = "local function apply(f, n) return (f(n)) end
    local scale = 2
    local function double(n) return n < 0 and 0 or n * scale end
    local function show(n) return ('%5d'):format(n) end
    local function both(n) return apply(double, n) .. apply(show, n) end
    for i = 1, 400 do both(i) end
    scale = 3
    for i = 1, 400 do both(i) end
    print(both(-1))";

const KINDS: [(&str, &str); 7] = [
    ("compilation", "compiled full function stdin:5: "),
    ("inlining", "inlined stdin:1 at stdin:5: "),
    ("deopt", "left full function stdin:5 at stdin:3: a guard failed"),
    ("assumptions", "invalidated full function stdin:5: what it assumed at stdin:3 no longer holds"),
    ("splitting", "split stdin:1 at stdin:5: it is small and polymorphic"),
    ("policy", "full function stdin:5 is due: its heat"),
    ("warnings", "warning in full function stdin:5 at stdin:5: "),
];

#[test]
fn each_trace_gives_its_own_events_with_a_position_and_a_reason() {
    for (kind, event) in KINDS {
        let report = run(&format!("--trace={kind} --tune=largest_split_tree=60"), EVENTFUL);
        report.says(&[event]);
        KINDS.iter().filter(|(other, _)| *other != kind).for_each(|(_, event)| _ = report.never_says(event));
        let mut trace = report.log.lines().take_while(|line| !line.starts_with("compilations: "));
        assert!(trace.all(|line| line.contains("stdin:")), "{}", report.log);
    }
}

#[test]
fn a_warning_names_a_hot_boundary() {
    run("--trace=warnings", EVENTFUL).says(&["warning in full function stdin:5", " is a hot boundary"]);
}

#[test]
fn the_graph_is_dumped_after_each_inlining() {
    run("--dump=inlining --compile-only=stdin:5", EVENTFUL).says(&[
        "inlined stdin:3 at stdin:1\nfunction ",
        "inlined stdin:1 at stdin:5\nfunction ",
        "block0(",
    ]);
}

#[test]
fn the_tree_and_the_machine_code_are_dumped() {
    run("--dump=ast --compile-only=stdin:3", EVENTFUL).says(&[
        "full function stdin:3\n",
        "Multiply",
        "cases: [integers]",
    ]);
    run("--dump=asm --compile-only=stdin:3", EVENTFUL).says(&["full function stdin:3\n", "ret"]);
}

#[test]
fn compile_only_leaves_everything_else_to_the_interpreter() {
    run("--trace=compilation", EVENTFUL).says(&["compiled full function stdin:1:"]);
    let report = run("--trace=compilation --compile-only=stdin:4", EVENTFUL);
    assert!(report.statistic("compilations") > 0);
    assert_eq!(report.count("compiled full function stdin:4:") as u64, report.statistic("compilations"));
}

#[test]
fn statistics_give_the_size_of_code_and_the_time_in_each_phase() {
    let report = run("", EVENTFUL);
    assert!(report.statistic("code bytes") > 0);
    report.says(&["\ndecoding ms: ", "\nlongest decoding ms: ", "\nlowering ms: "]);
}
