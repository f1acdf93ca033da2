//! Times one host program on Trufa and on `mlua` with Lua 5.4. An argument keeps only the rows that contain it.

use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};

mod limits;

mod on_mlua {
    use mlua as engine;
    include!("host.rs");
}

mod on_trufa {
    use trufa as engine;
    include!("host.rs");
}

const BATCH: Duration = Duration::from_millis(20);
const BATCHES: usize = 21;
const STATES: usize = 10_000;

/// Does its job so many times.
type Row = Box<dyn Fn(i64)>;

#[derive(Deserialize, Serialize)]
struct Config {
    name: String,
    workers: u32,
    ratio: f64,
    verbose: bool,
    tags: Vec<String>,
    servers: Vec<Server>,
}

#[derive(Deserialize, Serialize)]
struct Server {
    host: String,
    port: u16,
    weight: Option<f64>,
}

impl Config {
    fn sample() -> Config {
        let server = |port| Server { host: format!("node-{port}"), port, weight: Some(0.5) };
        let tags = ["fast", "blue", "west"].map(String::from).into();
        Config {
            name: "gateway".into(),
            workers: 8,
            ratio: 0.75,
            verbose: true,
            tags,
            servers: (1..4).map(server).collect(),
        }
    }
}

/// A module of 500 functions, of ten lines each.
fn large_source() -> String {
    let function = |n| {
        format!(
            "function M.step{n}(items, limit)\n  local total, names = 0, {{}}\n  for i, item in ipairs(items) do\n    \
             if item.weight > limit and item.kind ~= 'kind{n}' then\n      total = total + item.weight * {n}\n      \
             names[#names + 1] = item.name\n    end\n  end\n  return total, table.concat(names, ', ')\nend\n"
        )
    };
    format!("local M = {{}} {} return M", (0..500).map(function).collect::<String>())
}

/// For each row, the median of some batches in nanoseconds for each job. They take turns, as a machine's speed drifts.
fn time(rows: [&Row; 2]) -> [f64; 2] {
    let batch = |row: &Row, count| {
        let start = Instant::now();
        row(count);
        start.elapsed()
    };
    let is_long = |row, count| batch(row, count).min(batch(row, count)) > BATCH;
    let counts = rows.map(|row| (0..).map(|power| 1 << power).find(|count| is_long(row, *count)).unwrap());
    let mut times = [(); BATCHES].map(|()| [0, 1].map(|side| batch(rows[side], counts[side])));
    [0, 1].map(|side| {
        times.sort_by_key(|pair| pair[side]);
        times[BATCHES / 2][side].as_nanos() as f64 / counts[side] as f64
    })
}

/// The resident kilobytes of each of many states that have run a chunk. They are kept, so that none lends its memory.
fn resident<State>(make: fn() -> State) -> f64 {
    let kilobytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap()
    };
    let before = kilobytes();
    (0..STATES).for_each(|_| std::mem::forget(make()));
    (kilobytes() - before) / STATES as f64
}

fn main() {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let show = |name: &str, unit: &str, measure: &dyn Fn() -> (f64, f64)| {
        if name.contains(&filter) {
            let (theirs, ours) = measure();
            println!("| {name} | {theirs:.1} {unit} | {ours:.1} {unit} | {:.2} |", theirs / ours);
        }
    };
    println!("| Crossing | `mlua` | Trufa | Ratio |\n|---|---|---|---|");
    show("Memory of a state", "KB", &|| (resident(on_mlua::used_state), resident(on_trufa::used_state)));
    let theirs = on_mlua::rows(Box::leak(Box::default())).unwrap();
    let ours = on_trufa::rows(Box::leak(Box::default())).unwrap();
    for ((name, theirs), (_, ours)) in theirs.iter().zip(&ours) {
        show(name, "ns", &|| time([theirs, ours]).into());
    }
    if "limits".contains(&filter) {
        limits::report().unwrap();
    }
}
