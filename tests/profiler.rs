//! The profiler. A sample is a matter of chance, so each program gives its hot spot far more time than all the rest.

use std::{fs, path::Path, process::Command};
use tempfile::{TempDir, tempdir};

/// Calls a function until the process has run for so many seconds, however fast or busy the machine is. It
/// seldom reads the clock, since a busy machine makes the process wait there, and that counts.
const REPEAT: &str = "local function during(seconds, f) local n = 1 while os.clock() < seconds do for _ = 1, n do f() end n = 2 * n end end ";

/// The status and the error output of `main.lua`.
fn run(folder: &Path, options: &[&str], script: &str) -> (i32, String) {
    fs::write(folder.join("main.lua"), format!("{REPEAT}{script}")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_trufa"));
    let output = command.env_clear().current_dir(folder).args(options).arg("main.lua").output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// The line of totals, and the name and place of the top function.
fn summary(mode: &str, script: &str) -> (String, String) {
    let (status, errors) = run(tempdir().unwrap().path(), &["--profile", "--tune=background=false", mode], script);
    assert_eq!(status, 0, "{errors}");
    let lines: Vec<&str> = errors.lines().collect();
    (lines[0].into(), lines[2].split_whitespace().skip(2).collect::<Vec<_>>().join(" "))
}

fn page(options: &[&str], script: &str) -> (String, TempDir) {
    let folder = tempdir().unwrap();
    let options = [&["--profile=report.html", "--tune=background=false"], options].concat();
    assert_eq!(run(folder.path(), &options, script), (0, String::new()));
    (fs::read_to_string(folder.path().join("report.html")).unwrap(), folder)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let rest = text.split_once(start).unwrap_or_else(|| panic!("no {start} in {text}")).1;
    rest.split_once(end).map_or(rest, |(inside, _)| inside)
}

/// The percentage before this word.
fn share(totals: &str, activity: &str) -> u32 {
    totals
        .split_once(&format!("% {activity}"))
        .map_or(0, |(before, _)| before.rsplit(' ').next().unwrap().parse().unwrap())
}

/// The hottest line, and the path to the widest leaf of the flame graph.
fn hot_spot(page: &str) -> (&str, Vec<&str>) {
    let (mut path, mut widest) = (Vec::new(), (0, Vec::new()));
    for tag in between(page, "<div class=flame>", "<h2>").split('<') {
        if tag.starts_with("a href=#f") {
            path.push(tag.rsplit_once('>').unwrap().1);
        } else if let Some(own) = tag.strip_prefix("span style=flex:") {
            widest = widest.max((own.trim_end_matches('>').parse().unwrap(), path.clone()));
            path.pop();
        }
    }
    (between(between(page, "<table class=hottest>", "</a>"), "href=#", "<").split_once('>').unwrap().1, widest.1)
}

const LEAF: &str = "
    local function leaf(x)
        return x / 1.1 / 1.2 / 1.3 / 1.4 / 1.5 / 1.6 / 1.7 / 1.8 / 1.9 / 2.1 / 2.2 / 2.3 / 2.4 / 2.5 / 2.6 / 2.7 + 1
    end
    local function middle(x) return (leaf(x)) end
    local function work()
        for _ = 1, 1e4 do result = middle(result) end
    end
    result = 1.0";

#[test]
fn time_goes_to_the_line_and_the_callers_whether_or_not_they_are_inlined() {
    let never_inlined = "--tune=trivial_tree=0,small_tree=0,large_tree=0";
    for mode in ["--jit=on", "--jit=off", never_inlined] {
        let (page, _) = page(&[mode], &format!("{LEAF} during(0.6, work)"));
        assert_eq!(
            hot_spot(&page),
            ("main.lua:3", vec!["(all)", "(main chunk)", "during", "work", "middle", "leaf"]),
            "{mode}"
        );
    }
}

#[test]
fn a_coroutine_hangs_below_its_resumer() {
    let (page, _) = page(&[], &format!("{LEAF} local resume = coroutine.wrap(during) resume(0.6, work)"));
    assert_eq!(hot_spot(&page).1, ["(all)", "(main chunk)", "resume", "during", "work", "middle", "leaf"]);
}

#[test]
fn a_slow_operation_is_blamed_and_not_the_line_after_it() {
    for mode in ["--jit=off", "--jit=eager"] {
        let script = "local texts, n = {('x'):rep(1e6), ('x'):rep(1e6)}, 0 during(0.5, function()
            local is_less = texts[n % 2 + 1] < texts[2 - n % 2]
            n = n + (is_less and 1 or 3)
        end)";
        assert_eq!(hot_spot(&page(&[mode], script).0).0, "main.lua:2", "{mode}");
    }
}

#[test]
fn the_summary_splits_time_by_activity() {
    let (busy, text) = (format!("{LEAF} during(0.6, work)"), "local text = ('x'):rep(1e5)");
    let live = "local live = {} for i = 1, 1e4 do live[i] = {} end";
    let mut cases = vec![
        ("--jit=off", busy.clone(), "interpreted", "leaf main.lua:2"),
        ("--jit=off", format!("{text} during(0.4, function() text:find '%s%d' end)"), "library", "find library"),
        ("--jit=eager", format!("{text} during(0.4, function() text:find '%s%d' end)"), "library", "find library"),
        ("--jit=on", format!("{live} during(0.4, collectgarbage)"), "collector", "(garbage collection)"),
    ];
    cases.extend(cfg!(feature = "jit").then_some(("--jit=on", busy, "compiled", "leaf main.lua:2")));
    for (mode, script, activity, function) in cases {
        let (totals, top) = summary(mode, &script);
        assert!(share(&totals, activity) > 50 && top == function, "{mode} {script}\n{totals}\n{top}");
    }
}

#[test]
fn deep_recursion_is_cut_short() {
    let script =
        format!("{LEAF} local function dive(n) if n > 0 then dive(n - 1) else during(0.6, work) end end dive(1e4)");
    let (page, _) = page(&[], &script);
    let path = hot_spot(&page).1;
    assert!(path.starts_with(&["(all)", "(deeper calls)", "dive"]) && path.ends_with(&["leaf"]), "{path:?}");
}

#[cfg(feature = "jit")]
#[test]
fn what_the_compiler_meets_is_explained_at_its_line() {
    let script = "
        local function add(a, b) return a + b end
        local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
        local function size(t) return t.size end
        local function call(f) return (f()) end
        local function scaled(x) return x * scale end
        scale = 2
        for i = 1, 1e6 do scaled(i) end
        scale = 3
        for i = 1, 1e5 do add(i, 1) end
        add(0.5, 1)
        for i = 1, 20 do size{['k' .. i] = 1} size(load('return {k' .. i .. ' = 1}')()) call(load '') end
        fib(27) collectgarbage()";
    let (page, _) = page(&[], script);
    for (line, heading, words) in [
        (2, "Deoptimized", "had another type than before"),
        (3, "Not inlined", "fib stays a real call: it is recursive"),
        (4, "Megamorphic", "Tables of many layouts come here, so &#39;size&#39; is looked up"),
        (5, "Megamorphic", "Many different functions are called here as &#39;f&#39;"),
        (6, "Deoptimized", "the program then changed it"),
    ] {
        let row = between(&page, &format!("<tr id=s0-{line}"), "\n");
        assert!(row.contains(&format!(">{heading}</b>")) && row.contains(words), "{row}");
    }
    for lane in ["Quick compilations", "Full compilations", "Deoptimizations", "Full collections"] {
        assert!(between(&page, &format!("<th>{lane}"), "<tr>").contains("<a style="), "{lane}");
    }
}

/// The page as it is written, and as headless Chromium understands it. Outside CI there need be no Chromium.
#[test]
fn source_and_names_stay_text() {
    let markup = r#"</code></title><img src=x onerror=alert(1)>"'><script>alert(1)</script>&amp;"#;
    let script = format!(
        r#"local markup = [[{markup}]]
        local chunk = ("local t = {{[%q] = string.find}} t[%q](('x'):rep(1e5), '%%s%%d')"):format(markup, markup)
        during(0.3, load(chunk, '=' .. markup))"#
    );
    let (page, folder) = page(&[], &script);
    assert!(!page.contains("<img") && !page.contains("<script") && !page.contains("\"'"), "{page}");

    let mut browser = Command::new("chromium");
    browser.args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}/browser", folder.path().display()));
    let document = match browser.arg(folder.path().join("report.html")).output() {
        Err(error) if std::env::var_os("CI").is_none() => {
            return eprintln!("the page is not opened: chromium: {error}");
        }
        output => String::from_utf8(output.unwrap().stdout).unwrap(),
    };
    let as_text = markup.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    assert!(between(&document, "<h2>Source</h2>", "</html>").contains(&as_text), "{document}");
    assert!(between(&document, "<h2>Flame graph</h2>", "<h2>").contains(&as_text), "{document}");
    assert_eq!(document.matches("<div class=\"call\"").count(), page.matches("<div class=call").count());
}

