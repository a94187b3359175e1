//! Functions, their signatures and their blocks.

use std::fmt;

use super::ffi::*;
use super::module::RawList;
use super::{Attribute, LoopHint, Module, Position, Type, ValueNames};

handles! {
    /// A function. It is a declaration until it has a block.
    Function(LLVMValueRef);
    /// A basic block.
    Block(LLVMBasicBlockRef);
}

/// The numbers are LLVM's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    C = 0,
    /// Guarantees that a tail call reuses the caller's frame, even without optimisation.
    Tail = 18,
}

/// All that a function and its callers must agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature<'m> {
    pub returns: Type<'m>,
    pub params: Vec<Type<'m>>,
    pub variadic: bool,
    pub convention: Convention,
    pub attributes: Vec<(Position, Attribute<'m>)>,
}

impl<'m> Signature<'m> {
    /// A C function with fixed parameters and no attributes.
    pub fn new(returns: Type<'m>, params: &[Type<'m>]) -> Self {
        let (params, attributes) = (params.to_vec(), Vec::new());
        Self { returns, params, variadic: false, convention: Convention::C, attributes }
    }

    pub(super) fn function_type(&self, module: &Module) -> LLVMTypeRef {
        let mut params: RawList<_> = self.params.iter().map(|&ty| module.own_sized(ty)).collect();
        // LLVM 14 wants these parameters to point to the attribute's type.
        for &entry in &self.attributes {
            use Attribute::{ByValue, StructReturn};
            if let (Position::Param(index), ByValue(ty) | StructReturn(ty)) = entry {
                // SAFETY: The type is a sized type of this module.
                params[index as usize] = unsafe { LLVMPointerType(module.own_sized(ty), 0) };
            }
        }
        let (returns, length) = (module.own(self.returns), count(&params));
        // SAFETY: The types are this module's, and no parameter is void.
        unsafe { LLVMFunctionType(returns, params.as_mut_ptr(), length, self.variadic.into()) }
    }
}

impl Module {
    /// If a symbol has this name already, the new one gets a suffix.
    pub fn add_function(&self, name: &str, signature: &Signature) -> Function<'_> {
        // SAFETY: The type is a function type of this module.
        let raw = unsafe { LLVMAddFunction(self.raw, UNNAMED, signature.function_type(self)) };
        self.wrap(raw).set_name(name);
        // SAFETY: The function was just made.
        unsafe { LLVMSetFunctionCallConv(raw, signature.convention as u32) };
        let function = Function { module: self, raw };
        for &(position, attribute) in &signature.attributes {
            function.add_attribute(position, attribute);
        }
        function
    }

    pub fn function(&self, name: &str) -> Option<Function<'_>> {
        let name = c_string(name).ok()?;
        // SAFETY: The module and the name are live.
        let raw = unsafe { LLVMGetNamedFunction(self.raw, name.as_ptr()) };
        (!raw.is_null()).then_some(Function { module: self, raw })
    }
}

impl<'m> Function<'m> {
    pub fn param_count(self) -> u32 {
        // SAFETY: The function is live.
        unsafe { LLVMCountParams(self.raw) }
    }

    pub fn add_attribute(self, position: Position, attribute: Attribute) {
        let index = position.index(self.param_count());
        // SAFETY: The position exists, and the attribute is made in the function's context.
        unsafe { LLVMAddAttributeAtIndex(self.raw, index, attribute.create(self.module)) }
    }

    pub fn append_block(self, name: &str) -> Block<'m> {
        let module = self.module;
        // SAFETY: The function is live, and owns the block from the start.
        let raw = unsafe { LLVMAppendBasicBlockInContext(module.context, self.raw, UNNAMED) };
        if module.names == ValueNames::Keep {
            // SAFETY: The block was just made.
            module.wrap(unsafe { LLVMBasicBlockAsValue(raw) }).set_name(name);
        }
        Block { module, raw }
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.module.wrap(self.raw))
    }
}

impl<'m> Block<'m> {
    pub fn function(self) -> Function<'m> {
        // SAFETY: The block is live, and every block is in a function.
        Function { module: self.module, raw: unsafe { LLVMGetBasicBlockParent(self.raw) } }
    }

    /// Makes this the function's last block, so that blocks can be printed in source order.
    pub fn move_to_end(self) {
        // SAFETY: Both blocks are in the same function, and they differ.
        unsafe {
            let last = LLVMGetLastBasicBlock(self.function().raw);
            if last != self.raw {
                LLVMMoveBasicBlockAfter(self.raw, last);
            }
        }
    }

    /// Advises the optimiser about the loop that this block jumps back to.
    pub fn hint_loop(self, hints: &[LoopHint]) {
        // SAFETY: The block is live.
        let back_edge = unsafe { LLVMGetBasicBlockTerminator(self.raw) };
        if !hints.is_empty() && !back_edge.is_null() {
            self.module.attach(self.module.wrap(back_edge), "llvm.loop", self.module.loop_node(hints));
        }
    }
}
