//! What becomes of patterns, formats and comparators.

use crate::support::run;

#[test]
fn a_hot_pattern_is_compiled_once_whichever_sites_use_it() {
    let source = "local patterns, sum = { '(%a+)=(%d+)', '^x' }, 0
        for i = 1, 1000 do
            sum = sum + ('key=12'):find(patterns[1]) + #('a=1'):match '(%a+)=(%d+)' + (('y'):find(patterns[2]) or 0)
        end
        print(sum)";
    let report = run("--trace=compilation --dump=graph", source);
    assert_eq!(report.count("compiled full function for the constant '(%a+)=(%d+)'"), 1);
    assert_eq!(report.graph("full function for the constant '(%a+)=(%d+)'").in_hot_loops("call "), 0);
    // Its first byte has turned every search away.
    report.never_says("'^x'");
}

#[test]
fn a_constant_format_is_not_read_in_compiled_code() {
    let source = "function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + #('%d:%5.1f'):format(i, i) + ('<i2 x d'):unpack(('<i2 x d'):pack(i, i)) end
            return sum
        end
        for _ = 1, 300 do kernel(20) end print(kernel(1000))";
    let report = run("--dump=graph", source);
    let graph = report.graph("full function stdin:1");
    let calls = ["write_integer", "write_float", "Record::write", "Record::read", "alone"];
    assert_eq!(calls.map(|call| graph.in_hot_loops(call)), [1, 1, 3, 3, 0]);
}

#[test]
fn a_comparator_is_inlined_into_the_sort() {
    let source = "local function greater(a, b) return a > b end
        local list = {} for i = 1, 3000 do list[i] = i * 7919 % 3001 end
        table.sort(list, greater) print(list[1], list[3000])";
    let report = run("--dump=graph --trace=inlining", source);
    report.says(&["inlined stdin:1"]);
    assert_eq!(report.graph("full function a built-in function").in_hot_loops("call "), 0);
}

#[test]
fn a_constructor_takes_the_results_of_a_search_that_may_fail() {
    let source = "local function first(text, patterns)
            local best = {}
            for _, pattern in ipairs(patterns) do
                local found = { text:find(pattern) }
                if #found > 0 and (#best == 0 or found[1] < best[1]) then best = found end
            end
            return #best
        end
        for i = 1, 1000 do print(first(i % 2 == 0 and 'abc' or 'x', { 'a', 'b' })) end";
    assert_eq!(run("--tune=tiers=true", source).statistic("bailouts"), 0);
}
