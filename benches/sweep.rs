//! Times every library function and language construct beside `lua5.4` and `luajit`, and lists the worst first.
//!
//! `cargo bench --bench sweep -- WORD…` runs only the rows whose names contain one of the words. The rows are in
//! `benches/sweep`, where `run.lua` says how each is timed.

use std::process::Command;

const TRUFA: &str = env!("CARGO_BIN_EXE_trufa");
const PEERS: [&str; 2] = ["lua5.4", "luajit"];
const SMALL: u32 = 16;
const LARGE: u32 = 10_000;

/// One row at one size under one engine.
struct Sample {
    /// Nanoseconds for a first run, and for a run once it is hot.
    once: f64,
    hot: f64,
    /// What a run allocates.
    bytes: f64,
    result: String,
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let (rows, mut lines) = (run(TRUFA, &[]).expect("trufa has been built"), Vec::new());
    for (name, is_sized) in rows.lines().filter_map(|line| line.split_once('\t')) {
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            let sizes = if is_sized == "true" { &[SMALL, LARGE][..] } else { &[1] };
            lines.extend(sizes.iter().map(|size| line(name, *size)));
        }
    }
    lines.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("{:48}{:>30}{:>20}{:>20}", "", "hot", "once", "at ten times");
    let titles = ["ns", "x lua5.4", "x luajit", "x lua5.4", "x luajit", "time", "memory"];
    println!("{:42}{:>6}{}", "", "size", titles.map(|title| format!("{title:>10}")).concat());
    lines.iter().for_each(|(_, line)| println!("{line}"));
    let ratios: Vec<f64> = lines.iter().map(|(ratio, _)| *ratio).filter(|ratio| ratio.is_finite()).collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("{:58}{mean:10.2}", "geometric mean");
}

/// The ratio to Lua 5.4 when hot, and the text.
fn line(name: &str, size: u32) -> (f64, String) {
    let ours = sample(TRUFA, name, size).unwrap_or_else(|| panic!("{name} fails"));
    let [lua, luajit] = PEERS.map(|peer| sample(peer, name, size));
    lua.iter().for_each(|lua| assert_eq!(ours.result, lua.result, "{name} gives something else under Lua 5.4"));
    let larger = (size == LARGE).then(|| sample(TRUFA, name, 10 * size)).flatten();
    let ratio = |other: &Option<Sample>, of: fn(&Sample) -> f64| {
        other.as_ref().map(|other| of(other) / of(&ours)).filter(|ratio| ratio.is_finite())
    };
    let cells = [
        ratio(&lua, |sample| sample.hot),
        ratio(&luajit, |sample| sample.hot),
        ratio(&lua, |sample| sample.once),
        ratio(&luajit, |sample| sample.once),
        ratio(&larger, |sample| sample.hot),
        ratio(&larger, |sample| sample.bytes).filter(|_| ours.bytes >= f64::from(size)),
    ];
    let text = cells.map(|cell| cell.map_or_else(|| format!("{:>10}", "-"), |ratio| format!("{ratio:10.2}"))).concat();
    (cells[0].unwrap_or(f64::INFINITY), format!("{name:42}{size:6}{:10.1}{text}", ours.hot))
}

/// Nothing if the engine is not installed, or lacks what the row uses.
fn sample(engine: &str, name: &str, size: u32) -> Option<Sample> {
    let weighs = if engine == TRUFA { "weigh" } else { "" };
    let output = run(engine, &[name, &size.to_string(), weighs])?;
    let mut fields = output.lines().last()?.splitn(4, '\t');
    let mut number = || fields.next()?.parse().ok();
    Some(Sample { once: number()?, hot: number()?, bytes: number()?, result: fields.next()?.into() })
}

fn run(engine: &str, arguments: &[&str]) -> Option<String> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/sweep");
    let output = Command::new(engine).current_dir(folder).arg("run.lua").args(arguments).output().ok()?;
    assert!(output.status.success() || engine != TRUFA, "{}", String::from_utf8_lossy(&output.stderr));
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
