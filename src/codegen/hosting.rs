//! Code that runs inside a Rust program: the library's host, or the REPL.
//!
//! Whatever its signature, a function is entered as `void enter(long words[])`, and calls the host
//! the same way. A number or a reference is one word, a string is two, and an array is its address
//! and then each of its lengths. The result replaces the first words.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Plan;
use super::function::{Lowering, Operand};
use super::unit::Unit;
use crate::llvm::{self, Access, Attribute, IntPredicate, Position, Value};
use crate::source::Span;
use crate::typed::*;

/// `Thread *(void)`: the state of the thread that asks. The JIT cannot link thread-local variables.
pub const THREAD_FUNCTION: &str = "toy.host.thread";
/// The `Thread` of the only thread that interruptible code runs on.
pub const THREAD_VARIABLE: &str = "toy.host.state";
/// `int (long index, long words[])`: runs a host function. Unless it gives 0, the words hold a complaint.
pub const CALL_FUNCTION: &str = "toy.host.call";

/// The fewest words that a call has: enough for any result.
pub const RESULT_WORDS: usize = 2;

/// What a host asks for and provides.
#[derive(Default)]
pub struct Hosting {
    /// The functions that the host will call. None takes or gives a struct by value.
    pub entry_points: Vec<FunctionId>,
    /// The functions with no body that the host provides, each with its index.
    pub provided: FxHashMap<FunctionId, usize>,
    /// What earlier objects in the same JIT define.
    pub linked_functions: FxHashSet<FunctionId>,
    pub linked_globals: FxHashSet<GlobalId>,
    /// Whether each pass of a loop looks out for Ctrl-C.
    pub is_interruptible: bool,
}

pub fn entry_point_symbol(function: FunctionId) -> String {
    format!("toy.host.enter.{}", function.into_raw())
}

impl Plan<'_> {
    pub(super) fn is_interruptible(&self) -> bool {
        self.hosting.is_some_and(|hosting| hosting.is_interruptible)
    }

    pub(super) fn is_linked(&self, global: GlobalId) -> bool {
        self.hosting.is_some_and(|hosting| hosting.linked_globals.contains(&global))
    }
}

/// Defines the entry points of this unit's functions.
pub fn define_entry_points(unit: &mut Unit) {
    let (plan, index) = (unit.plan, unit.index);
    let all = plan.hosting.iter().flat_map(|hosting| &hosting.entry_points);
    all.filter(|&&id| plan.owner(id) == Some(index)).for_each(|&id| define_entry_point(unit, id));
}

fn define_entry_point(unit: &mut Unit, id: FunctionId) {
    let signature = llvm::Signature::new(unit.module.void_type(), &[unit.module.ptr_type()]);
    let (function, callee) = (unit.module.add_function(&entry_point_symbol(id), &signature), unit.callee(id));
    unit.prepare_definition(function);
    let mut lowering = Lowering::new(unit, id, function, &callee.prototype);
    let words = lowering.builder.param(0);
    let result = lowering.guarded(|lowering| lowering.call_from_words(id, words), |it| it.builder.ret_void());
    lowering.store(words, result, lowering.source.signature.result, None);
    lowering.builder.ret_void();
}

