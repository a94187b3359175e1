//! Debug information, which LLVM turns into DWARF. Sizes and offsets are in bytes.

use std::ffi::{CStr, c_char};
use std::ptr::null_mut;

use super::ffi::*;
use super::{Builder, Function, Global, Module, Value};

handles! {
    /// A source file.
    DebugFile(LLVMMetadataRef);
    /// A type as the debugger shows it.
    DebugType(LLVMMetadataRef);
    /// A function, or a block inside one.
    Scope(LLVMMetadataRef);
    /// A local variable or a parameter.
    DebugVariable(LLVMMetadataRef);
    /// A line and a column in a scope.
    Location(LLVMMetadataRef);
}

/// A name, and where it is declared.
#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub file: DebugFile<'a>,
    pub line: u32,
}

/// A field of a struct.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub declaration: Declaration<'a>,
    pub ty: DebugType<'a>,
    pub offset: u64,
    pub size: u64,
}

/// The length of one dimension of an array.
#[derive(Clone, Copy)]
pub enum Count<'m> {
    Fixed(u64),
    HeldIn(DebugVariable<'m>),
}

/// From one address to the next, on a debugger's way to a variable.
#[derive(Clone, Copy)]
pub enum Step {
    /// To the address that is stored here.
    Follow,
    Add(u64),
}

/// Whether a debugger may call a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    AsInC,
    Refused,
}

/// How a basic type's bits are read. The numbers are DWARF's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean = 2,
    Float = 4,
    Signed = 5,
    SignedChar = 6,
    Unsigned = 7,
    UnsignedChar = 8,
}

const DWARF_VERSION: u32 = 4;
const DW_OP_DEREF: u64 = 0x06;
const DW_OP_CONSTU: u64 = 0x10;
const DW_OP_PLUS_UCONST: u64 = 0x23;
const DW_OP_STACK_VALUE: u64 = 0x9f;
const POINTER_BITS: u64 = 64;
const UNKNOWN_COUNT: i64 = -1;
/// An alignment of zero leaves it out of the DWARF, which means the natural one.
const NATURAL: u32 = 0;

/// Describes a module's one compile unit. [`Module::verify`] finishes it.
#[derive(Clone, Copy)]
pub struct DebugInfo<'m> {
    module: &'m Module,
    raw: LLVMDIBuilderRef,
    unit: LLVMMetadataRef,
    optimized: bool,
}

fn text(text: &str) -> (*const c_char, usize) {
    (text.as_ptr().cast(), text.len())
}

// The C API takes long lists of arguments, which read better packed than one to a line.
#[rustfmt::skip]
impl<'m> DebugInfo<'m> {
    /// Starts the compile unit, and sets the module flags that go with it.
    pub fn new(
        module: &'m Module, file: &str, directory: &str, producer: &str, optimized: bool,
    ) -> Self {
        Self::start(module, [file, directory, producer], optimized, LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull)
    }

    /// A compile unit whose locations the optimiser keeps up, but of which no DWARF is written.
    pub fn unwritten(module: &'m Module) -> Self {
        Self::start(module, ["toy", "", ""], true, LLVMDWARFEmissionKind::LLVMDWARFEmissionKindNone)
    }

    fn start(
        module: &'m Module, [file, directory, producer]: [&str; 3], optimized: bool, kind: LLVMDWARFEmissionKind,
    ) -> Self {
        assert!(module.debug_builder.get().is_null(), "a module has one compile unit");
        let (producer, length) = text(producer);
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC99;
        // SAFETY: The module takes over the builder, and LLVM copies the strings.
        unsafe {
            module.add_flag("Debug Info Version", LLVMDebugMetadataVersion());
            module.add_flag("Dwarf Version", DWARF_VERSION);
            let raw = LLVMCreateDIBuilder(module.raw);
            module.debug_builder.set(raw);
            let info = Self { module, raw, unit: null_mut(), optimized };
            let unit = LLVMDIBuilderCreateCompileUnit(
                raw, language, info.file(file, directory).raw, producer, length, optimized.into(),
                UNNAMED, 0, 0, UNNAMED, 0, kind, 0, 0, 0, UNNAMED, 0, UNNAMED, 0,
            );
            Self { unit, ..info }
        }
    }

