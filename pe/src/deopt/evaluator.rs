//! Runs an encoded graph over plain words. Every call that it makes goes to native code.

use crate::{
    Allocator, Flat, Function,
    graph::{Directive, Graph, Instruction, Operand, Position, access},
    subset::native::MOST_WORDS,
};

pub type Words = [u64; MOST_WORDS];

/// Runs a function's graph from its entry. This is the oracle that tests hold the macro against.
///
/// # Safety
/// The function is a `#[graph]` function that takes these arguments and gives an `R`.
pub unsafe fn evaluate<A: Flat, R: Flat>(function: &'static Function, arguments: A) -> R {
    let graph = Graph::of(function).expect("the function has a graph");
    let mut registers = vec![0; graph.kinds.len()];
    // SAFETY: the parameters are the first registers, and the caller vouches for the types.
    unsafe {
        arguments.put(registers.as_mut_ptr());
        R::take(run(graph, 0, &mut registers).as_ptr())
    }
}

/// Gives the words of the graph's result.
///
/// # Safety
/// The registers that are live at `position` hold what the graph's source would have there.
pub unsafe fn run(graph: &Graph, mut position: Position, registers: &mut [u64]) -> Words {
    let mut words = [0; MOST_WORDS];
    loop {
        let instruction = &graph.code[position];
        position += 1;
        for (word, operand) in words.iter_mut().zip(instruction.operands()) {
            *word = match *operand {
                Operand::Register(register) => registers[register as usize],
                Operand::Constant(bits) => bits,
            };
        }
        let [a, b, c, ..] = words;
        // SAFETY: each access and each call is one that rustc has checked in the graph's source, on the same values.
        unsafe {
            match instruction {
                Instruction::Operate { op, .. } => words[0] = op.apply(a, b),
                Instruction::Load { access, .. } => words[0] = access::read(access.address(a, b), access.width),
                Instruction::Store { access, .. } => access::write(access.address(a, b), access.width, c),
                Instruction::Invoke(invoke) => invoke.function.native.call_words(&mut words),
                Instruction::Direct { directive, .. } => {
                    words[0] = match directive {
                        Directive::InInterpreter => 1,
                        Directive::StackPointer => crate::stack_pointer() as u64,
                        Directive::Allocate => (*(a as *const Allocator)).allocate() as u64,
                        _ => 0,
                    }
                }
                Instruction::JumpIf { is, to, .. } if (a != 0) == *is => position = *to,
                Instruction::Jump(to) => position = *to,
                Instruction::Trap(message) => panic!("{message} in {}", graph.function.name),
                Instruction::Return(_) => return words,
                _ => {}
            }
        }
        instruction.results().iter().zip(words).for_each(|(register, word)| registers[*register as usize] = word);
    }
}
