//! The SSA graph that the decoder writes and the back end lowers.
//!
//! A guard is a branch to a block that ends in an exit. Blocks that the entry does not reach are left over from
//! attempts that were thrown away, and mean nothing.

mod cold_blocks;
mod dead_code;
mod dominators;
mod frame_state;
mod print;
mod verify;

pub use dominators::{DominatorTree, Flow};
pub use frame_state::{Cell, Field, FrameState, Home, Object, ObjectId, Objects, Record, Scope};

use crate::{Function, graph::Op};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::{SmallVec, smallvec};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(u32);
entity_impl!(State, "state");

/// A client's number for a source position and the inlined calls that lead to it. Zero stands for none.
pub type Place = u32;

/// What a register holds while decoding. Instructions never take a virtual word, but frame states do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Constant(u64),
    Value(Value),
    /// An address inside a virtual object.
    Virtual(ObjectId, i32),
}

/// `base + index * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub base: Word,
    pub index: Option<(Value, u32)>,
    pub offset: i32,
}

#[derive(Debug)]
pub enum Instruction {
    Operate {
        to: Value,
        op: Op,
        operands: [Word; 2],
    },
    Load {
        to: Value,
        address: Address,
        width: u8,
    },
    Store {
        address: Address,
        width: u8,
        value: Word,
    },
    /// Takes a cell from the [`Allocator`](crate::Allocator) at this address.
    Allocate {
        to: Value,
        allocator: u64,
        size: u32,
    },
    /// An address in the machine code's own stack frame.
    Locate {
        to: Value,
        area: Area,
    },
    Call(Box<Call>),
}

#[derive(Clone, Copy, Debug)]
pub enum Area {
    StackPointer,
    /// Stands for the virtual frames while a call is under way.
    Record,
    /// So many bytes into the space for the parts of virtual frames that a callee is lent.
    Lent(u32),
}

#[derive(Debug)]
pub struct Call {
    pub function: &'static Function,
    pub target: Word,
    pub arguments: Vec<Word>,
    pub results: Vec<Value>,
    /// At a safepoint, the state after the call.
    pub state: Option<State>,
}

#[derive(Debug, Default)]
pub enum Terminator {
    /// The decoder has not finished the block.
    #[default]
    Open,
    Jump(Block, Vec<Word>),
    /// The targets take no arguments.
    Branch {
        condition: Value,
        then: Block,
        otherwise: Block,
    },
    Exit(State, Reason),
    Return(Vec<Word>),
}

/// Why compiled code is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It met a [`deoptimize`](crate::deoptimize), or is about to panic.
    Guard,
    /// It met a [`transfer_to_interpreter`](crate::transfer_to_interpreter).
    Transfer,
    /// It was invalidated during a call.
    Invalidated,
    /// The stress counter ran out.
    Stress,
}

#[derive(Debug, Default)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub instructions: Vec<Instruction>,
    pub terminator: Terminator,
    /// How often it runs for each run of the entry. Without a weight of its own, it has its dominator's.
    pub frequency: f32,
}

/// A decoded compilation unit. `Display` prints it.
pub struct Ssa {
    pub(crate) root: &'static Function,
    /// The first is the entry, whose parameters are the root's.
    pub(crate) blocks: PrimaryMap<Block, BlockData>,
    /// Where each comes from.
    pub(crate) values: PrimaryMap<Value, Place>,
    pub(crate) states: PrimaryMap<State, FrameState>,
    /// The most bytes lent to one callee.
    pub(crate) lent: u32,
}

impl Ssa {
    pub(crate) const ENTRY: Block = Block(0);

    /// Runs the passes that come between decoding and lowering. Running them again changes nothing.
    pub fn optimize(&mut self) {
        dead_code::remove(self);
    }
}

impl Word {
    pub fn constant(self) -> Option<u64> {
        if let Word::Constant(bits) = self { Some(bits) } else { None }
    }

    pub fn value(self) -> Option<Value> {
        if let Word::Value(value) = self { Some(value) } else { None }
    }
}

impl Address {
    pub fn at(base: Word, offset: i32) -> Address {
        Address { base, index: None, offset }
    }

    pub fn inputs(self) -> SmallVec<[Word; 4]> {
        [self.base].into_iter().chain(self.index.map(|(index, _)| Word::Value(index))).collect()
    }
}

impl Instruction {
    pub fn inputs(&self) -> SmallVec<[Word; 4]> {
        match self {
            Instruction::Operate { operands, .. } => SmallVec::from_slice(operands),
            Instruction::Load { address, .. } => address.inputs(),
            Instruction::Store { address, value, .. } => address.inputs().into_iter().chain([*value]).collect(),
            Instruction::Allocate { .. } | Instruction::Locate { .. } => SmallVec::new(),
            Instruction::Call(call) => call.arguments.iter().copied().chain([call.target]).collect(),
        }
    }

    pub fn results(&self) -> &[Value] {
        match self {
            Instruction::Operate { to, .. } | Instruction::Load { to, .. } => std::slice::from_ref(to),
            Instruction::Allocate { to, .. } | Instruction::Locate { to, .. } => std::slice::from_ref(to),
            Instruction::Store { .. } => &[],
            Instruction::Call(call) => &call.results,
        }
    }

    pub fn state(&self) -> Option<State> {
        if let Instruction::Call(call) = self { call.state } else { None }
    }

    pub fn has_effect(&self) -> bool {
        match self {
            Instruction::Store { .. } => true,
            Instruction::Call(call) => !call.function.effects.is_pure,
            _ => false,
        }
    }
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match *self {
            Terminator::Jump(to, _) => smallvec![to],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            _ => SmallVec::new(),
        }
    }

    pub fn inputs(&self) -> SmallVec<[Word; 4]> {
        match self {
            Terminator::Jump(_, words) | Terminator::Return(words) => SmallVec::from_slice(words),
            Terminator::Branch { condition, .. } => smallvec![Word::Value(*condition)],
            Terminator::Open | Terminator::Exit(..) => SmallVec::new(),
        }
    }

    pub fn state(&self) -> Option<State> {
        if let Terminator::Exit(state, _) = self { Some(*state) } else { None }
    }
}
