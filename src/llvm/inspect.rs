//! A read-only view of a module's functions, for drawing their control flow.

use std::ffi::c_char;
use std::{fmt, iter, slice};

use rustc_hash::FxHashMap;

use super::ffi::*;
use super::{Module, VerifiedModule};

handles! {
    /// A function with a body. It prints as its IR.
    DefinedFunction(LLVMValueRef);
}

/// A function as it is printed, without the references to metadata.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionListing {
    pub name: String,
    /// From `define` to the opening brace.
    pub header: String,
    pub source_file: String,
    pub source_line: Option<u32>,
    pub blocks: Vec<BlockListing>,
}

/// A block. Other blocks are named by their index in the function's list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockListing {
    /// As printed, without the colon. Empty for an entry block that has no name.
    pub label: String,
    pub instructions: Vec<InstructionListing>,
    /// For a conditional branch, true and then false. For a switch, the default comes first.
    pub successors: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InstructionListing {
    pub text: String,
    /// Not the function's file, if the instruction was inlined from another.
    pub source_file: String,
    pub source_line: Option<u32>,
    /// For a phi, each value as printed, and the block that it comes from.
    pub incoming: Vec<(String, usize)>,
}

type BlockIndices = FxHashMap<LLVMBasicBlockRef, usize>;

impl VerifiedModule {
    pub fn functions(&self) -> impl Iterator<Item = DefinedFunction<'_>> {
        let module = &self.0;
        // SAFETY: The list cannot change while the module is borrowed.
        unsafe {
            linked_list(LLVMGetFirstFunction(module.raw), LLVMGetNextFunction)
                .filter(|&raw| LLVMIsDeclaration(raw) == 0)
                .map(move |raw| DefinedFunction { module, raw })
        }
    }

    /// Printing one function or instruction numbers all that is around it, which would make this
    /// quadratic. So the module is printed once, and the text is cut up.
    pub fn listings(&self) -> Vec<FunctionListing> {
        let text = self.to_string();
        let definitions = text.split("\ndefine ").skip(1);
        self.functions().zip(definitions).map(|(function, definition)| function.listing(definition)).collect()
    }
}

impl DefinedFunction<'_> {
    pub fn name(self) -> String {
        let mut length = 0;
        // SAFETY: LLVM returns the start and the length of a name that the function keeps alive.
        unsafe { copy_text(LLVMGetValueName2(self.raw, &mut length), length) }
    }

    /// `definition` is the printed text that follows the word `define`.
    fn listing(self, definition: &str) -> FunctionListing {
        let mut lines = definition.lines().take_while(|&line| line != "}");
        let signature = lines.next().unwrap_or_default().trim_end_matches(" {");
        let header = format!("define {} {{", before(signature, " !"));
        let body: Vec<_> = lines.collect();
        // SAFETY: The function is live and verified, and cannot change while the module is borrowed.
        unsafe {
            let blocks: Vec<_> = linked_list(LLVMGetFirstBasicBlock(self.raw), LLVMGetNextBasicBlock).collect();
            let indices: BlockIndices = blocks.iter().copied().zip(0..).collect();
            let paragraphs = iter::zip(blocks, body.split(|line| line.is_empty()));
            let blocks = paragraphs.map(|(block, lines)| list_block(block, lines, &indices)).collect();
            let (source_file, source_line) = source_of(self.raw);
            FunctionListing { name: self.name(), header, source_file, source_line, blocks }
        }
    }
}

impl fmt::Display for DefinedFunction<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}", self.module.wrap(self.raw))
    }
}

