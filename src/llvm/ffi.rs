//! Everything that the wrapper imports from LLVM, and the strings that cross the boundary.
//!
//! llvm-sys declares LLVM 22. Before adding a function, compare it with LLVM 14's header:
//! one whose parameters have changed still links.

use std::ffi::{CStr, CString, c_char};

pub(super) use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
pub(super) use llvm_sys::comdat::{LLVMGetOrInsertComdat, LLVMSetComdat};
pub(super) use llvm_sys::core::{
    LLVMAddAlias2, LLVMAddAttributeAtIndex, LLVMAddCallSiteAttribute, LLVMAddCase, LLVMAddFunction, LLVMAddGlobal,
    LLVMAddIncoming, LLVMAddModuleFlag, LLVMAppendBasicBlockInContext, LLVMBasicBlockAsValue, LLVMBuildAShr,
    LLVMBuildAdd, LLVMBuildAlloca, LLVMBuildAnd, LLVMBuildBr, LLVMBuildCall2, LLVMBuildCast, LLVMBuildCondBr,
    LLVMBuildExtractValue, LLVMBuildFAdd, LLVMBuildFCmp, LLVMBuildFDiv, LLVMBuildFMul, LLVMBuildFNeg, LLVMBuildFSub,
    LLVMBuildICmp, LLVMBuildInBoundsGEP2, LLVMBuildInsertValue, LLVMBuildLShr, LLVMBuildLoad2, LLVMBuildMemCpy,
    LLVMBuildMemSet, LLVMBuildMul, LLVMBuildNSWAdd, LLVMBuildNSWMul, LLVMBuildNSWSub, LLVMBuildNot, LLVMBuildOr,
    LLVMBuildPhi, LLVMBuildPointerCast, LLVMBuildRet, LLVMBuildRetVoid, LLVMBuildSDiv, LLVMBuildSRem, LLVMBuildSelect,
    LLVMBuildShl, LLVMBuildStore, LLVMBuildSub, LLVMBuildSwitch, LLVMBuildUDiv, LLVMBuildURem, LLVMBuildUnreachable,
    LLVMBuildXor, LLVMConstInBoundsGEP2, LLVMConstInt, LLVMConstIntGetSExtValue, LLVMConstIntToPtr, LLVMConstNull,
    LLVMConstPointerCast, LLVMConstReal, LLVMConstStringInContext, LLVMConstStructInContext, LLVMContextCreate,
    LLVMContextDispose, LLVMContextSetDiagnosticHandler, LLVMContextSetDiscardValueNames,
    LLVMContextShouldDiscardValueNames, LLVMCountIncoming, LLVMCountParamTypes, LLVMCountParams,
    LLVMCountStructElementTypes, LLVMCreateBuilderInContext, LLVMCreateEnumAttribute,
    LLVMCreateMemoryBufferWithMemoryRangeCopy, LLVMCreateStringAttribute, LLVMCreateTypeAttribute, LLVMDisposeBuilder,
    LLVMDisposeMemoryBuffer, LLVMDisposeMessage, LLVMDisposeModule, LLVMDoubleTypeInContext, LLVMFloatTypeInContext,
    LLVMFunctionType, LLVMGetArrayLength, LLVMGetBasicBlockParent, LLVMGetBasicBlockTerminator, LLVMGetBufferSize,
    LLVMGetBufferStart, LLVMGetCallSiteEnumAttribute, LLVMGetCalledFunctionType, LLVMGetCalledValue,
    LLVMGetCurrentDebugLocation2, LLVMGetDebugLocFilename, LLVMGetDebugLocLine, LLVMGetDiagInfoDescription,
    LLVMGetDiagInfoSeverity, LLVMGetElementType, LLVMGetEntryBasicBlock, LLVMGetEnumAttributeKindForName,
    LLVMGetFirstBasicBlock, LLVMGetFirstFunction, LLVMGetFirstGlobal, LLVMGetFirstInstruction, LLVMGetFirstUse,
    LLVMGetFunctionCallConv, LLVMGetIncomingBlock, LLVMGetInlineAsm, LLVMGetInsertBlock, LLVMGetInstructionCallConv,
    LLVMGetInstructionParent, LLVMGetIntTypeWidth, LLVMGetIntrinsicDeclaration, LLVMGetLastBasicBlock, LLVMGetLinkage,
    LLVMGetMDKindIDInContext, LLVMGetModuleContext, LLVMGetNamedFunction, LLVMGetNamedGlobal,
    LLVMGetNamedMetadataOperands, LLVMGetNextBasicBlock, LLVMGetNextFunction, LLVMGetNextGlobal,
    LLVMGetNextInstruction, LLVMGetNextUse, LLVMGetNumOperands, LLVMGetNumSuccessors, LLVMGetOperand, LLVMGetParam,
    LLVMGetParamTypes, LLVMGetPoison, LLVMGetSuccessor, LLVMGetTypeKind, LLVMGetUser, LLVMGetValueName2,
    LLVMGlobalGetValueType, LLVMGlobalSetMetadata, LLVMInsertIntoBuilder, LLVMInstructionRemoveFromParent,
    LLVMIntTypeInContext, LLVMIsAAllocaInst, LLVMIsABitCastInst, LLVMIsACallInst, LLVMIsAConstantExpr,
    LLVMIsAConstantInt, LLVMIsAFunction, LLVMIsAPHINode, LLVMIsConstant, LLVMIsDeclaration, LLVMIsFunctionVarArg,
    LLVMLookupIntrinsicID, LLVMMDNodeInContext2, LLVMMDStringInContext2, LLVMMetadataAsValue,
    LLVMModuleCreateWithNameInContext, LLVMMoveBasicBlockAfter, LLVMPointerType, LLVMPositionBuilder,
    LLVMPositionBuilderAtEnd, LLVMPositionBuilderBefore, LLVMPrintModuleToString, LLVMPrintTypeToString,
    LLVMPrintValueToString, LLVMReplaceAllUsesWith, LLVMSetAlignment, LLVMSetCurrentDebugLocation2,
    LLVMSetFunctionCallConv, LLVMSetGlobalConstant, LLVMSetInitializer, LLVMSetInstructionCallConv, LLVMSetLinkage,
    LLVMSetMetadata, LLVMSetModuleIdentifier, LLVMSetOperand, LLVMSetSection, LLVMSetSourceFileName, LLVMSetTailCall,
    LLVMSetTarget, LLVMSetThreadLocal, LLVMSetUnnamedAddress, LLVMSetValueName2, LLVMSetVisibility, LLVMSetVolatile,
    LLVMStructGetTypeAtIndex, LLVMStructTypeInContext, LLVMTypeOf, LLVMValueAsMetadata, LLVMVectorType,
    LLVMVoidTypeInContext,
};
pub(super) use llvm_sys::debuginfo::{
    LLVMCreateDIBuilder, LLVMDIBuilderCreateArrayType, LLVMDIBuilderCreateAutoVariable, LLVMDIBuilderCreateBasicType,
    LLVMDIBuilderCreateCompileUnit, LLVMDIBuilderCreateDebugLocation, LLVMDIBuilderCreateEnumerationType,
    LLVMDIBuilderCreateEnumerator, LLVMDIBuilderCreateExpression, LLVMDIBuilderCreateFile,
    LLVMDIBuilderCreateForwardDecl, LLVMDIBuilderCreateFunction, LLVMDIBuilderCreateGlobalVariableExpression,
    LLVMDIBuilderCreateLexicalBlock, LLVMDIBuilderCreateMemberType, LLVMDIBuilderCreateParameterVariable,
    LLVMDIBuilderCreatePointerType, LLVMDIBuilderCreateStructType, LLVMDIBuilderCreateSubroutineType,
    LLVMDIBuilderFinalize, LLVMDIBuilderGetOrCreateSubrange, LLVMDIFileGetFilename, LLVMDIFlagArtificial,
    LLVMDIFlagPrototyped, LLVMDIFlagZero, LLVMDIFlags, LLVMDILocationGetColumn, LLVMDILocationGetInlinedAt,
    LLVMDILocationGetLine, LLVMDILocationGetScope, LLVMDIScopeGetFile, LLVMDWARFEmissionKind, LLVMDWARFSourceLanguage,
    LLVMDebugMetadataVersion, LLVMDisposeDIBuilder, LLVMGetMetadataKind, LLVMInstructionGetDebugLoc,
    LLVMInstructionSetDebugLoc, LLVMMetadataKind, LLVMMetadataReplaceAllUsesWith, LLVMSetSubprogram,
    LLVMStripModuleDebugInfo, LLVMTemporaryMDNode,
};
pub(super) use llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
pub(super) use llvm_sys::ir_reader::LLVMParseIRInContext;
pub(super) use llvm_sys::prelude::*;
pub(super) use llvm_sys::target::{
    LLVMDisposeTargetData, LLVMInitializeAArch64AsmPrinter, LLVMInitializeAArch64Target,
    LLVMInitializeAArch64TargetInfo, LLVMInitializeAArch64TargetMC, LLVMInitializeX86AsmParser,
    LLVMInitializeX86AsmPrinter, LLVMInitializeX86Target, LLVMInitializeX86TargetInfo, LLVMInitializeX86TargetMC,
    LLVMSetModuleDataLayout,
};
pub(super) use llvm_sys::target_machine::{
    LLVMCodeGenFileType, LLVMCodeGenOptLevel, LLVMCodeModel, LLVMCreateTargetDataLayout, LLVMCreateTargetMachine,
    LLVMDisposeTargetMachine, LLVMGetHostCPUFeatures, LLVMGetHostCPUName, LLVMGetTargetFromTriple, LLVMRelocMode,
    LLVMTargetMachineEmitToMemoryBuffer, LLVMTargetMachineRef,
};
pub(super) use llvm_sys::transforms::pass_builder::{
    LLVMCreatePassBuilderOptions, LLVMDisposePassBuilderOptions, LLVMPassBuilderOptionsSetLoopInterleaving,
    LLVMPassBuilderOptionsSetLoopUnrolling, LLVMPassBuilderOptionsSetLoopVectorization,
    LLVMPassBuilderOptionsSetSLPVectorization, LLVMRunPasses,
};
pub(super) use llvm_sys::{
    LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex, LLVMDiagnosticSeverity, LLVMInlineAsmDialect,
    LLVMIntPredicate, LLVMLinkage, LLVMModuleFlagBehavior, LLVMOpcode, LLVMRealPredicate, LLVMTypeKind,
    LLVMUnnamedAddr, LLVMVisibility,
};
pub(super) use llvm_sys::{LLVMIntPredicate::*, LLVMRealPredicate::*};

