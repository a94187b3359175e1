//! What can be done with a finished module: optimising it and turning it into machine code.

use std::{fmt, ptr, slice};

use super::Module;
use super::ffi::*;
use super::inspect::linked_list;

/// A module that has passed the verifier, which LLVM's passes take for granted.
///
/// Passes delete values, so it gives out no handles to build with.
pub struct VerifiedModule(pub(super) Module);

/// Which loop transformations the `default<On>` pipelines include.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PassOptions {
    pub vectorize_loops: bool,
    pub vectorize_slp: bool,
    pub unroll_loops: bool,
    pub interleave_loops: bool,
}

impl Module {
    /// Finishes the debug information and checks the module. An error is a bug in its maker.
    pub fn verify(mut self) -> Result<VerifiedModule, String> {
        self.finish_debug_info();
        let action = LLVMVerifierFailureAction::LLVMReturnStatusAction;
        let mut message = ptr::null_mut();
        // SAFETY: The module is live. LLVM always writes a message, which is ours to free.
        let (broken, message) = unsafe { (LLVMVerifyModule(self.raw, action, &mut message), take_message(message)) };
        if broken == 0 { Ok(VerifiedModule(self)) } else { Err(message) }
    }
}

impl VerifiedModule {
    /// Runs a pipeline in the syntax of `opt -passes`, such as `default<O2>`.
    pub fn run_passes(&mut self, pipeline: &str, options: PassOptions) -> Result<(), String> {
        let pipeline = c_string(pipeline)?;
        // SAFETY: The module is valid, and `&mut self` shows that nothing refers into it.
        unsafe {
            let raw = LLVMCreatePassBuilderOptions();
            LLVMPassBuilderOptionsSetLoopVectorization(raw, options.vectorize_loops.into());
            LLVMPassBuilderOptionsSetSLPVectorization(raw, options.vectorize_slp.into());
            LLVMPassBuilderOptionsSetLoopUnrolling(raw, options.unroll_loops.into());
            LLVMPassBuilderOptionsSetLoopInterleaving(raw, options.interleave_loops.into());
            let error = LLVMRunPasses(self.0.raw, pipeline.as_ptr(), self.0.machine.raw, raw);
            LLVMDisposePassBuilderOptions(raw);
            take_error(error)?;
        }
        self.0.take_errors()
    }

    /// Gives each function and variable a section of its own, so that a linker can drop those that are unused.
    /// The C API has no option for that, but it is what LLVM does for the members of a COMDAT group.
    pub fn separate_sections(&mut self) {
        use LLVMLinkage::{LLVMExternalLinkage, LLVMInternalLinkage};
        let module = self.0.raw;
        // SAFETY: Neither list changes, only definitions join a group, and LLVM ends each name with a 0.
        unsafe {
            let functions = linked_list(LLVMGetFirstFunction(module), LLVMGetNextFunction);
            for symbol in functions.chain(linked_list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal)) {
                if LLVMIsDeclaration(symbol) == 0
                    && matches!(LLVMGetLinkage(symbol), LLVMExternalLinkage | LLVMInternalLinkage)
                {
                    LLVMSetComdat(symbol, LLVMGetOrInsertComdat(module, LLVMGetValueName2(symbol, &mut 0)));
                }
            }
        }
    }

    pub fn strip_debug_info(&mut self) {
        // SAFETY: The module is valid, and `&mut self` shows that nothing refers into it.
        unsafe { LLVMStripModuleDebugInfo(self.0.raw) };
    }

    /// An ELF relocatable object.
    pub fn emit_object(self) -> Result<Vec<u8>, String> {
        self.emit(LLVMCodeGenFileType::LLVMObjectFile)
    }

    pub fn emit_assembly(self) -> Result<String, String> {
        let text = self.emit(LLVMCodeGenFileType::LLVMAssemblyFile)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    /// The back end rewrites the IR as it goes, so this uses the module up.
    fn emit(mut self, kind: LLVMCodeGenFileType) -> Result<Vec<u8>, String> {
        let (machine, module) = (self.0.machine.raw, self.0.raw);
        let (mut error, mut buffer) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: The module is valid. LLVM always makes a buffer, and a message if it fails.
        let bytes = unsafe {
            let failed = LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, &mut error, &mut buffer);
            let start = LLVMGetBufferStart(buffer).cast::<u8>();
            let bytes = slice::from_raw_parts(start, LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            if failed != 0 {
                return Err(take_message(error));
            }
            bytes
        };
        self.0.take_errors().map(|()| bytes)
    }
}

impl fmt::Display for VerifiedModule {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
