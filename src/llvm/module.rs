//! The owner of everything else.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::{fmt, ptr};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::ffi::*;
use super::target::Machine;
use super::{Intrinsic, Target};

/// Whether instructions and blocks keep their names. Only people need them, and they cost time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueNames {
    Keep,
    Discard,
}

pub(super) type RawList<T> = SmallVec<[T; 8]>;

/// A module under construction. It has a context of its own, so threads share nothing.
pub struct Module {
    pub(super) context: LLVMContextRef,
    pub(super) raw: LLVMModuleRef,
    pub(super) machine: Machine,
    pub(super) names: ValueNames,
    pub(super) pointer: LLVMTypeRef,
    /// Null until debug information is asked for.
    pub(super) debug_builder: Cell<LLVMDIBuilderRef>,
    pub(super) intrinsics: RefCell<FxHashMap<(Intrinsic, RawList<LLVMTypeRef>), LLVMValueRef>>,
    /// Where the context reports errors. Left to itself, it would print them and exit.
    errors: *mut Vec<String>,
}

// SAFETY: All that the pointers reach belongs to this module alone, and a handle's borrow keeps
// the module from moving to another thread while the handle exists.
unsafe impl Send for Module {}

/// A reference to something that a module owns.
pub(super) trait Handle {
    type Raw;

    fn parts(&self) -> (&Module, Self::Raw);
}

impl Module {
    pub fn new(name: &str, target: &Target, names: ValueNames) -> Self {
        let machine = Machine::new(target);
        let errors = Box::into_raw(Box::default());
        // SAFETY: LLVM copies the strings, and `errors` is freed only after the context.
        unsafe {
            let context = LLVMContextCreate();
            LLVMContextSetDiagnosticHandler(context, Some(record_error), errors as *mut c_void);
            let raw = LLVMModuleCreateWithNameInContext(UNNAMED, context);
            LLVMSetModuleIdentifier(raw, name.as_ptr().cast(), name.len());
            LLVMSetSourceFileName(raw, name.as_ptr().cast(), name.len());
            LLVMSetTarget(raw, target.architecture().c_triple().as_ptr());
            let layout = LLVMCreateTargetDataLayout(machine.raw);
            LLVMSetModuleDataLayout(raw, layout);
            LLVMDisposeTargetData(layout);
            LLVMContextSetDiscardValueNames(context, (names == ValueNames::Discard).into());
            let pointer = LLVMPointerType(LLVMIntTypeInContext(context, 8), 0);
            let (debug_builder, intrinsics) = (Cell::new(ptr::null_mut()), RefCell::default());
            Self { context, raw, machine, names, pointer, debug_builder, intrinsics, errors }
        }
    }

    /// Unwraps a handle, which must be one of this module's.
    #[track_caller]
    pub(super) fn own<H: Handle>(&self, handle: H) -> H::Raw {
        let (owner, raw) = handle.parts();
        assert!(ptr::eq(self, owner), "the handle belongs to another module");
        raw
    }

    pub(super) fn own_all<H: Handle + Copy>(&self, handles: &[H]) -> RawList<H::Raw> {
        handles.iter().map(|&handle| self.own(handle)).collect()
    }

    /// Fails if LLVM has reported errors since the last call.
    pub(super) fn take_errors(&mut self) -> Result<(), String> {
        // SAFETY: The list is live, and LLVM is not running to write to it.
        let errors = std::mem::take(unsafe { &mut *self.errors });
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n")) }
    }

    pub(super) fn finish_debug_info(&mut self) {
        let builder = self.debug_builder.replace(ptr::null_mut());
        if !builder.is_null() {
            // SAFETY: The builder is ours, and `&mut self` shows that no handle to it is left.
            unsafe {
                LLVMDIBuilderFinalize(builder);
                LLVMDisposeDIBuilder(builder);
            }
        }
    }
}

/// Warnings and remarks are about the IR, which the user did not write, so they are dropped.
extern "C" fn record_error(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic, and the list that `Module::new` registered.
    unsafe {
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            let message = take_message(LLVMGetDiagInfoDescription(diagnostic));
            (*errors.cast::<Vec<String>>()).push(message);
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: The module is live, and the text is ours to free.
        formatter.write_str(&unsafe { take_message(LLVMPrintModuleToString(self.raw)) })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        self.finish_debug_info();
        // SAFETY: No handle is left. The context frees the module with itself.
        unsafe {
            LLVMContextDispose(self.context);
            drop(Box::from_raw(self.errors));
        }
    }
}
