//! Advice for the optimiser: what may alias, which way branches go, and how to treat loops.

use std::ptr;

use super::ffi::*;
use super::{Module, Value};

handles! {
    /// A node of a type-based alias tree. Two accesses may touch the same memory only if the class
    /// of one is the class of the other, or an ancestor of it.
    AliasClass(LLVMMetadataRef);
    /// A string, a constant or a list of metadata.
    Metadata(LLVMMetadataRef);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopHint {
    NoUnroll,
    Unroll,
    NoVectorize,
    /// Starts the loop's code at a multiple of this many bytes. LLVM 17 and earlier ignore it.
    Align(u8),
}

/// The odds that clang gives to `__builtin_expect`.
const LIKELY_WEIGHT: u32 = 2000;

impl Module {
    /// The top of an alias tree: the class that may alias all those below it.
    pub fn alias_root(&self, name: &str) -> AliasClass<'_> {
        let tree = self.node(&[self.string(name)]);
        AliasClass { module: self, raw: tree.raw }.child("anything")
    }

    pub(super) fn branch_weights(&self, expected: bool) -> Metadata<'_> {
        let (then, otherwise) = if expected { (LIKELY_WEIGHT, 1) } else { (1, LIKELY_WEIGHT) };
        self.node(&[self.string("branch_weights"), self.int(32, then), self.int(32, otherwise)])
    }

    /// A loop's node starts with a reference to itself, which keeps it apart from other loops'.
    pub(super) fn loop_node(&self, hints: &[LoopHint]) -> Metadata<'_> {
        // SAFETY: The context is live, and the list is empty.
        let placeholder = unsafe { LLVMTemporaryMDNode(self.context, ptr::null_mut(), 0) };
        let mut items = vec![Metadata { module: self, raw: placeholder }];
        items.extend(hints.iter().map(|&hint| self.hint(hint)));
        let node = self.node(&items);
        // SAFETY: This frees the placeholder, which is not used again. The node stays where it is.
        unsafe { LLVMMetadataReplaceAllUsesWith(placeholder, node.raw) };
        node
    }

    fn hint(&self, hint: LoopHint) -> Metadata<'_> {
        match hint {
            LoopHint::Unroll => self.node(&[self.string("llvm.loop.unroll.full")]),
            LoopHint::NoUnroll => self.node(&[self.string("llvm.loop.unroll.disable")]),
            LoopHint::Align(bytes) => self.node(&[self.string("llvm.loop.align"), self.int(32, bytes.into())]),
            LoopHint::NoVectorize => self.node(&[self.string("llvm.loop.vectorize.enable"), self.int(1, 0)]),
        }
    }

    /// Adds a module flag, such as `"Dwarf Version"`.
    pub fn add_flag(&self, key: &str, value: u32) {
        let (behavior, value) = (LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning, self.int(32, value));
        // SAFETY: LLVM copies the key, and the value is this module's.
        unsafe { LLVMAddModuleFlag(self.raw, behavior, key.as_ptr().cast(), key.len(), value.raw) }
    }

    pub(super) fn attach(&self, instruction: Value, kind: &str, node: Metadata) {
        // SAFETY: The callers pass an instruction of this module and a list.
        unsafe {
            let node = LLVMMetadataAsValue(self.context, self.own(node));
            LLVMSetMetadata(instruction.raw, self.metadata_kind(kind), node);
        }
    }

    pub(super) fn metadata_kind(&self, name: &str) -> u32 {
        // SAFETY: LLVM copies the name.
        unsafe { LLVMGetMDKindIDInContext(self.context, name.as_ptr().cast(), count(name.as_bytes())) }
    }

    fn node(&self, items: &[Metadata]) -> Metadata<'_> {
        let mut items = self.own_all(items);
        // SAFETY: The items are this module's.
        let raw = unsafe { LLVMMDNodeInContext2(self.context, items.as_mut_ptr(), items.len()) };
        Metadata { module: self, raw }
    }

    fn string(&self, text: &str) -> Metadata<'_> {
        // SAFETY: LLVM copies the text.
        let raw = unsafe { LLVMMDStringInContext2(self.context, text.as_ptr().cast(), text.len()) };
        Metadata { module: self, raw }
    }

    fn int(&self, bits: u32, value: u32) -> Metadata<'_> {
        let constant = self.const_int(self.int_type(bits), value.into());
        // SAFETY: The constant is live.
        Metadata { module: self, raw: unsafe { LLVMValueAsMetadata(constant.raw) } }
    }
}

impl<'m> AliasClass<'m> {
    /// The class of this name below this one. The same name gives the same class.
    pub fn child(self, name: &str) -> Self {
        let module = self.module;
        Self { module, raw: module.node(&[module.string(name), self.node(), module.int(64, 0)]).raw }
    }

    /// The tag of an access to a whole scalar of this class.
    pub(super) fn tag(self) -> Metadata<'m> {
        self.module.node(&[self.node(), self.node(), self.module.int(64, 0)])
    }

    fn node(self) -> Metadata<'m> {
        Metadata { module: self.module, raw: self.raw }
    }
}
