//! Giving each call of an optimised module a symbol of its own, so that its relocation tells it from the others.

use std::{ptr, slice};

use super::attribute::kind;
use super::ffi::*;
use super::inspect::linked_list;
use super::{Convention, VerifiedModule};

/// One debug location of a call.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallLocation<'a> {
    pub file: &'a [u8],
    pub line: u32,
    pub column: u32,
}

impl VerifiedModule {
    /// Redirects each `nomerge` call to a new function with no body. `name` is given the callee's name, and the call's
    /// locations from the innermost inlined function out. Only the tail convention's calls may still become jumps.
    pub fn rename_callees(&mut self, mut name: impl FnMut(&[u8], &[CallLocation]) -> Vec<u8>) {
        let (module, no_merge, mut locations) = (self.0.raw, kind("nomerge"), Vec::new());
        // SAFETY: `&mut self` shows that nothing refers into the module. Functions are only added, at the end of their
        // list, and each has the type that its call expects. The names outlive their use.
        unsafe {
            let functions = linked_list(LLVMGetFirstFunction(module), LLVMGetNextFunction);
            let blocks = functions.flat_map(|it| linked_list(LLVMGetFirstBasicBlock(it), LLVMGetNextBasicBlock));
            let code = blocks.flat_map(|it| linked_list(LLVMGetFirstInstruction(it), LLVMGetNextInstruction));
            let is_marked = |&it: &LLVMValueRef| {
                !LLVMIsACallInst(it).is_null()
                    && !LLVMGetCallSiteEnumAttribute(it, LLVMAttributeFunctionIndex, no_merge).is_null()
            };
            for mut call in code.filter(is_marked).collect::<Vec<_>>() {
                if callee_name(call).is_none() {
                    call = make_direct(module, call);
                }
                let callee = callee_name(call).expect("it is a direct call");
                read_locations(call, &mut locations);
                let name = name(callee, &locations);
                let renamed = LLVMAddFunction(module, UNNAMED, LLVMGetCalledFunctionType(call));
                LLVMSetValueName2(renamed, name.as_ptr().cast(), name.len());
                LLVMSetOperand(call, LLVMGetNumOperands(call) as u32 - 1, renamed);
                if LLVMGetInstructionCallConv(call) != Convention::Tail as u32 {
                    LLVMSetTailCall(call, false.into());
                }
            }
        }
    }
}

/// An indirect call has no relocation. This moves it into a new function, which takes its arguments and then its
/// callee, and gives the call of that function which takes its place.
///
/// # Safety
/// It is a call in this module, and nothing refers to it but the module.
unsafe fn make_direct(module: LLVMModuleRef, call: LLVMValueRef) -> LLVMValueRef {
    // SAFETY: The parameters have the types of the operands that they replace, and the result has the call's.
    unsafe {
        let count = LLVMGetNumOperands(call) as u32;
        let mut operands: Vec<_> = (0..count).map(|index| LLVMGetOperand(call, index)).collect();
        let mut types: Vec<_> = operands.iter().map(|&operand| LLVMTypeOf(operand)).collect();
        let ty = LLVMFunctionType(LLVMTypeOf(call), types.as_mut_ptr(), count, false.into());
        let function = LLVMAddFunction(module, c"toy.runtime.indirect".as_ptr(), ty);
        LLVMSetLinkage(function, LLVMLinkage::LLVMInternalLinkage);

        let context = LLVMGetModuleContext(module);
        let builder = LLVMCreateBuilderInContext(context);
        LLVMPositionBuilderBefore(builder, call);
        let direct = LLVMBuildCall2(builder, ty, function, operands.as_mut_ptr(), count, UNNAMED);
        LLVMInstructionSetDebugLoc(direct, LLVMInstructionGetDebugLoc(call));
        LLVMReplaceAllUsesWith(call, direct);
        LLVMInstructionRemoveFromParent(call);

        LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, function, UNNAMED));
        LLVMSetCurrentDebugLocation2(builder, ptr::null_mut());
        LLVMInstructionSetDebugLoc(call, ptr::null_mut());
        LLVMInsertIntoBuilder(builder, call);
        for index in 0..count {
            LLVMSetOperand(call, index, LLVMGetParam(function, index));
        }
        LLVMSetTailCall(call, true.into());
        if LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMTypeKind::LLVMVoidTypeKind {
            LLVMBuildRetVoid(builder);
        } else {
            LLVMBuildRet(builder, call);
        }
        LLVMDisposeBuilder(builder);
        direct
    }
}

/// # Safety
/// It is a call, and its module outlives the name.
unsafe fn callee_name<'a>(call: LLVMValueRef) -> Option<&'a [u8]> {
    // SAFETY: A cast has an operand, and LLVM gives the name's length.
    unsafe {
        let mut callee = LLVMGetCalledValue(call);
        // On LLVM 14, a function that is declared in two ways is called through a cast.
        while !LLVMIsAConstantExpr(callee).is_null() && LLVMGetNumOperands(callee) == 1 {
            callee = LLVMGetOperand(callee, 0);
        }
        if LLVMIsAFunction(callee).is_null() {
            return None;
        }
        let mut length = 0;
        Some(bytes(LLVMGetValueName2(callee, &mut length).cast(), length))
    }
}

/// # Safety
/// It is an instruction, and its module outlives the locations.
unsafe fn read_locations(call: LLVMValueRef, locations: &mut Vec<CallLocation>) {
    locations.clear();
    // SAFETY: Each location has a scope, and every scope that the wrapper makes has a file.
    unsafe {
        let mut location = LLVMInstructionGetDebugLoc(call);
        while !location.is_null() {
            let mut length = 0;
            let name = LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &mut length);
            let (line, column) = (LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
            locations.push(CallLocation { file: bytes(name.cast(), length as usize), line, column });
            location = LLVMDILocationGetInlinedAt(location);
        }
    }
}

/// # Safety
/// So many bytes can be read, for as long as the result lives. With none, the address may be null.
unsafe fn bytes<'a>(start: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: The caller vouches for them.
    if length == 0 { &[] } else { unsafe { slice::from_raw_parts(start, length) } }
}
