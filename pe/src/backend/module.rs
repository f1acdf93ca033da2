//! One `cranelift-jit` module for each compilation, since code is freed only by whole module.

use crate::{Bailout, Place};
use cranelift_codegen::{
    Context,
    ir::Function,
    isa::{CallConv, OwnedTargetIsa, TargetFrontendConfig},
    settings::{self, Configurable},
};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module as _, ModuleError, default_libcall_names};
use once_cell::sync::OnceCell;
use std::mem::ManuallyDrop;

/// With its spill slots. The poll at an entry comes after the frame is made, so its user's headroom must hold one.
const LARGEST_FRAME: u32 = 48 << 10;

pub struct Module(ManuallyDrop<JITModule>);

pub struct Defined {
    pub address: *const u8,
    pub size: usize,
    pub assembly: String,
    pub places: Vec<(u32, Place)>,
}

impl Module {
    pub fn new(verify: bool) -> Result<Module, Bailout> {
        static TARGETS: [OnceCell<OwnedTargetIsa>; 2] = [OnceCell::new(), OnceCell::new()];
        let target = TARGETS[usize::from(verify)].get_or_try_init(|| target(verify))?;
        Ok(Module(ManuallyDrop::new(JITModule::new(JITBuilder::with_isa(target.clone(), default_libcall_names())))))
    }

    /// The platform's own convention.
    pub fn convention(&self) -> CallConv {
        self.0.isa().default_call_conv()
    }

    pub fn configuration(&self) -> TargetFrontendConfig {
        self.0.target_config()
    }

    pub fn define(&mut self, function: Function, list: bool) -> Result<Defined, Bailout> {
        let id = self.0.declare_anonymous_function(&function.signature).map_err(refusal)?;
        let mut context = Context::for_function(function);
        context.set_disasm(list);
        self.0.define_function(id, &mut context).map_err(refusal)?;
        self.0.finalize_definitions().map_err(refusal)?;
        let code = context.compiled_code().expect("the function has just been compiled");
        if code.buffer.frame_layout().is_none_or(|layout| layout.frame_to_fp_offset > LARGEST_FRAME) {
            return Err(Bailout::StackFrame);
        }
        let (size, assembly) = (code.code_buffer().len(), code.vcode.clone().unwrap_or_default());
        let runs = code.buffer.get_srclocs_sorted().iter().filter(|run| !run.loc.is_default());
        let places = runs.map(|run| (run.start, run.loc.bits())).collect();
        Ok(Defined { address: self.0.get_finalized_function(id), size, assembly, places })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: the module is not used again, and whoever drops a `Code` has no activation of it left.
        #[allow(unsafe_code)]
        unsafe {
            ManuallyDrop::take(&mut self.0).free_memory();
        }
    }
}

/// Cranelift's own optimizer is off. The decoder has done its work, and it would sink computations into loops and
/// past guards.
fn target(verify: bool) -> Result<OwnedTargetIsa, Bailout> {
    let mut flags = settings::builder();
    let verify = verify.to_string();
    for (name, value) in [("opt_level", "none"), ("enable_verifier", &verify), ("unwind_info", "false")] {
        flags.set(name, value).map_err(internal)?;
    }
    cranelift_native::builder().map_err(internal)?.finish(settings::Flags::new(flags)).map_err(internal)
}

fn refusal(error: ModuleError) -> Bailout {
    match error {
        ModuleError::Allocation { .. } | ModuleError::Backend(_) => Bailout::Memory(error.to_string()),
        other => internal(other),
    }
}

fn internal(error: impl std::fmt::Debug) -> Bailout {
    Bailout::Internal(format!("{error:?}"))
}
