//! A register machine with integers, floats and calls. Merge explosion turns its dispatch loop into the control flow of
//! the program that it runs. `docs/writing-a-language.md` walks through it.

use std::{
    cell::{Cell, OnceCell},
    time::Instant,
};
use trufa_pe::{Flat, graph, in_interpreter};
use trufa_truffle::{
    Activation, Arguments, CallTarget, Cases, ConditionProfile, DirectCall, Exit, Frame, Jit, Language, Narrow,
    Options, Root, Runtime, Slot, Widen, specialize,
};

/// A function starts with its argument in `A`, and zero in the others.
#[derive(Clone, Copy, Debug, Flat)]
pub enum Register {
    A,
    B,
    C,
    D,
}

/// A call takes over its argument's slot and all later ones, so that slot comes after the registers.
const OUTGOING: Slot = Slot(Register::D as u32 + 1);

/// The destination comes first. A `usize` is a position in the function, or for `Call` the index of a function.
#[derive(Clone, Copy, Debug, Flat)]
pub enum Instruction {
    Load(Register, i64),
    Add(Register, Register, Register),
    Multiply(Register, Register, Register),
    Jump(usize),
    JumpIfLess(usize, Register, Register),
    Call(Register, usize, Register),
    Return(Register),
}

#[derive(Clone, Copy, Debug, PartialEq, Flat)]
enum Tag {
    Integer,
    Float,
}

/// A struct, because only rustc knows how an enum with fields lies in memory, and a frame of those cannot be virtual.
#[derive(Clone, Copy, Debug, PartialEq, Flat)]
pub struct Value {
    tag: Tag,
    #[flat(payload)]
    bits: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Flat)]
pub enum Fault {
    Interrupted,
    StackOverflow,
}

pub type Outcome = Result<Value, Fault>;

#[graph]
impl Value {
    #[inline(always)]
    pub fn integer(number: i64) -> Value {
        Value { tag: Tag::Integer, bits: number as u64 }
    }

    #[inline(always)]
    pub fn float(number: f64) -> Value {
        Value { tag: Tag::Float, bits: number.to_bits() }
    }

    #[inline(always)]
    fn to_float(self) -> f64 {
        if self.tag == Tag::Float { f64::from_bits(self.bits) } else { self.bits as i64 as f64 }
    }
}

#[graph]
impl Narrow<Value> for i64 {
    #[inline(always)]
    fn exact(value: Value) -> Option<i64> {
        if value.tag == Tag::Integer { Some(value.bits as i64) } else { None }
    }
}

#[graph]
impl Narrow<Value> for f64 {
    const CONVERTS: bool = true;

    #[inline(always)]
    fn exact(value: Value) -> Option<f64> {
        if value.tag == Tag::Float { Some(value.to_float()) } else { None }
    }

    #[inline(always)]
    fn converted(value: Value) -> Option<f64> {
        if value.tag == Tag::Integer { Some(value.to_float()) } else { None }
    }
}

#[graph]
impl Widen<i64> for Value {
    #[inline(always)]
    fn widen(number: i64) -> Value {
        Value::integer(number)
    }
}

#[graph]
impl Widen<f64> for Value {
    #[inline(always)]
    fn widen(number: f64) -> Value {
        Value::float(number)
    }
}

/// Defines an operation that wraps on two integers, and works on floats otherwise. A comparison gives 0 or 1.
macro_rules! operation {
    ($name:ident, |$a:ident, $b:ident| -> $result:ty { $($rule:tt)* }) => {
        struct $name;

        #[specialize]
        impl $name {
            #[inline(always)]
            fn apply(cases: &Cases, frame: Frame<Machine>, a: Register, b: Register) -> Value {
                let operation = &$name;
                operation.dispatch(cases, frame.get(a.slot()), frame.get(b.slot()))
            }

            #[case]
            fn integers($a: i64, $b: i64) -> i64 {
                $($rule)*
            }

            #[case]
            fn floats($a: f64, $b: f64) -> $result {
                $($rule)*
            }

            #[fallback]
            fn other(&self, _a: Value, _b: Value) -> Value {
                unreachable!("every value is a number")
            }
        }
    };
}

