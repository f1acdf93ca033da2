//! Labels, loops and early exits.

use super::{Builder, Handle, Location, Operator, Var, operators::Integer};
use crate::{
    Flat, Layout,
    graph::{Instruction, Op, Operand, Position},
};

#[derive(Clone, Copy)]
pub struct Label(pub(super) Position);

/// The state of a `for` loop. `unfinished` is there for a closed range, which may end at the largest integer.
pub struct Cursor<T> {
    start: Var<T>,
    end: Var<T>,
    unfinished: Option<Var<bool>>,
}

/// What `?` applies to, in a function that returns an `Out`.
#[diagnostic::on_unimplemented(message = "in graph code, `?` passes the same error type on unchanged")]
pub trait Fallible<Out> {
    type Value;
    /// The case that goes on, and the one that returns.
    const CASES: [&str; 2];
}

impl<T, U> Fallible<Option<U>> for Option<T> {
    type Value = T;
    const CASES: [&str; 2] = ["Some", "None"];
}

impl<T, U, E> Fallible<Result<U, E>> for Result<T, E> {
    type Value = T;
    const CASES: [&str; 2] = ["Ok", "Err"];
}

impl Builder {
    #[inline(never)]
    pub fn label(&self) -> Label {
        Label(self.labels.replace(self.labels.get() + 1))
    }

    #[inline(never)]
    pub fn bind(&self, label: Label) {
        self.emit(Instruction::Label(label.0));
    }

    #[inline(never)]
    pub fn jump(&self, label: Label) {
        self.emit(Instruction::Jump(label.0));
    }

    #[inline(never)]
    pub fn jump_if(&self, condition: Var<bool>, is: bool, label: Label) {
        self.emit(Instruction::JumpIf { condition: self.operand(condition.0), is, to: label.0 });
    }

    #[inline(always)]
    pub fn leave<T>(&self, label: Label) -> Var<T> {
        Var::new(self.diverge(Instruction::Jump(label.0)))
    }

    #[inline(always)]
    pub fn trap<T>(&self, message: &'static str) -> Var<T> {
        Var::new(self.diverge(Instruction::Trap(message)))
    }

    #[inline(never)]
    fn diverge(&self, instruction: Instruction) -> Handle {
        self.emit(instruction);
        self.locate(Location::Nowhere)
    }

    /// Panics unless the condition is as given, as native code does.
    pub(super) fn check(&self, condition: Operand, is: bool, message: &'static str) {
        let fine = self.label();
        self.emit(Instruction::JumpIf { condition, is, to: fine.0 });
        self.emit(Instruction::Trap(message));
        self.bind(fine);
    }

    #[inline(always)]
    pub fn finish<T>(&self, result: Var<T>, end: Label) {
        self.finish_words(result.0, end);
    }

    #[inline(never)]
    fn finish_words(&self, result: Handle, end: Label) {
        self.bind(end);
        self.emit(Instruction::Return(self.operands(result).collect()));
    }

    /// Gives the label of the back edge. The next two are those of the loop's head and its end.
    #[inline(never)]
    pub fn begin_loop(&self) -> Label {
        let (latch, head, end) = (self.label(), self.label(), self.label());
        self.emit(Instruction::Loop { label: head.0, end: end.0 });
        latch
    }

    #[inline(never)]
    pub fn end_loop(&self, latch: Label, exit: Label) {
        self.bind(latch);
        self.jump(Label(latch.0 + 1));
        self.bind(Label(latch.0 + 2));
        self.bind(exit);
    }

    /// A scalar has no cases, so such a pattern would always match. It is a constant that is not named in capitals, or
    /// it relies on rustc to look through a reference:
    ///
    /// ```compile_fail,E0080
    /// #[trufa_pe::graph]
    /// fn is_absent(optional: &Option<u8>) -> bool {
    ///     matches!(optional, None)
    /// }
    /// assert!(trufa_pe::function!(is_absent).listing().is_some());
    /// ```
    #[inline(always)]
    pub fn expect_case<T: Flat>(&self, value: Var<T>, case: &str, mismatch: Label) {
        const {
            let is_scalar = matches!(T::LAYOUT, Layout::Scalar { .. });
            assert!(!is_scalar, "graph code matches a reference after `*`, and a constant by two or more capitals");
        }
        self.jump_on_case(value.0, case, false, mismatch);
    }

    #[inline(never)]
    fn jump_on_case(&self, value: Handle, case: &str, is: bool, label: Label) {
        let (first, layout) = self.registers(value);
        let Some(discriminant) = layout.discriminant(case) else { return };
        let first = Operand::Register(first);
        self.emit(if let Layout::Variants { cases: [_, _], .. } = layout {
            Instruction::JumpIf { condition: first, is: is == (discriminant == 1), to: label.0 }
        } else {
            let condition = self.operate(Op::Equal, first, Operand::Constant(discriminant));
            Instruction::JumpIf { condition, is, to: label.0 }
        });
    }

    #[inline(always)]
    pub fn attempt<T: Fallible<Out>, Out>(&self, attempted: Var<T>, out: Var<Out>, end: Label) -> Var<T::Value> {
        Var::new(self.attempt_words(attempted.0, &T::CASES, out.0, end))
    }

    #[inline(never)]
    fn attempt_words(&self, attempted: Handle, [success, failure]: &[&str; 2], out: Handle, end: Label) -> Handle {
        let fine = self.label();
        self.jump_on_case(attempted, success, true, fine);
        let error = (*failure == "Err").then(|| ("0", self.part_words(attempted, failure, "0")));
        self.assign_words(out, self.construct_words(self.registers(out).1, failure, error.as_slice()));
        self.jump(end);
        self.bind(fine);
        self.part_words(attempted, success, "0")
    }

    pub fn range<T: Integer>(&self, start: Var<T>, end: Var<T>, is_closed: bool) -> Cursor<T> {
        let unfinished = is_closed.then(|| self.compare(Operator::LessOrEqual, start, end));
        Cursor { start: self.read(start), end: self.read(end), unfinished }
    }

    /// Gives the next item, or jumps to `exit`.
    pub fn advance<T: Integer>(&self, cursor: Cursor<T>, reversed: bool, exit: Label) -> Var<T> {
        let Cursor { start, end, unfinished } = cursor;
        let more = self.compare(Operator::Less, start, end);
        self.jump_if(unfinished.unwrap_or(more), false, exit);
        if let Some(unfinished) = unfinished {
            self.assign(unfinished, more);
        }
        let one = Var::new(self.assemble(T::LAYOUT, [Operand::Constant(1)]));
        if reversed {
            self.assign(end, self.arithmetic(Operator::Subtract, end, one));
            return self.read(end);
        }
        let item = self.read(start);
        self.assign(start, self.arithmetic(Operator::Add, start, one));
        item
    }
}
