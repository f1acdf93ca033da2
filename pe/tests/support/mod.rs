//! Compiles a function for a test.
#![allow(dead_code, reason = "each test binary uses a part")]

use trufa_pe::{
    Bailout, Code, Compiler, Flat, Function,
    decode::{self, Constants, Options, Plugins},
};

pub struct Compiled {
    pub graph: String,
    pub code: Code,
}

pub fn address<T>(object: &T) -> u64 {
    std::ptr::from_ref(object) as u64
}

pub fn compile(function: &'static Function, constants: &[u64]) -> Compiled {
    compile_with(function, &mut Constants(constants), &Options::default()).unwrap()
}

pub fn compile_with(
    function: &'static Function,
    plugins: &mut dyn Plugins,
    options: &Options,
) -> Result<Compiled, Bailout> {
    // SAFETY: tests give the addresses of objects that outlive the code.
    let ssa = unsafe { decode::decode(function, plugins, options)? };
    let mut code = Compiler { verify: true, list: true }.compile(ssa)?;
    Ok(Compiled { graph: code.take_listings().unwrap().graph, code })
}

impl Compiled {
    pub fn run<A: Flat, R: Flat>(&self, arguments: A) -> R {
        // SAFETY: tests name the function's own types.
        unsafe { trufa_pe::call(self.code.entry(), arguments) }
    }

    /// How many instructions of the graph mention this.
    pub fn count(&self, text: &str) -> usize {
        self.graph.lines().filter(|line| line.starts_with(' ') && line.contains(text)).count()
    }
}
