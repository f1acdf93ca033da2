//! Calls of native code, and inline allocation.

use super::{
    lower::{Lowering, TRUSTED},
    trampoline,
};
use crate::{
    Allocator,
    ssa::{Call, Word},
    subset::native::{ARGUMENT_REGISTERS, RESULT_REGISTERS},
};
use cranelift_codegen::ir::{InstBuilder, Value, condcodes::IntCC, types::I64};
use std::mem::offset_of;

impl Lowering<'_> {
    pub fn call(&mut self, call: &Call) {
        if let Some(state) = call.state {
            self.record_safepoint(state);
        }
        let target = self.integer(call.target);
        let in_registers = if call.function.effects.is_cold {
            self.call_cold(target, &call.arguments);
            Vec::new()
        } else {
            self.call_plainly(target, &call.arguments, call.results.len())
        };
        for (index, value) in call.results.iter().enumerate() {
            let word = in_registers.get(index).copied().unwrap_or_else(|| self.load_word(self.buffer, index));
            self.define(*value, word);
        }
    }

    fn call_plainly(&mut self, target: Value, words: &[Word], results: usize) -> Vec<Value> {
        let mut arguments: Vec<Value> = words.iter().take(ARGUMENT_REGISTERS).map(|word| self.integer(*word)).collect();
        if words.len() > ARGUMENT_REGISTERS || results > RESULT_REGISTERS {
            for (index, word) in words.iter().enumerate().skip(ARGUMENT_REGISTERS) {
                self.store_word(self.buffer, index, *word);
            }
            arguments.resize(ARGUMENT_REGISTERS, target);
            arguments.push(self.builder.ins().stack_addr(I64, self.buffer, 0));
        }
        self.call_in_registers(target, &arguments)
    }

    pub fn call_in_registers(&mut self, target: Value, arguments: &[Value]) -> Vec<Value> {
        let signature =
            self.builder.import_signature(trampoline::words(self.convention, arguments.len(), RESULT_REGISTERS));
        let call = self.builder.ins().call_indirect(signature, target, arguments);
        self.builder.inst_results(call).to_vec()
    }

    /// Leaves the result in the buffer.
    fn call_cold(&mut self, target: Value, words: &[Word]) {
        self.reserve(self.buffer, ARGUMENT_REGISTERS);
        words.iter().enumerate().for_each(|(index, word)| self.store_word(self.buffer, index, *word));
        let buffer = self.builder.ins().stack_addr(I64, self.buffer, 0);
        let (signature, trampoline) =
            (self.builder.import_signature(trampoline::signature()), self.integer(Word::Constant(self.trampoline)));
        self.builder.ins().call_indirect(signature, trampoline, &[target, buffer]);
    }

    pub fn allocate(&mut self, allocator: u64, size: u32) -> Value {
        let [cursor, limit, refill] =
            [offset_of!(Allocator, cursor), offset_of!(Allocator, limit), offset_of!(Allocator, refill)]
                .map(|offset| offset as i32);
        let [bump, exhausted, done] = [(); 3].map(|()| self.builder.create_block());
        let object = self.builder.append_block_param(done, I64);
        self.builder.set_cold_block(exhausted);

        let (base, size) = (self.integer(Word::Constant(allocator)), self.integer(Word::Constant(size.into())));
        let start = self.builder.ins().load(I64, TRUSTED, base, cursor);
        let end = self.builder.ins().iadd(start, size);
        let limit = self.builder.ins().load(I64, TRUSTED, base, limit);
        let overruns = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, end, limit);
        self.builder.ins().brif(overruns, exhausted, &[], bump, &[]);

        self.builder.switch_to_block(bump);
        self.builder.ins().store(TRUSTED, end, base, cursor);
        self.builder.ins().jump(done, &[start.into()]);

        self.builder.switch_to_block(exhausted);
        let refill = self.builder.ins().load(I64, TRUSTED, base, refill);
        self.call_cold(refill, &[Word::Constant(allocator)]);
        let refilled = self.load_word(self.buffer, 0);
        self.builder.ins().jump(done, &[refilled.into()]);

        self.builder.switch_to_block(done);
        object
    }
}
