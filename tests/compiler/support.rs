//! Runs a program, and reads what the compiler says about it.

use std::{
    collections::{BTreeMap, VecDeque},
    io::Write,
    process::{Command, Output, Stdio},
};

/// Every setting, so that no test depends on a default or on time. A function is compiled after 250 calls.
const SETTINGS: &str = "--stats --policy=simple \
    --tune=background=false,half_life=inf,decay_interval=inf,most_failures=40,code_cache=100000000 \
    --tune=tiers=false,threshold=2000,full_threshold=20000,heat_per_call=0,maturity=0,largest_compiled_tree=8000 \
    --tune=trivial_tree=0,small_tree=200,large_tree=600,frequent=0.5,rare=0.05,large_code=1000000 \
    --tune=budget=5000,hot_budget=10000,size_per_node=1,most_recursion=1,deepest_inlining=16 \
    --tune=largest_split_tree=0,split_threshold=20,most_iterations=10000,explosion_is_fatal=false";

pub fn execute(options: &str, source: &str) -> Output {
    let mut child = Command::new(env!("CARGO_BIN_EXE_trufa"))
        .arg("-E")
        .args(SETTINGS.split_whitespace().chain(options.split_whitespace()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// The program must print a result, and the same one as in the interpreter. Its lines are `stdin:1` and so on.
#[track_caller]
pub fn run(options: &str, source: &str) -> Report {
    let [interpreted, report] = ["--jit=off", options].map(|options| {
        let Output { status, stdout, stderr } = execute(options, source);
        let [output, log] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(status.success() && !output.is_empty(), "{status}: {log}");
        Report { output, log }
    });
    assert_eq!(report.output, interpreted.output);
    report
}

pub struct Report {
    pub output: String,
    pub log: String,
}

impl Report {
    #[track_caller]
    pub fn statistic(&self, name: &str) -> u64 {
        let value = self.log.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")?.parse().ok());
        value.unwrap_or_else(|| panic!("no '{name}' in:\n{}", self.log))
    }

    pub fn count(&self, text: &str) -> usize {
        self.log.matches(text).count()
    }

    /// The log has these texts, in this order.
    #[track_caller]
    pub fn says(&self, texts: &[&str]) -> &Self {
        let found = texts.iter().try_fold(&self.log[..], |rest, text| Some(rest.split_once(text)?.1));
        assert!(found.is_some(), "no {texts:?} in:\n{}", self.log);
        self
    }

    #[track_caller]
    pub fn never_says(&self, text: &str) -> &Self {
        assert!(!self.log.contains(text), "'{text}' in:\n{}", self.log);
        self
    }

    /// The last dump of the code with this name, from `--dump=graph` or `--dump=clif`.
    #[track_caller]
    pub fn graph(&self, name: &str) -> Graph<'_> {
        let heading = format!("{name}\nfunction ");
        let (_, dump) = self.log.rsplit_once(&heading).unwrap_or_else(|| panic!("no '{name}' in:\n{}", self.log));
        let mut blocks = Vec::new();
        for line in dump.lines().skip(1).filter(|line| !line.is_empty()) {
            if let Some(instruction) = line.strip_prefix("    ") {
                blocks.last_mut().into_iter().for_each(|block: &mut Block| block.lines.push(instruction));
            } else if let Some(name) = block_names(line).next() {
                blocks.push(Block { name, is_cold: line.ends_with(" cold:"), lines: Vec::new() });
            } else {
                break;
            }
        }
        Graph(blocks)
    }
}

/// The entry comes first.
#[derive(Debug)]
pub struct Graph<'a>(Vec<Block<'a>>);

#[derive(Debug)]
pub struct Block<'a> {
    name: &'a str,
    pub is_cold: bool,
    lines: Vec<&'a str>,
}

impl<'a> Graph<'a> {
    /// The first block that has this text.
    pub fn find(&self, text: &str) -> Option<&Block<'a>> {
        self.0.iter().find(|block| block.lines.iter().any(|line| line.contains(text)))
    }

    /// How many branches the hot path takes from the entry to this text.
    pub fn branches_before(&self, text: &str) -> usize {
        self.reach(&self.0[0])[self.find(text).expect("the graph has it").name]
    }

    /// How many instructions have this text, in the blocks that lie on a cycle with no cold block.
    #[track_caller]
    pub fn in_hot_loops(&self, text: &str) -> usize {
        let cycles: Vec<_> = self.0.iter().filter(|block| self.reach(block).contains_key(block.name)).collect();
        assert!(!cycles.is_empty(), "no hot loop in {self:#?}");
        cycles.iter().flat_map(|block| &block.lines).filter(|line| line.contains(text)).count()
    }

    /// The blocks that a hot path leads to from this one, each with the branches on the way.
    fn reach(&self, start: &Block<'a>) -> BTreeMap<&'a str, usize> {
        let (mut reached, mut pending) = (BTreeMap::new(), VecDeque::from([(start, 0)]));
        while let Some((block, before)) = pending.pop_front() {
            let successors: Vec<_> = block.lines.iter().flat_map(|line| block_names(line)).collect();
            let branches = before + usize::from(successors.len() > 1);
            for next in self.0.iter().filter(|next| !next.is_cold && successors.contains(&next.name)) {
                reached.entry(next.name).or_insert_with(|| {
                    pending.push_back((next, branches));
                    branches
                });
            }
        }
        reached
    }
}

fn block_names(line: &str) -> impl Iterator<Item = &str> {
    line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.starts_with("block"))
}
