//! A thin, safe wrapper over the part of LLVM's C API that the compiler calls.
//!
//! Three rules make it sound, and the `SAFETY` comments lean on them:
//!
//! - A handle borrows the [`Module`] that owns it, and nothing is deleted from a `Module`, so
//!   every handle is live. Handles that meet in one call are checked to have the same owner.
//! - What LLVM assumes while it builds an instruction is asserted here first.
//! - Everything else is left to LLVM's verifier: only a [`VerifiedModule`] is optimised or emitted.
//!
//! There is one pointer type. On LLVM 14 it is `i8*`, and the casts that this needs are hidden.

#![allow(unsafe_code)]
#![allow(deprecated, reason = "LLVM 14 lacks the replacements")]

/// Declares copyable references to things that a module owns.
macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident($raw:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'m> {
            pub(super) module: &'m Module,
            pub(super) raw: $raw,
        }

        impl super::module::Handle for $name<'_> {
            type Raw = $raw;

            fn parts(&self) -> (&Module, $raw) {
                (self.module, self.raw)
            }
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.raw == other.raw
            }
        }

        impl Eq for $name<'_> {}
    )*};
}

mod arithmetic;
mod attribute;
mod builder;
mod call;
mod callees;
mod debug;
pub(crate) mod ffi;
mod function;
mod global;
mod inspect;
mod memory;
mod metadata;
mod module;
mod target;
#[cfg(test)]
pub(crate) mod tests;
mod types;
mod value;
mod verified;

pub use arithmetic::{Cast, FloatOp, FloatPredicate, IntOp, IntPredicate};
pub use attribute::{Attribute, Position};
pub use builder::{Builder, Phi};
pub use call::Intrinsic;
pub use callees::CallLocation;
pub use debug::{
    Calls, Count, DebugFile, DebugInfo, DebugType, DebugVariable, Declaration, Encoding, Location, Member, Scope, Step,
};
pub use function::{Block, Convention, Function, Signature};
pub use global::{Global, Linkage};
pub use inspect::{BlockListing, FunctionListing, InstructionListing};
pub use memory::Access;
pub use metadata::{AliasClass, LoopHint};
pub use module::{Module, ValueNames};
pub use target::{Architecture, CodegenLevel, Target, shared_libraries};
pub use types::Type;
pub use value::Value;
pub use verified::{PassOptions, VerifiedModule};