#[cfg(not(llvm_17))]
pub(super) use llvm_sys::core::LLVMArrayType;
#[cfg(llvm_17)]
pub(super) use llvm_sys::core::{LLVMArrayType2, LLVMReplaceMDNodeOperandWith};
#[cfg(llvm_19)]
pub(super) use llvm_sys::debuginfo::LLVMDIBuilderInsertDeclareRecordAtEnd as LLVMDIBuilderInsertDeclareAtEnd;

#[cfg(not(llvm_17))]
unsafe extern "C" {
    /// The method that `LLVMReplaceMDNodeOperandWith` calls in later versions.
    #[link_name = "_ZN4llvm6MDNode18replaceOperandWithEjPNS_8MetadataE"]
    pub(super) fn replace_operand(node: LLVMMetadataRef, index: u32, operand: LLVMMetadataRef);
}

#[cfg(not(llvm_19))]
unsafe extern "C" {
    pub(super) fn LLVMDIBuilderInsertDeclareAtEnd(
        builder: LLVMDIBuilderRef,
        storage: LLVMValueRef,
        variable: LLVMMetadataRef,
        expression: LLVMMetadataRef,
        location: LLVMMetadataRef,
        block: LLVMBasicBlockRef,
    ) -> LLVMValueRef;
}

/// Values are made without a name, which needs no allocation, and are named afterwards.
pub(super) const UNNAMED: *const c_char = c"".as_ptr();

/// The length of a list, as the C API takes it.
pub(super) fn count<T>(items: &[T]) -> u32 {
    items.len().try_into().expect("a list for LLVM has fewer than 2^32 items")
}

pub(crate) fn c_string(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|_| format!("{text:?} contains a NUL character"))
}

/// Copies and frees a message.
///
/// # Safety
/// `message` is a string that LLVM allocated for the caller.
pub(super) unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: The caller owns the string, and it is not read after it is freed.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeMessage(message);
        text
    }
}

/// Consumes an error.
///
/// # Safety
/// `error` is null, or an error that the caller owns.
pub(crate) unsafe fn take_error(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: Asking for the message frees the error, and gives us the message to free.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(text)
    }
}
