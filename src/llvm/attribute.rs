//! Facts about functions, their results and their parameters.

use super::ffi::*;
use super::memory::checked_alignment;
use super::{Module, Type};

/// What an attribute describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Function,
    Return,
    /// Counted from zero.
    Param(u32),
}

impl Position {
    pub(super) fn index(self, params: u32) -> u32 {
        match self {
            Self::Function => LLVMAttributeFunctionIndex,
            Self::Return => LLVMAttributeReturnIndex,
            Self::Param(index) => {
                assert!(index < params, "there is no parameter {index}");
                index + 1
            }
        }
    }
}

/// LLVM's language reference defines each of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute<'m> {
    Cold,
    NoBuiltin,
    NoInline,
    NoMerge,
    NoReturn,
    NoUnwind,
    OptNone,
    ReturnsTwice,
    UnwindTable,
    WillReturn,
    /// The function touches no memory.
    NoMemory,
    /// The function touches only memory that the module cannot reach.
    InaccessibleMemoryOnly,
    Align(u32),
    NoAlias,
    SignExt,
    ZeroExt,
    /// Belongs in a [`Signature`](super::Signature), because on LLVM 14 it changes the type.
    StructReturn(Type<'m>),
    /// Belongs in a [`Signature`](super::Signature), because on LLVM 14 it changes the type.
    ByValue(Type<'m>),
    /// A key and a value, such as `"frame-pointer"="all"`.
    String(&'m str, &'m str),
}

/// `memory(inaccessiblemem: readwrite)`: two bits for each kind of memory, and this is the second.
const INACCESSIBLE_READ_WRITE: u64 = 0b11 << 2;
/// `uwtable(async)`, which is what plain `uwtable` came to mean in LLVM 15.
const ASYNCHRONOUS_TABLES: u64 = 2;

impl Attribute<'_> {
    pub(super) fn create(self, module: &Module) -> LLVMAttributeRef {
        let with = |name, value| {
            // SAFETY: The kind exists, and below only those that take a number are given one.
            unsafe { LLVMCreateEnumAttribute(module.context, kind(name), value) }
        };
        let plain = |name| with(name, 0);
        let typed = |name, ty| {
            // SAFETY: The kind exists, and below only those that take a type are given one.
            unsafe { LLVMCreateTypeAttribute(module.context, kind(name), module.own_sized(ty)) }
        };
        match self {
            Self::Cold => plain("cold"),
            Self::NoBuiltin => plain("nobuiltin"),
            Self::NoInline => plain("noinline"),
            Self::NoMerge => plain("nomerge"),
            Self::NoReturn => plain("noreturn"),
            Self::NoUnwind => plain("nounwind"),
            Self::OptNone => plain("optnone"),
            Self::ReturnsTwice => plain("returns_twice"),
            Self::UnwindTable if cfg!(llvm_15) => with("uwtable", ASYNCHRONOUS_TABLES),
            Self::UnwindTable => plain("uwtable"),
            Self::WillReturn => plain("willreturn"),
            Self::NoMemory if cfg!(llvm_16) => with("memory", 0),
            Self::NoMemory => plain("readnone"),
            Self::InaccessibleMemoryOnly if cfg!(llvm_16) => with("memory", INACCESSIBLE_READ_WRITE),
            Self::InaccessibleMemoryOnly => plain("inaccessiblememonly"),
            Self::Align(bytes) => with("align", checked_alignment(bytes).into()),
            Self::NoAlias => plain("noalias"),
            Self::SignExt => plain("signext"),
            Self::ZeroExt => plain("zeroext"),
            Self::StructReturn(ty) => typed("sret", ty),
            Self::ByValue(ty) => typed("byval", ty),
            Self::String(key, value) => string(module, key.as_bytes(), value.as_bytes()),
        }
    }
}

pub(super) fn kind(name: &str) -> u32 {
    // SAFETY: The name is live.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

fn string(module: &Module, key: &[u8], value: &[u8]) -> LLVMAttributeRef {
    let (key_text, value_text) = (key.as_ptr().cast(), value.as_ptr().cast());
    // SAFETY: LLVM copies both strings.
    unsafe { LLVMCreateStringAttribute(module.context, key_text, count(key), value_text, count(value)) }
}