impl<'m> Lowering<'m, '_> {
    pub fn hosts_thread(&mut self, hosting: &Hosting) -> Value<'m> {
        let module = self.unit.module;
        if hosting.is_interruptible {
            let declare = || module.add_global(THREAD_VARIABLE, module.int_type(8));
            return module.global(THREAD_VARIABLE).unwrap_or_else(declare).address();
        }
        let mut signature = llvm::Signature::new(module.ptr_type(), &[]);
        let pure = [Attribute::NoMemory, Attribute::WillReturn, Attribute::NoUnwind];
        signature.attributes.extend(pure.map(|attribute| (Position::Function, attribute)));
        self.builder.call(self.unit.c_function(THREAD_FUNCTION, &signature).address(), &signature, &[])
    }

    /// At the top of a loop.
    pub fn look_for_interrupt(&mut self) {
        if self.unit.plan.is_interruptible() && self.source.origin != Origin::Prelude {
            self.check_stack();
        }
    }

    fn load_word(&self, ty: llvm::Type<'m>, words: Value<'m>, index: usize) -> Value<'m> {
        self.builder.load(ty, self.builder.byte_offset(words, index as u64 * 8), Access::aligned(8))
    }

    fn call_from_words(&mut self, id: FunctionId, words: Value<'m>) -> Operand<'m> {
        let (source, callee) = (self.source, self.unit.callee(id));
        if source.origin == Origin::TopLevel {
            // It takes nothing, or `argc` and `argv`.
            let types = callee.prototype.signature.params.iter().enumerate();
            let arguments: Vec<_> = types.map(|(index, &ty)| self.load_word(ty, words, index)).collect();
            return Operand::Number(self.builder.call_function(callee.function, &arguments));
        }
        let parameters = source.signature.parameters.iter().zip(word_offsets(&source.signature));
        let operands: Vec<_> = parameters.map(|(parameter, first)| self.read_words(parameter, words, first)).collect();
        self.check_lengths(&source.signature, &operands, source.span);
        self.invoke(id, &operands, &[], None)
    }

    fn read_words(&mut self, parameter: &Parameter, words: Value<'m>, first: usize) -> Operand<'m> {
        let (pointer, long) = (self.unit.module.ptr_type(), self.unit.module.int_type(64));
        match parameter.dimensions.len() {
            0 if parameter.is_reference => Operand::Memory(self.load_word(pointer, words, first)),
            0 => self.load(self.builder.byte_offset(words, first as u64 * 8), parameter.ty, None),
            rank => {
                let lengths: Vec<_> = (1..=rank).map(|index| self.load_word(long, words, first + index)).collect();
                Operand::Array(self.view(self.load_word(pointer, words, first), lengths))
            }
        }
    }

    /// Makes a call if it is to one of the host's functions.
    pub fn call_host(&mut self, function: FunctionId, operands: &[Operand<'m>], span: Span) -> Option<Operand<'m>> {
        let index = *self.unit.plan.hosting?.provided.get(&function)?;
        let (module, signature) = (self.unit.module, &self.unit.plan.program[function].signature);
        let count = signature.parameters.iter().map(word_count).sum::<usize>().max(RESULT_WORDS);
        let words = self.builder.alloca(module.array_type(module.int_type(64), count as u64), 8, "words");
        for ((parameter, &operand), first) in signature.parameters.iter().zip(operands).zip(word_offsets(signature)) {
            self.write_words(parameter, operand, self.builder.byte_offset(words, first as u64 * 8));
        }
        let status = self.call_c(CALL_FUNCTION, module.int_type(32), &[self.unit.long(index as i64), words]);
        let succeeded = self.builder.icmp(IntPredicate::Eq, status, module.const_zero(status.ty()));
        let complaint = [self.load_word(module.ptr_type(), words, 0), self.load_word(module.int_type(64), words, 1)];
        self.require(succeeded, "fail", &complaint, span);
        Some(if signature.result == Type::Void { Operand::Nothing } else { self.load(words, signature.result, None) })
    }

    fn write_words(&mut self, parameter: &Parameter, operand: Operand<'m>, address: Value<'m>) {
        let Operand::Array(view) = operand else { return self.store(address, operand, parameter.ty, None) };
        let lengths = &self.lengths[view.lengths..][..parameter.dimensions.len()];
        for (index, &word) in (0..).zip([view.start].iter().chain(lengths)) {
            self.builder.store(word, self.builder.byte_offset(address, index * 8), Access::aligned(8));
        }
    }
}

fn word_count(parameter: &Parameter) -> usize {
    if parameter.ty == Type::String && !parameter.is_reference { 2 } else { 1 + parameter.dimensions.len() }
}

/// Where each parameter's words begin.
fn word_offsets(signature: &Signature) -> impl Iterator<Item = usize> {
    signature.parameters.iter().scan(0, |next, parameter| Some(std::mem::replace(next, *next + word_count(parameter))))
}
