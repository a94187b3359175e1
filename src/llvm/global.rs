//! Global variables and aliases, and what they share with functions.

use super::ffi::*;
use super::memory::checked_alignment;
use super::{Function, Module, Type, Value};

handles! {
    /// A global variable. It is a declaration until it has an initializer.
    Global(LLVMValueRef);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    /// Internal, and left out of the symbol table.
    Private,
    /// A copy for inlining: the definition that counts is in another module.
    AvailableExternally,
}

macro_rules! symbol_methods {
    ($($handle:ident),*) => {$(
        impl<'m> $handle<'m> {
            pub fn address(self) -> Value<'m> {
                // SAFETY: A symbol is a constant pointer.
                self.module.wrap(unsafe { LLVMConstPointerCast(self.raw, self.module.pointer) })
            }

            pub fn set_linkage(self, linkage: Linkage) {
                let linkage = match linkage {
                    Linkage::Internal => LLVMLinkage::LLVMInternalLinkage,
                    Linkage::Private => LLVMLinkage::LLVMPrivateLinkage,
                    Linkage::AvailableExternally => LLVMLinkage::LLVMAvailableExternallyLinkage,
                };
                // SAFETY: The handle is a live symbol.
                unsafe { LLVMSetLinkage(self.raw, linkage) }
            }

            /// Keeps the symbol inside the linked program, so that uses of it need no GOT or PLT.
            /// Internal and private symbols are left as they are.
            pub fn set_hidden(self) {
                use LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
                // SAFETY: The handle is a live symbol, and only one that is not local is changed.
                unsafe {
                    if !matches!(LLVMGetLinkage(self.raw), LLVMInternalLinkage | LLVMPrivateLinkage) {
                        LLVMSetVisibility(self.raw, LLVMVisibility::LLVMHiddenVisibility);
                    }
                }
            }
        }
    )*};
}

symbol_methods!(Global, Function);

impl Module {
    /// If a symbol has this name already, the new one gets a suffix.
    pub fn add_global(&self, name: &str, ty: Type) -> Global<'_> {
        // SAFETY: The type is a sized type of this module.
        let raw = unsafe { LLVMAddGlobal(self.raw, self.own_sized(ty), UNNAMED) };
        self.wrap(raw).set_name(name);
        Global { module: self, raw }
    }

    pub fn global(&self, name: &str) -> Option<Global<'_>> {
        let name = c_string(name).ok()?;
        // SAFETY: The module and the name are live.
        let raw = unsafe { LLVMGetNamedGlobal(self.raw, name.as_ptr()) };
        (!raw.is_null()).then_some(Global { module: self, raw })
    }

    /// Has the system's loader call a function, before any constructor of C's or C++'s.
    pub fn run_at_load(&self, function: Function) {
        let entry = self.add_global("toy.runtime.at_load", self.ptr_type());
        entry.set_initializer(function.address());
        entry.set_alignment(8);
        entry.set_hidden();
        // SAFETY: The variable is live, and LLVM copies the name.
        unsafe { LLVMSetSection(entry.raw, c".init_array.00100".as_ptr()) }
    }

    /// Gives a function a second name.
    pub fn add_alias(&self, name: &str, function: Function) {
        let function = self.own(function);
        // SAFETY: The function is this module's, and the alias is given its type.
        let raw = unsafe { LLVMAddAlias2(self.raw, LLVMGlobalGetValueType(function), 0, function, UNNAMED) };
        self.wrap(raw).set_name(name);
    }
}

impl Global<'_> {
    pub fn set_initializer(self, value: Value) {
        // SAFETY: The variable is live.
        let ty = self.module.wrap_type(unsafe { LLVMGlobalGetValueType(self.raw) });
        assert_eq!(value.ty(), ty, "the initializer has the wrong type");
        // SAFETY: The value is a constant of the variable's type.
        unsafe { LLVMSetInitializer(self.raw, self.module.own_constant(value)) }
    }

    /// Says that only the contents matter, so equal variables may share an address.
    pub fn set_unnamed_addr(self) {
        // SAFETY: The variable is live.
        unsafe { LLVMSetUnnamedAddress(self.raw, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr) }
    }

    pub fn set_constant(self) {
        // SAFETY: The variable is live.
        unsafe { LLVMSetGlobalConstant(self.raw, true.into()) }
    }

    pub fn set_alignment(self, bytes: u32) {
        // SAFETY: The variable is live, and the alignment is checked.
        unsafe { LLVMSetAlignment(self.raw, checked_alignment(bytes)) }
    }

    pub fn set_thread_local(self) {
        // SAFETY: The variable is live.
        unsafe { LLVMSetThreadLocal(self.raw, true.into()) }
    }
}
