//! Times each program in `benches/programs` as a whole process, beside `lua5.4` and `luajit` where they are installed.
//!
//! `cargo bench -- NAME…` runs only those whose names contain one of the words.

use std::{
    fs,
    path::Path,
    process::Command,
    time::{Duration, Instant},
};

const PEERS: [&str; 2] = ["lua5.4", "luajit"];
/// The best of so many runs counts.
const RUNS: usize = 3;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/programs");
    let mut programs: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    programs.sort();

    println!("{:20}{:>9}{:>10}{:>10}", "", "ms", "x lua5.4", "x luajit");
    let mut ratios = PEERS.map(|_| Vec::new());
    for program in &programs {
        let name = program.file_stem().unwrap().to_string_lossy();
        if !words.is_empty() && !words.iter().any(|word| name.contains(word)) {
            continue;
        }
        let (ours, output) = best(env!("CARGO_BIN_EXE_trufa"), program).expect("trufa has been built");
        print!("{name:20}{:9.1}", ours.as_secs_f64() * 1e3);
        for (peer, ratios) in PEERS.iter().zip(&mut ratios) {
            let ratio = best(peer, program).map(|(theirs, expected)| {
                assert_eq!(output, expected, "{name} prints something else under {peer}");
                theirs.div_duration_f64(ours)
            });
            ratios.extend(ratio);
            print!("{}", cell(ratio));
        }
        println!();
    }
    let mean = |ratios: &Vec<f64>| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let means: String = ratios.iter().map(|ratios| cell((!ratios.is_empty()).then(|| mean(ratios)))).collect();
    println!("{:29}{means}", "geometric mean");
}

fn cell(ratio: Option<f64>) -> String {
    ratio.map_or_else(|| format!("{:>10}", "-"), |ratio| format!("{ratio:10.2}"))
}

/// The shortest time and the output, unless the engine is not installed.
fn best(engine: &str, program: &Path) -> Option<(Duration, String)> {
    let run = |_| {
        let started = Instant::now();
        let output = Command::new(engine).arg(program).output().ok()?;
        assert!(output.status.success(), "{engine}: {}", String::from_utf8_lossy(&output.stderr));
        Some((started.elapsed(), String::from_utf8_lossy(&output.stdout).into_owned()))
    };
    (0..RUNS).map(run).min()?
}
