//! The way to a cold callee.
//!
//! Cranelift's register allocator ignores coldness, so an ordinary call that is never made still spills the loop
//! around it. This trampoline keeps every register. Such a function cannot return values, so all words go through the
//! buffer.

use super::module::Module;
use crate::{
    Bailout,
    subset::native::{ARGUMENT_REGISTERS, RESULT_REGISTERS},
};
use cranelift_codegen::{
    ir::{AbiParam, Function, InstBuilder, MemFlagsData, Signature, UserFuncName, types::I64},
    isa::CallConv,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use once_cell::sync::OnceCell;

pub fn words(convention: CallConv, parameters: usize, results: usize) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        returns: vec![AbiParam::new(I64); results],
        call_conv: convention,
    }
}

/// It takes the callee and the buffer.
pub fn signature() -> Signature {
    words(CallConv::PreserveAll, 2, 0)
}

pub fn address() -> Result<u64, Bailout> {
    static ADDRESS: OnceCell<u64> = OnceCell::new();
    ADDRESS.get_or_try_init(build).copied()
}

fn build() -> Result<u64, Bailout> {
    let module = Box::leak(Box::new(Module::new(true)?));
    let mut function = Function::with_name_signature(UserFuncName::default(), signature());
    let mut context = FunctionBuilderContext::new();
    let mut builder = FunctionBuilder::new(&mut function, &mut context);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let (callee, buffer) = (builder.block_params(block)[0], builder.block_params(block)[1]);

    let load = |index| builder.ins().load(I64, MemFlagsData::trusted(), buffer, 8 * index as i32);
    let arguments: Vec<_> = (0..ARGUMENT_REGISTERS).map(load).chain([buffer]).collect();
    let native = builder.import_signature(words(module.convention(), arguments.len(), RESULT_REGISTERS));
    let call = builder.ins().call_indirect(native, callee, &arguments);
    for (index, result) in (0..).zip(builder.inst_results(call).to_vec()) {
        builder.ins().store(MemFlagsData::trusted(), result, buffer, 8 * index);
    }
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.configuration());
    Ok(module.define(function, false)?.address as u64)
}
