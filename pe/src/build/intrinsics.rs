//! Functions that write their instructions straight into the caller's graph.

use super::{Builder, Handle, Operator, places::Place};
use crate::{
    Layout,
    graph::{Directive, Instruction, Mutability, Op, Operand},
};

/// A call of an intrinsic. A method's receiver is its first argument.
pub struct Call<'a> {
    pub(super) builder: &'a Builder,
    pub(super) arguments: &'a [Handle],
    pub(super) result: &'static Layout,
}

impl Call<'_> {
    fn cell(&self) -> Place {
        self.builder.pointee(self.arguments[0])
    }

    fn element(&self, size: usize) -> Place {
        self.builder.indexed(self.cell(), self.arguments[1], size)
    }

    pub(super) fn operand(&self, index: usize) -> Operand {
        self.arguments.get(index).map_or(Operand::Constant(0), |argument| self.builder.operand(*argument))
    }

    pub(super) fn give(&self, word: Operand) -> Handle {
        self.builder.assemble(self.result, [word])
    }
}

pub(crate) fn get(call: &Call, mutability: Mutability) -> Handle {
    call.builder.load(call.cell(), call.result, mutability)
}

pub(crate) fn set(call: &Call, mutability: Mutability) -> Handle {
    call.builder.store(call.cell(), call.arguments[1], mutability);
    call.builder.unit().0
}

pub(crate) fn get_element(call: &Call, size: usize, mutability: Mutability) -> Handle {
    call.builder.load(call.element(size), call.result, mutability)
}

pub(crate) fn set_element(call: &Call, size: usize, mutability: Mutability) -> Handle {
    call.builder.store(call.element(size), call.arguments[2], mutability);
    call.builder.unit().0
}

pub(crate) fn element_address(call: &Call, size: usize) -> Handle {
    call.give(Operand::Register(call.builder.address(call.element(size))))
}

pub(crate) fn directive(call: &Call, directive: Directive) -> Handle {
    let operands = call.arguments.iter().flat_map(|argument| call.builder.operands(*argument)).collect();
    let (result, first) = call.builder.allocate(call.result);
    call.builder.emit(Instruction::Direct { to: (call.result.words() == 1).then_some(first), directive, operands });
    result
}

pub(crate) fn operate(call: &Call, op: Op) -> Handle {
    call.give(call.builder.operate(op, call.operand(0), call.operand(1)))
}

pub(crate) fn arithmetic(call: &Call, operator: Operator) -> Handle {
    call.builder.arithmetic_words(operator, call.arguments[0], call.arguments[1])
}

pub(crate) fn reinterpret(call: &Call) -> Handle {
    call.give(call.operand(0))
}
