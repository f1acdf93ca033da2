//! What is left in a hot loop.

use crate::support::run;

/// Compiles the function `kernel`, which starts on the first line, and counts each text in its loop.
#[track_caller]
fn left<const N: usize>(source: &str, texts: [&str; N]) -> [usize; N] {
    let report = run("--dump=graph", &format!("{source}\nfor _ = 1, 300 do kernel(20) end print(kernel(1000))"));
    assert_eq!(report.statistic("bailouts"), 0);
    let graph = report.graph("full function stdin:1");
    texts.map(|text| graph.in_hot_loops(text))
}

/// The load and one branch are the poll. The other branch ends the loop.
#[test]
fn a_numeric_loop_has_no_call_no_frame_access_and_no_tag_check() {
    for (start, step) in [("0", "sum + (i * i & 255)"), ("0.5", "sum * 0.5 + i / 3")] {
        let source = format!(
            "function kernel(n)
                local sum = {start}
                for i = 1, n do sum = {step} end
                return sum
            end"
        );
        assert_eq!(left(&source, ["call ", "store", "locate", "load", "branch"]), [0, 0, 0, 1, 2], "{step}");
    }
}

#[test]
fn a_temporary_table_is_allocated_only_if_it_escapes() {
    let source = |escape| {
        format!(
            "function kernel(n)
                local sum = 0
                for i = 1, n do
                    local point, pair = {{x = i, y = 2}}, {{i, 3}}
                    sum = sum + point.x * point.y + pair[1] * pair[2] {escape}
                end
                return sum
            end"
        )
    };
    assert_eq!(left(&source(""), ["allocate", "call ", "store"]), [0, 0, 0]);
    assert_ne!(left(&source("kept = point"), ["allocate"]), [0]);
}

#[test]
fn temporaries_with_a_metatable_are_not_allocated() {
    let source = "local Vector, new = {} function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + (new(i, 1) + new(2, i)):area() end
            return sum
        end
        function new(x, y) return setmetatable({x = x, y = y}, Vector) end
        function Vector.__add(a, b) return new(a.x + b.x, a.y + b.y) end
        function Vector:area() return self.x * self.y end
        Vector.__index = Vector";
    assert_eq!(left(source, ["allocate", "call "]), [0, 0]);
}

#[test]
fn a_temporary_that_each_iteration_replaces_is_not_allocated() {
    let source = "function kernel(n)
            local point = {x = 0, y = 1}
            for i = 1, n do point = {x = point.y, y = point.x + i} end
            return point.x
        end";
    assert_eq!(left(source, ["allocate"]), [0]);
}

#[test]
fn elements_of_one_type_are_copied_without_a_barrier() {
    let source = |last| {
        format!(
            "local from, to = {{}}, {{}} function kernel(n)
                for i = 1, n do to[i] = from[i] end
                return #to
            end
            for i = 1, 1000 do from[i], to[i] = i, i end
            from[2] = {last}"
        )
    };
    assert_eq!(left(&source("2"), ["load8"]), [1]);
    assert_eq!(left(&source("'two'"), ["load8"]), [2]);
}

#[test]
fn a_closure_passed_to_an_inlined_function_is_not_allocated() {
    let source = "local twice function kernel(n)
            local sum = 0
            for i = 1, n do
                local count = 0
                twice(function(step) count = count + step * i end)
                sum = sum + count
            end
            return sum
        end
        function twice(action) action(1) action(2) end";
    assert_eq!(left(source, ["allocate", "call "]), [0, 0]);
}

#[test]
fn a_temporary_and_its_own_metatable_are_not_allocated() {
    let source = "local Class = {} function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + setmetatable({x = i}, {__index = Class}):double() end
            return sum
        end
        function Class:double() return 2 * self.x end";
    assert_eq!(left(source, ["allocate", "call "]), [0, 0]);
}

#[test]
fn a_method_of_objects_with_a_metatable_each_leaves_no_call() {
    let source = "local Class, objects = {}, {} function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + objects[i]:double() end
            return sum
        end
        function Class:double() return 2 * self.x end
        for i = 1, 1000 do objects[i] = setmetatable({x = i}, {__index = Class}) end";
    assert_eq!(left(source, ["call "]), [0]);
}

/// Quick code peels no iteration, which would store the roots anyway.
#[test]
fn the_stores_of_roots_leave_a_loop() {
    let stores = |roots: &str| {
        let source = format!(
            "local function callee() return 1 end
            local function kernel(t)
                local a, b, c = {roots}
                for _ = 1, 20 do callee() end
                return a, b, c
            end
            for _ = 1, 150 do print(kernel {{a = 'a', b = 'b', c = 'c'}}) end"
        );
        let report = run("--tune=tiers=true --dump=clif", &source);
        let graph = report.graph("quick function stdin:2");
        assert_eq!(graph.in_hot_loops("call_indirect"), 1);
        graph.in_hot_loops("store")
    };
    assert_eq!(stores("t.a, t.b, t.c"), stores("1, 2, 3"));
}

#[test]
fn a_callable_table_is_inlined_like_a_function() {
    let source = "local scale, forward function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + scale(i) + forward(i) end
            return sum
        end
        scale = setmetatable({by = 3}, {__call = function(self, x) return self.by * x end})
        function forward(x) return scale(x) end";
    assert_eq!(left(source, ["call "]), [0]);
}

#[test]
fn a_copied_record_is_read_without_a_call() {
    let source = "local copies = {} function kernel(n)
            local sum = 0
            for i = 1, n do sum = sum + copies[i].width * copies[i].height end
            return sum
        end
        for i = 1, 1000 do
            copies[i] = {}
            for key, value in pairs {width = i, height = 2} do copies[i][key] = value end
        end";
    assert_eq!(left(source, ["call "]), [0]);
}