    pub fn file(self, name: &str, directory: &str) -> DebugFile<'m> {
        let ((name, name_length), (directory, length)) = (text(name), text(directory));
        // SAFETY: LLVM copies the strings.
        let raw = unsafe { LLVMDIBuilderCreateFile(self.raw, name, name_length, directory, length) };
        DebugFile { module: self.module, raw }
    }

    pub fn basic_type(self, name: &str, size: u64, encoding: Encoding) -> DebugType<'m> {
        let (name, length) = text(name);
        // SAFETY: LLVM copies the name.
        self.wrap_type(unsafe {
            LLVMDIBuilderCreateBasicType(
                self.raw, name, length, size * 8, encoding as u32, LLVMDIFlagZero,
            )
        })
    }

    pub fn pointer_type(self, pointee: DebugType) -> DebugType<'m> {
        let pointee = self.module.own(pointee);
        // SAFETY: The pointee is a type of this module.
        self.wrap_type(unsafe {
            LLVMDIBuilderCreatePointerType(self.raw, pointee, POINTER_BITS, NATURAL, 0, UNNAMED, 0)
        })
    }

    /// A pointer to a struct that has only a name, or else to `void`.
    pub fn handle_type(self, pointee: Option<Declaration>) -> DebugType<'m> {
        const STRUCTURE_TAG: u32 = 0x13;
        // SAFETY: The nodes are this module's, and a null pointee stands for `void`.
        self.wrap_type(unsafe {
            let pointee = pointee.map_or(null_mut(), |declaration| {
                let (name, length, file, line) = self.unpack(declaration);
                LLVMDIBuilderCreateForwardDecl(
                    self.raw, STRUCTURE_TAG, name, length, self.unit, file, line, 0, 0, NATURAL, UNNAMED, 0,
                )
            });
            LLVMDIBuilderCreatePointerType(self.raw, pointee, POINTER_BITS, NATURAL, 0, UNNAMED, 0)
        })
    }

    pub fn enum_type(
        self, declaration: Declaration, base: DebugType, size: u64, enumerators: &[(&str, i64)],
    ) -> DebugType<'m> {
        let (name, length, file, line) = self.unpack(declaration);
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        self.wrap_type(unsafe {
            let enumerator = |&(name, value): &(&str, i64)| {
                LLVMDIBuilderCreateEnumerator(self.raw, name.as_ptr().cast(), name.len(), value, 0)
            };
            let mut items: Vec<_> = enumerators.iter().map(enumerator).collect();
            LLVMDIBuilderCreateEnumerationType(
                self.raw, self.unit, name, length, file, line, size * 8, NATURAL,
                items.as_mut_ptr(), count(enumerators), self.module.own(base),
            )
        })
    }

    pub fn struct_type(
        self, declaration: Declaration, size: u64, members: &[Member],
    ) -> DebugType<'m> {
        let (name, length, file, line) = self.unpack(declaration);
        let mut items: Vec<_> = members.iter().map(|member| self.member(member)).collect();
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        self.wrap_type(unsafe {
            LLVMDIBuilderCreateStructType(
                self.raw, self.unit, name, length, file, line, size * 8, NATURAL, LLVMDIFlagZero,
                null_mut(), items.as_mut_ptr(), count(members), 0, null_mut(), UNNAMED, 0,
            )
        })
    }

    fn member(self, member: &Member) -> LLVMMetadataRef {
        let (name, length, file, line) = self.unpack(member.declaration);
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        unsafe {
            LLVMDIBuilderCreateMemberType(
                self.raw, self.unit, name, length, file, line, member.size * 8, NATURAL,
                member.offset * 8, LLVMDIFlagZero, self.module.own(member.ty),
            )
        }
    }

    /// The outermost dimension comes first. `size` is zero unless all of them are fixed.
    pub fn array_type(self, element: DebugType, size: u64, counts: &[Count]) -> DebugType<'m> {
        let element = self.module.own(element);
        let mut ranges: Vec<_> = counts.iter().map(|&count| self.subrange(count)).collect();
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        self.wrap_type(unsafe {
            LLVMDIBuilderCreateArrayType(
                self.raw, size * 8, NATURAL, element, ranges.as_mut_ptr(), count(counts),
            )
        })
    }

    fn subrange(self, count: Count) -> LLVMMetadataRef {
        // SAFETY: The builder is live.
        let fixed = |count| unsafe { LLVMDIBuilderGetOrCreateSubrange(self.raw, 0, count) };
        match count {
            Count::Fixed(count) => fixed(i64::try_from(count).unwrap_or(UNKNOWN_COUNT)),
            // The C API makes only fixed ranges, so make one that nothing shares and edit it.
            // SAFETY: A range's first operand is its count, which may be a variable.
            Count::HeldIn(variable) => unsafe { self.with_operand(fixed(i64::MIN), 0, self.module.own(variable)) },
        }
    }

    /// # Safety
    /// The node has that operand, and the new one is of the kind that its place needs.
    unsafe fn with_operand(self, node: LLVMMetadataRef, index: u32, operand: LLVMMetadataRef) -> LLVMMetadataRef {
        // SAFETY: The caller vouches for the operand. The value follows the node, should it merge with an equal one.
        unsafe {
            let value = LLVMMetadataAsValue(self.module.context, node);
            #[cfg(llvm_17)]
            LLVMReplaceMDNodeOperandWith(value, index, operand);
            #[cfg(not(llvm_17))]
            replace_operand(node, index, operand);
            LLVMValueAsMetadata(value)
        }
    }

    /// Describes a function's definition, or a copy of it that is inlined. `returns` is `None` for void.
    pub fn subprogram(
        self, declaration: Declaration, returns: Option<DebugType>, params: &[DebugType], is_static: bool,
        calls: Calls,
    ) -> Scope<'m> {
        let (name, length, file, line) = self.unpack(declaration);
        let mut types = self.module.own_all(params);
        types.insert(0, returns.map_or(null_mut(), |ty| self.module.own(ty)));
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        unsafe {
            let ty = match calls {
                Calls::AsInC => LLVMDIBuilderCreateSubroutineType(
                    self.raw, file, types.as_mut_ptr(), count(&types), LLVMDIFlagZero,
                ),
                Calls::Refused => self.uncallable_type(&mut types),
            };
            let raw = LLVMDIBuilderCreateFunction(
                self.raw, file, name, length, UNNAMED, 0, file, line, ty, is_static.into(),
                true.into(), line, LLVMDIFlagPrototyped, self.optimized.into(),
            );
            Scope { module: self.module, raw }
        }
    }

    /// The C API cannot give a function's type a calling convention, but LLVM's parser can.
    fn uncallable_type(self, types: &mut [LLVMMetadataRef]) -> LLVMMetadataRef {
        const TEXT: &CStr = c"!type = !{!0} !0 = distinct !DISubroutineType(cc: DW_CC_nocall, types: null)";
        const TYPES_OPERAND: u32 = 3;
        let context = self.module.context;
        let (mut parsed, mut message, mut node) = (null_mut(), null_mut(), null_mut());
        // SAFETY: The parser takes over the buffer. The list has one node, which belongs to the context, and
        // so outlives its module. That node's fourth operand is its list of types.
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(TEXT.as_ptr(), TEXT.count_bytes(), UNNAMED);
            let discards = LLVMContextShouldDiscardValueNames(context);
            LLVMContextSetDiscardValueNames(context, 0);
            assert!(LLVMParseIRInContext(context, buffer, &mut parsed, &mut message) == 0, "the text is valid");
            LLVMContextSetDiscardValueNames(context, discards);
            LLVMGetNamedMetadataOperands(parsed, c"type".as_ptr(), &mut node);
            LLVMDisposeModule(parsed);
            let types = LLVMMDNodeInContext2(context, types.as_mut_ptr(), types.len());
            self.with_operand(LLVMValueAsMetadata(node), TYPES_OPERAND, types)
        }
    }

    pub fn lexical_block(self, parent: Scope, file: DebugFile, line: u32, column: u32) -> Scope<'m> {
        let (parent, file) = (self.module.own(parent), self.module.own(file));
        // SAFETY: The scope and the file are this module's.
        let raw = unsafe { LLVMDIBuilderCreateLexicalBlock(self.raw, parent, file, line, column) };
        Scope { module: self.module, raw }
    }

    /// `call` is where the scope's function is inlined.
    pub fn location(self, scope: Scope, line: u32, column: u32, call: Option<Location>) -> Location<'m> {
        let (module, scope) = (self.module, self.module.own(scope));
        let call = call.map_or(null_mut(), |call| module.own(call));
        // SAFETY: The scope and the call are this module's.
        let raw = unsafe {
            LLVMDIBuilderCreateDebugLocation(module.context, line, column, scope, call)
        };
        Location { module, raw }
    }

    pub fn local(self, scope: Scope, declaration: Declaration, ty: DebugType) -> DebugVariable<'m> {
        self.local_with_flags(scope, declaration, ty, LLVMDIFlagZero)
    }

    /// A variable that the compiler made up, such as one for [`Count::HeldIn`].
    pub fn artificial_local(
        self, scope: Scope, declaration: Declaration, ty: DebugType,
    ) -> DebugVariable<'m> {
        self.local_with_flags(scope, declaration, ty, LLVMDIFlagArtificial)
    }

    fn local_with_flags(
        self, scope: Scope, declaration: Declaration, ty: DebugType, flags: LLVMDIFlags,
    ) -> DebugVariable<'m> {
        let (module, (name, length, file, line)) = (self.module, self.unpack(declaration));
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        let raw = unsafe {
            LLVMDIBuilderCreateAutoVariable(
                self.raw, module.own(scope), name, length, file, line, module.own(ty),
                true.into(), flags, NATURAL,
            )
        };
        DebugVariable { module, raw }
    }

    /// `index` counts from zero.
    pub fn parameter(
        self, scope: Scope, declaration: Declaration, ty: DebugType, index: u16,
    ) -> DebugVariable<'m> {
        let (module, (name, length, file, line)) = (self.module, self.unpack(declaration));
        let number = index.checked_add(1).expect("LLVM numbers parameters in 16 bits");
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        let raw = unsafe {
            LLVMDIBuilderCreateParameterVariable(
                self.raw, module.own(scope), name, length, number.into(), file, line,
                module.own(ty), true.into(), LLVMDIFlagZero,
            )
        };
        DebugVariable { module, raw }
    }

    pub fn global(self, global: Global, declaration: Declaration, ty: DebugType, is_static: bool) {
        let (module, variable) = (self.module, self.unit_variable(declaration, ty, is_static, Vec::new()));
        // SAFETY: The global and the node are this module's.
        unsafe { LLVMGlobalSetMetadata(module.own(global), module.metadata_kind("dbg"), variable) }
    }

    /// A number that has no memory, by its bits.
    pub fn constant(self, declaration: Declaration, ty: DebugType, bits: u64) {
        self.unit_variable(declaration, ty, true, vec![DW_OP_CONSTU, bits, DW_OP_STACK_VALUE]);
    }

    fn unit_variable(
        self, declaration: Declaration, ty: DebugType, is_static: bool, operations: Vec<u64>,
    ) -> LLVMMetadataRef {
        let (name, length, file, line) = self.unpack(declaration);
        // SAFETY: The nodes are this module's, each of the kind that its place needs.
        unsafe {
            LLVMDIBuilderCreateGlobalVariableExpression(
                self.raw, self.unit, name, length, UNNAMED, 0, file, line, self.module.own(ty),
                is_static.into(), self.expression(operations), null_mut(), NATURAL,
            )
        }
    }

    /// Says that the variable lives where some steps from `address` lead.
    pub fn declare_through(
        self, builder: &Builder, variable: DebugVariable, address: Value, steps: &[Step], at: Location,
    ) {
        let module = self.module;
        let address = module.own(address.module.wrap(address.without_pointer_cast()));
        let operations = steps.iter().flat_map(|step| match *step {
            Step::Follow => vec![DW_OP_DEREF],
            Step::Add(bytes) => vec![DW_OP_PLUS_UCONST, bytes],
        });
        // SAFETY: The operands are this module's, each of the kind that its place needs.
        unsafe {
            LLVMDIBuilderInsertDeclareAtEnd(
                self.raw, address, module.own(variable), self.expression(operations.collect()),
                module.own(at), module.own(builder.block()),
            );
        }
    }

    fn expression(self, mut operations: Vec<u64>) -> LLVMMetadataRef {
        // SAFETY: The builder is live, and LLVM copies the list.
        unsafe { LLVMDIBuilderCreateExpression(self.raw, operations.as_mut_ptr(), operations.len()) }
    }

    fn unpack(self, declaration: Declaration) -> (*const c_char, usize, LLVMMetadataRef, u32) {
        let (name, length) = text(declaration.name);
        (name, length, self.module.own(declaration.file), declaration.line)
    }

    fn wrap_type(self, raw: LLVMMetadataRef) -> DebugType<'m> {
        DebugType { module: self.module, raw }
    }
}

impl Function<'_> {
    pub fn set_subprogram(self, subprogram: Scope) {
        let scope = self.module.own(subprogram);
        // SAFETY: Both are this module's, and the scope is set only if it is a subprogram.
        unsafe {
            let kind = LLVMGetMetadataKind(scope);
            assert!(matches!(kind, LLVMMetadataKind::LLVMDISubprogramMetadataKind), "the scope is a block");
            LLVMSetSubprogram(self.raw, scope)
        }
    }
}

impl Value<'_> {
    /// Whether this is the address of an `alloca`, which a debugger can find from the frame alone.
    pub fn is_stack_slot(self) -> bool {
        // SAFETY: The value is live.
        unsafe { !LLVMIsAAllocaInst(self.without_pointer_cast()).is_null() }
    }
}
