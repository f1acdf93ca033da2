//! Encoded graphs: a function's code over 64-bit registers, built on first use and simplified once.
//!
//! Instructions are in source order. A jump goes forward to a `Label`, except the one that ends a `Loop`, and the last
//! instruction is the only `Return`.

pub mod access;
mod liveness;
mod op;
mod print;
mod simplify;

pub use access::{Access, Class, Mutability};
pub use op::Op;

use crate::{Function, Kind, build::Builder, subset::function::Body};
use hashbrown::HashMap;
use liveness::Liveness;
use once_cell::sync::{Lazy, OnceCell};
use std::sync::Mutex;

pub type Register = u32;

/// The index of an instruction. While a graph is being built, the number of a label.
pub type Position = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    Constant(u64),
}

#[derive(Clone)]
pub enum Instruction {
    Move {
        to: Register,
        from: Operand,
    },
    Operate {
        to: Register,
        op: Op,
        operands: [Operand; 2],
    },
    /// The address is a base and an index. The word is zero-extended.
    Load {
        to: Register,
        access: Access,
        address: [Operand; 2],
    },
    /// A base, an index and the value.
    Store {
        access: Access,
        operands: [Operand; 3],
    },
    Invoke(Box<Invoke>),
    Direct {
        to: Option<Register>,
        directive: Directive,
        operands: Vec<Operand>,
    },
    JumpIf {
        condition: Operand,
        is: bool,
        to: Position,
    },
    Jump(Position),
    Label(Position),
    /// Comes before a dynamic call, which may inline a whole tree. Paths merge here even if discriminants differ.
    Join,
    /// The head of a loop whose body reaches up to `end`.
    Loop {
        label: Position,
        end: Position,
    },
    /// Panics.
    Trap(&'static str),
    Return(Vec<Operand>),
}

#[derive(Clone)]
pub struct Invoke {
    pub function: &'static Function,
    pub arguments: Vec<Operand>,
    pub results: Vec<Register>,
    graph: OnceCell<Option<&'static Graph>>,
}

/// The functions of [`directives`](crate::subset::directives), and allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directive {
    Deoptimize,
    Transfer,
    InInterpreter,
    IsConstant,
    Forget,
    Vary,
    Annotate,
    Weigh,
    StackPointer,
    Allocate,
}

pub struct Graph {
    pub function: &'static Function,
    pub code: Vec<Instruction>,
    /// The kind of each register. The first ones are the parameters.
    pub kinds: Vec<Kind>,
    pub live: Liveness,
    pub has_loops: bool,
}

/// Graphs by the address of their builder. They describe the program's own code, so they last as long as it does.
static GRAPHS: Lazy<Mutex<HashMap<(usize, &'static str), &'static Graph>>> = Lazy::new(Mutex::default);

impl Graph {
    pub fn of(function: &'static Function) -> Option<&'static Graph> {
        Graph::beneath(function, &[])
    }

    /// The graph, unless it is among those that are being built further up.
    pub fn beneath(function: &'static Function, under_way: &[usize]) -> Option<&'static Graph> {
        let Body::Graph(build) = function.body else { return None };
        let key = (build as usize, function.name);
        let graphs = || GRAPHS.lock().expect("nothing panics under this lock");
        if under_way.contains(&key.0) {
            return None;
        }
        if let Some(graph) = graphs().get(&key) {
            return Some(graph);
        }
        let builder = Builder::new([under_way, &[key.0]].concat());
        build(&builder);
        let (mut code, mut kinds) = builder.into_parts();
        simplify::simplify(&mut code, &mut kinds, function.parameters.words());
        let has_loops = code.iter().any(|instruction| matches!(instruction, Instruction::Loop { .. }));
        let graph = Graph { function, has_loops, live: Liveness::of(&code, kinds.len()), code, kinds };
        Some(graphs().entry(key).or_insert_with(|| Box::leak(Box::new(graph))))
    }
}

impl Invoke {
    pub fn new(function: &'static Function, arguments: Vec<Operand>, results: Vec<Register>) -> Box<Invoke> {
        Box::new(Invoke { function, arguments, results, graph: OnceCell::new() })
    }

    pub fn graph(&self) -> Option<&'static Graph> {
        *self.graph.get_or_init(|| Graph::of(self.function))
    }
}

/// The slices of an instruction, shared or mutable.
macro_rules! parts {
    ($operands:ident, $results:ident, $one:path, $optional:ident $(, $mutable:tt)?) => {
        pub fn $operands(&$($mutable)? self) -> &$($mutable)? [Operand] {
            match self {
                Instruction::Move { from: one, .. } | Instruction::JumpIf { condition: one, .. } => $one(one),
                Instruction::Operate { operands, .. } | Instruction::Load { address: operands, .. } => operands,
                Instruction::Store { operands, .. } => operands,
                Instruction::Direct { operands, .. } | Instruction::Return(operands) => operands,
                Instruction::Invoke(invoke) => &$($mutable)? invoke.arguments,
                _ => &$($mutable)? [],
            }
        }

        pub fn $results(&$($mutable)? self) -> &$($mutable)? [Register] {
            match self {
                Instruction::Move { to, .. } | Instruction::Operate { to, .. } | Instruction::Load { to, .. } => $one(to),
                Instruction::Direct { to, .. } => to.$optional(),
                Instruction::Invoke(invoke) => &$($mutable)? invoke.results,
                _ => &$($mutable)? [],
            }
        }
    };
}

impl Instruction {
    parts!(operands, results, std::slice::from_ref, as_slice);
    parts!(operands_mut, results_mut, std::slice::from_mut, as_mut_slice, mut);

    pub fn target(&self) -> Option<Position> {
        match self {
            Instruction::Jump(to) | Instruction::JumpIf { to, .. } => Some(*to),
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(self, Instruction::Jump(_) | Instruction::Trap(_) | Instruction::Return(_))
    }

    /// Rewrites every label or position that it mentions.
    pub fn relabel(&mut self, mut map: impl FnMut(Position) -> Position) {
        match self {
            Instruction::Jump(to) | Instruction::JumpIf { to, .. } | Instruction::Label(to) => *to = map(*to),
            Instruction::Loop { label, end } => (*label, *end) = (map(*label), map(*end)),
            _ => {}
        }
    }

    /// Rewrites every register that it mentions.
    pub fn rename(&mut self, map: impl Fn(Register) -> Register) {
        self.results_mut().iter_mut().for_each(|register| *register = map(*register));
        for operand in self.operands_mut() {
            if let Operand::Register(register) = operand {
                *register = map(*register);
            }
        }
    }
}

impl Operand {
    pub fn register(self) -> Option<Register> {
        match self {
            Operand::Register(register) => Some(register),
            Operand::Constant(_) => None,
        }
    }
}