#[test]
fn every_ending_writes_the_report() {
    let folder = tempdir().unwrap();
    for (ending, expected) in
        [("os.exit(7)", 7), ("error()", 1), ("while true do end", 1), ("require 'lfs'.chdir '/'", 0)]
    {
        let (status, _) = run(folder.path(), &["--profile=report.html", "--time-limit=1"], ending);
        let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
        assert!(status == expected && page.ends_with("</html>\n"), "{ending}");
    }
}

#[test]
fn a_report_that_cannot_be_written_is_an_error() {
    let folder = tempdir().unwrap();
    let failure = |option| run(folder.path(), &[option], "io.stderr:write 'ran '");
    assert_eq!(
        failure("--profile=no/report.html"),
        (1, "trufa: cannot write no/report.html: No such file or directory\n".into())
    );
    assert_eq!(
        failure("--profile=/dev/full"),
        (1, "ran trufa: cannot write /dev/full: No space left on device\n".into())
    );
}

#[test]
fn a_script_is_not_overwritten_by_its_report() {
    let folder = tempdir().unwrap();
    let (status, errors) = run(folder.path(), &["--profile=./main.lua"], "");
    assert_eq!((status, &errors[..]), (1, "trufa: the report would overwrite the script\n"));
    assert_eq!(fs::read_to_string(folder.path().join("main.lua")).unwrap(), REPEAT);
}

#[cfg(feature = "jit")]
#[test]
fn the_perf_map_names_each_piece_of_code() {
    let script = format!("{LEAF} work() io.stderr:write(io.open('/proc/self/stat'):read 'n')");
    let (_, id) = run(tempdir().unwrap().path(), &["--perf-map", "--jit=eager"], &script);
    let path = format!("/tmp/perf-{id}.map");
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    let is_number = |field: &&str| u64::from_str_radix(field, 16).is_ok_and(|number| number > 0);
    assert!(map.lines().all(|line| line.split(' ').take_while(is_number).count() == 2), "{map}");
    assert!(map.contains(" quick function main.lua:2\n") && map.contains(" full loop main.lua:7\n"), "{map}");
}