operation!(Sum, |a, b| -> f64 { a + b });
operation!(Product, |a, b| -> f64 { a * b });
operation!(Less, |a, b| -> i64 { (a < b) as i64 });

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub function: &'static str,
    pub position: usize,
}

/// An instruction, and what the interpreter has learned about it.
#[derive(Debug)]
struct Step {
    instruction: Instruction,
    site: Site,
    cases: Cases,
    condition: ConditionProfile,
    call: DirectCall,
}

/// The root of one function.
#[derive(Debug)]
pub struct Code(Box<[Step]>);

impl Code {
    pub fn new(function: &'static str, instructions: &[Instruction]) -> Code {
        let step = |(position, &instruction)| {
            let (cases, condition, call) = Default::default();
            Step { instruction, site: Site { function, position }, cases, condition, call }
        };
        Code(instructions.iter().enumerate().map(step).collect())
    }
}

#[graph]
impl Root<Machine> for Code {
    #[explode]
    #[inline(always)]
    fn execute(&self, frame: Frame<Machine>) -> Outcome {
        for index in 0..OUTGOING.0 {
            frame.set(Slot(index), Value::integer(0));
        }
        frame.set(Register::A.slot(), frame.arguments().get(0).unwrap_or(Value::integer(0)));
        frame.release_arguments();
        self.dispatch(frame, 0)
    }
}

#[graph]
impl Code {
    /// `position` is the only local that differs between iterations, so there is one loop header for each instruction.
    #[explode(merge)]
    pub fn dispatch(&self, frame: Frame<Machine>, mut position: usize) -> Outcome {
        let began_compiled = !in_interpreter();
        loop {
            if began_compiled && in_interpreter() {
                // The graph evaluator is slow, but every call that it makes goes to native code.
                return self.dispatch(frame, position);
            }
            let (step, mut next) = (&self.0[position], position + 1);
            frame.mark(&step.site);
            match step.instruction {
                Instruction::Load(to, number) => frame.set(to.slot(), Value::integer(number)),
                Instruction::Add(to, a, b) => frame.set(to.slot(), Sum::apply(&step.cases, frame, a, b)),
                Instruction::Multiply(to, a, b) => frame.set(to.slot(), Product::apply(&step.cases, frame, a, b)),
                Instruction::Jump(target) => next = target,
                Instruction::JumpIfLess(target, a, b) => {
                    let is_less = Less::apply(&step.cases, frame, a, b);
                    if step.condition.profile(is_less.bits != 0) {
                        next = target;
                    }
                }
                Instruction::Call(to, index, argument) => {
                    let callee = frame.context().function(index);
                    frame.set(OUTGOING, frame.get(argument.slot()));
                    let result = step.call.call(callee, frame.at(&step.site), callee, frame.outgoing(OUTGOING, 1))?;
                    frame.set(to.slot(), result);
                    frame.release(OUTGOING);
                }
                Instruction::Return(from) => return Ok(frame.get(from.slot())),
            }
            if next <= position && frame.context().runtime.safepoint.is_requested() {
                return Err(Fault::Interrupted);
            }
            position = next;
        }
    }
}

#[graph]
impl Register {
    #[inline(always)]
    fn slot(self) -> Slot {
        Slot(self as u32)
    }
}

#[derive(Clone, Copy)]
pub struct Machine;

pub type Function = &'static CallTarget<Machine>;

impl Language for Machine {
    type Value = Value;
    type Context = Instance;
    type Callee = Function;
    type Site = Site;
    type Exit = Outcome;

    fn target(callee: Function) -> Function {
        callee
    }

    fn interrupt(_: &Instance, _: Activation<Self>, _: Function, _: Arguments<Self>) -> Option<Outcome> {
        Some(Err(Fault::Interrupted))
    }

    fn overflow(_: &Instance, _: Activation<Self>) -> Outcome {
        Err(Fault::StackOverflow)
    }