/// # Safety
/// `block` is a live block of a verified function.
unsafe fn list_block(block: LLVMBasicBlockRef, lines: &[&str], at: &BlockIndices) -> BlockListing {
    let heading = lines.first().filter(|line| !line.starts_with(' '));
    let label = heading.and_then(|line| line.split("; preds").next()?.rsplit_once(':'));
    // SAFETY: The block is live and ends in a terminator, whose successors are counted first.
    unsafe {
        let last = LLVMGetBasicBlockTerminator(block);
        let successors = (0..LLVMGetNumSuccessors(last)).map(|n| at[&LLVMGetSuccessor(last, n)]);
        let instructions = linked_list(LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
            .zip(instruction_texts(lines))
            .map(|(instruction, text)| list_instruction(instruction, text, at));
        BlockListing {
            label: label.map_or("", |(label, _)| label).to_owned(),
            instructions: instructions.collect(),
            successors: successors.collect(),
        }
    }
}

/// # Safety
/// `raw` is a live instruction.
unsafe fn list_instruction(raw: LLVMValueRef, text: String, at: &BlockIndices) -> InstructionListing {
    let values = text.split("[ ").skip(1).filter_map(|pair| Some(pair.rsplit_once(", %")?.0));
    // SAFETY: Incoming blocks are read only from a phi, and are counted first.
    unsafe {
        let edges = if LLVMIsAPHINode(raw).is_null() { 0 } else { LLVMCountIncoming(raw) };
        let blocks = (0..edges).map(|edge| at[&LLVMGetIncomingBlock(raw, edge)]);
        let incoming = values.map(str::to_owned).zip(blocks).collect();
        let (source_file, source_line) = source_of(first_user_of_slot(raw).unwrap_or(raw));
        InstructionListing { text: before(&text, ", !").to_owned(), source_file, source_line, incoming }
    }
}

/// An `alloca` has no place in the source, but the store that first fills it has. LLVM lists that use last.
///
/// # Safety
/// `raw` is a live instruction.
unsafe fn first_user_of_slot(raw: LLVMValueRef) -> Option<LLVMValueRef> {
    // SAFETY: The uses are live, and only instructions can use an instruction.
    unsafe {
        let slot = Some(LLVMIsAAllocaInst(raw)).filter(|slot| !slot.is_null())?;
        let users = linked_list(LLVMGetFirstUse(slot), LLVMGetNextUse).map(|it| LLVMGetUser(it));
        users.filter(|&user| LLVMIsABitCastInst(user).is_null()).last()
    }
}

/// # Safety
/// `raw` is a live instruction or function.
unsafe fn source_of(raw: LLVMValueRef) -> (String, Option<u32>) {
    let mut length = 0;
    // SAFETY: LLVM returns the start and the length of a name that the context keeps alive.
    unsafe {
        let file = copy_text(LLVMGetDebugLocFilename(raw, &mut length), length as usize);
        (file, Some(LLVMGetDebugLocLine(raw)).filter(|&line| line != 0))
    }
}

/// # Safety
/// Unless `length` is 0, that many bytes can be read at `start`.
unsafe fn copy_text(start: *const c_char, length: usize) -> String {
    // SAFETY: The caller says so.
    let bytes = if length == 0 { &[] } else { unsafe { slice::from_raw_parts(start.cast(), length) } };
    String::from_utf8_lossy(bytes).into_owned()
}

fn before<'a>(text: &'a str, mark: &str) -> &'a str {
    text.split_once(mark).map_or(text, |(start, _)| start)
}

/// An instruction is indented by two spaces. A switch goes on over more lines, and debug records
/// are not instructions.
fn instruction_texts(lines: &[&str]) -> Vec<String> {
    let mut texts: Vec<String> = Vec::new();
    let indented = lines.iter().filter_map(|line| line.strip_prefix("  "));
    for line in indented.filter(|line| !line.starts_with("  #dbg_")) {
        match texts.last_mut() {
            Some(text) if line.starts_with([' ', ']']) => text.extend(["\n", line]),
            _ => texts.push(line.to_owned()),
        }
    }
    texts
}

/// # Safety
/// `first` is null or starts a list that `next` follows, and which outlives the iterator.
pub(super) unsafe fn linked_list<T>(
    first: *mut T,
    next: unsafe extern "C" fn(*mut T) -> *mut T,
) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    // SAFETY: The item is in the list.
    iter::successors(present(first), move |&item| present(unsafe { next(item) }))
}