    fn describe(site: &Site) -> String {
        format!("{}:{}", site.function, site.position)
    }
}

#[graph]
impl Exit<Machine> for Outcome {
    type Packed = Outcome;

    fn pack(self) -> Outcome {
        self
    }

    fn unpack(packed: Outcome) -> Outcome {
        packed
    }
}

/// Functions, each with its name. Their jumps and calls must stay inside the program, or running it panics.
pub type Program = [(&'static str, &'static [Instruction])];

/// A loaded program. It is never freed.
pub struct Instance {
    pub runtime: Runtime,
    functions: OnceCell<Box<[CallTarget<Machine>]>>,
}

impl Instance {
    #[allow(unsafe_code, reason = "vouches for how the code uses its frame")]
    pub fn new(options: Options, program: &Program) -> &'static Instance {
        let instance = &*Box::leak(Box::new(Instance { runtime: Runtime::new(options), functions: OnceCell::new() }));
        let target = |&(function, instructions): &(_, &[Instruction])| {
            let (code, slots) = (Box::new(Code::new(function, instructions)), OUTGOING.0 as usize + 1);
            let site = Box::leak(Box::new(Site { function, position: 0 }));
            // SAFETY: the code uses the registers, which `execute` writes first, and `OUTGOING`, which a call writes
            // first. It keeps no frame. The targets, the instance and the site are never moved or freed.
            unsafe { CallTarget::new(instance, &instance.runtime, code, slots, Some(instructions.len()), site) }
        };
        instance.functions.get_or_init(|| program.iter().map(target).collect());
        instance
    }

    /// Calls from the host. Only a segment has a stack limit for the poll to check.
    pub fn call(&self, function: Function, argument: Value) -> Outcome {
        let call = |arguments| function.call(Activation::NONE, function, arguments);
        let outcome = self.runtime.on_new_segment(|| Arguments::lend(&[Cell::new(argument)], call));
        self.runtime.safepoint.take_requests();
        outcome.unwrap_or(Err(Fault::StackOverflow))
    }
}

#[graph]
impl Instance {
    #[boundary(stable)]
    pub fn function(&'static self, index: usize) -> Function {
        &self.functions.get().expect("the program is loaded")[index]
    }
}

pub const ZIGZAG: usize = 0;
pub const TOTAL: usize = 1;

pub const PROGRAM: &Program = {
    use {Instruction::*, Register::*};
    // Its loop is irreducible: an argument below 10 enters it at position 6, and any other at position 2.
    let zigzag = &[
        Load(D, 10),
        JumpIfLess(6, A, D),
        Add(B, B, C),
        Load(D, 1),
        Add(C, C, D),
        JumpIfLess(12, A, C),
        Multiply(D, C, C),
        Add(B, B, D),
        Load(D, 1),
        Add(C, C, D),
        JumpIfLess(12, A, C),
        Jump(2),
        Return(B),
    ];
    // The sum of `zigzag` for the argument, the argument less one, and so on down to zero.
    let total = &[Call(D, ZIGZAG, A), Add(B, B, D), Load(D, -1), Add(A, A, D), JumpIfLess(0, D, A), Return(B)];
    &[("zigzag", zigzag), ("total", total)]
};

/// Gives the result, and the seconds of the fastest round. The first rounds are those that warm up.
fn measure(jit: Jit) -> (Outcome, f64) {
    let instance = Instance::new(Options { jit, ..Options::default() }, PROGRAM);
    let round = |_| {
        let started = Instant::now();
        (instance.call(instance.function(TOTAL), Value::integer(2000)), started.elapsed().as_secs_f64())
    };
    (0..50).map(round).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are rounds")
}

fn main() {
    let ((expected, interpreted), (result, compiled)) = (measure(Jit::Off), measure(Jit::On));
    assert_eq!(result, expected);
    println!("interpreted: {:.2} ms", interpreted * 1e3);
    println!("compiled: {:.2} ms", compiled * 1e3);
    println!("ratio: {:.1}", interpreted / compiled);
}
