//! A function's code: its instructions, its blocks, and where in the source each comes from.

use std::ops::RangeInclusive;

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;

use super::{Op, Scalar, Symbol};
use crate::source::Span;
use crate::typed::{Constant, FunctionId, Number, Type, Types};

/// An instruction, standing for its result.
pub type Value = Idx<Instruction>;
pub type BlockId = Idx<Block>;
pub type ScopeId = Idx<Scope>;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Those that passes have removed stay here, in no block.
    pub instructions: Arena<Instruction>,
    pub blocks: Arena<Block>,
    /// The blocks that can run, from the entry on. Every edge goes forwards, but for those back to a loop's header.
    pub order: Vec<BlockId>,
    pub parameters: Vec<Value>,
    pub scopes: Arena<Scope>,
    /// What the source calls some values. Only listings have these.
    pub names: FxHashMap<Value, Box<str>>,
    /// What the rest of the program shows of some integer parameters, loads and calls.
    pub limits: FxHashMap<Value, RangeInclusive<i128>>,
    /// Each constant and symbol is one value, however often it is used.
    interned: FxHashMap<(Op, Scalar), Value>,
}

crate::arena::index_by_id!(Body { instructions: Instruction, blocks: Block, scopes: Scope });

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    /// `None` if it gives nothing.
    pub ty: Option<Scalar>,
    pub site: Site,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub name: &'static str,
    pub phis: Vec<Value>,
    pub code: Vec<Value>,
    pub exit: Exit,
    pub exit_site: Site,
    /// For a loop's header, how much its speed matters.
    pub heat: Heat,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Heat {
    #[default]
    Unknown,
    /// The fast path of a versioned loop.
    Hot,
    /// The same, where the guard has found AVX2. It is to become a kernel.
    HotWithAvx2,
    /// The same, where vectors would have to be gathered, which is slower than none.
    HotWithoutVectors,
    /// A brief inner loop on a fast path, which is to be written out so that one vector can do all its passes.
    HotAndUnrolled,
    /// What is left of a loop after its chunks. It is seldom long, but control always comes here.
    Remainder,
    /// The slow path, or any other block that seldom runs.
    Cold,
}

/// A jump, with a value for each of the block's phis.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub to: BlockId,
    pub arguments: Vec<Value>,
}

impl From<BlockId> for Edge {
    fn from(to: BlockId) -> Self {
        Self { to, arguments: Vec::new() }
    }
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    Jump(Edge),
    /// The first edge if the value is true. The two lead to different blocks.
    Branch(Value, [Edge; 2]),
    /// An edge for each label, and then the default.
    Switch(Value, Box<[i64]>, Box<[Edge]>),
    Return(Option<Value>),
    /// Control never gets here.
    Unreachable,
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, _, edges) => edges,
            Self::Return(_) | Self::Unreachable => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Switch(_, _, edges) => edges,
            Self::Return(_) | Self::Unreachable => &mut [],
        }
    }

    /// The value that it tests or returns.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Branch(value, _) | Self::Switch(value, ..) | Self::Return(Some(value)) => Some(value),
            Self::Jump(_) | Self::Return(None) | Self::Unreachable => None,
        }
    }

    /// Its operand, and the edges' arguments.
    pub fn for_each_operand(&self, visit: impl FnMut(Value)) {
        let arguments = self.edges().iter().flat_map(|edge| &edge.arguments);
        self.operand().into_iter().chain(arguments.copied()).for_each(visit);
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(value, _) | Self::Switch(value, ..) | Self::Return(Some(value)) => *value = map(*value),
            Self::Jump(_) | Self::Return(None) | Self::Unreachable => {}
        }
        for argument in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.arguments) {
            *argument = map(*argument);
        }
    }
}

/// Where an instruction comes from. A fault is reported at the start of the span.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    pub scope: ScopeId,
}

#[derive(Clone, Copy, Debug)]
pub enum Scope {
    /// Generated code that the source does not show.
    Hidden,
    /// The function itself, or one that is inlined at a call.
    Function { function: FunctionId, call: Option<Site> },
    /// A block of the source, for a debugger.
    Block(Site),
}

impl Body {
    pub fn new_block(&mut self, name: &'static str) -> BlockId {
        let (exit, exit_site) = (Exit::Unreachable, self.nowhere());
        self.blocks.alloc(Block { name, phis: Vec::new(), code: Vec::new(), exit, exit_site, heat: Heat::Unknown })
    }

    /// The site of what belongs to no line. The first scope is the function's own.
    pub fn nowhere(&self) -> Site {
        Site { span: Span::default(), scope: Idx::from_raw(0.into()) }
    }

    /// Makes an instruction that stands in no block, or not yet.
    pub fn new_value(&mut self, op: Op, ty: Scalar) -> Value {
        self.instructions.alloc(Instruction { op, ty: Some(ty), site: self.nowhere() })
    }

    pub fn new_phi(&mut self, block: BlockId, ty: Scalar) -> Value {
        let phi = self.new_value(Op::Phi, ty);
        self[block].phis.push(phi);
        phi
    }

    /// A slot for one number.
    pub fn new_slot(&mut self, number: Number) -> Value {
        self.new_value(Op::Slot(Type::Number(number), 1), Scalar::Address)
    }

    /// A slot that can hold a value. An address goes in a `long`'s.
    pub fn new_slot_for(&mut self, value: Value) -> Value {
        match self.type_of(value) {
            Scalar::Number(number) => self.new_slot(number),
            Scalar::Address => self.new_slot(Number::Long),
        }
    }

    /// Adds runs of blocks to the order, each just before the block that it is listed under.
    pub fn place_before(&mut self, mut runs: FxHashMap<BlockId, Vec<BlockId>>) {
        for block in std::mem::take(&mut self.order) {
            self.order.extend(runs.remove(&block).into_iter().flatten());
            self.order.push(block);
        }
    }

    /// Makes an instruction give another value, just as it is.
    pub fn make_alias(&mut self, value: Value, of: Value) {
        self[value].op = if self.type_of(of) == Scalar::Address { Op::Offset(of, 0) } else { Op::Convert(of) };
    }

    /// The one value for a constant or a symbol.
    pub fn intern(&mut self, op: Op, ty: Scalar) -> Value {
        let (site, instructions) = (self.nowhere(), &mut self.instructions);
        let make = |(op, _): &(Op, Scalar)| instructions.alloc(Instruction { op: op.clone(), ty: Some(ty), site });
        *self.interned.entry((op, ty)).or_insert_with_key(make)
    }

    pub fn symbol(&mut self, symbol: Symbol) -> Value {
        self.intern(Op::Symbol(symbol), Scalar::Address)
    }

    pub fn constant(&mut self, constant: Constant, number: Number) -> Value {
        let bits = match constant {
            Constant::Integer(bits) => bits as u64,
            Constant::Floating(value) => value.to_bits(),
            Constant::Text(_) => unreachable!("text is not a number"),
        };
        self.intern(Op::Constant(bits), Scalar::Number(number))
    }

    /// The constant of an integer type that has the low bits of `value`.
    pub fn integer(&mut self, value: i128, number: Number) -> Value {
        self.constant(Constant::wrapping(number, value), number)
    }

    pub fn long(&mut self, value: i64) -> Value {
        self.integer(value.into(), Number::Long)
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.integer(value.into(), Number::Bool)
    }

    pub fn zero(&mut self, ty: Scalar) -> Value {
        self.intern(Op::Constant(0), ty)
    }

    pub fn type_of(&self, value: Value) -> Scalar {
        self[value].ty.expect("the instruction gives a value")
    }

    pub fn number_of(&self, value: Value) -> Number {
        let Some(Scalar::Number(number)) = self[value].ty else { unreachable!("the value is a number") };
        number
    }

    pub fn integer_type(&self, value: Value) -> Option<Number> {
        let Some(Scalar::Number(number)) = self[value].ty else { return None };
        number.is_integer().then_some(number)
    }

    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        let Instruction { op: Op::Constant(bits), ty: Some(Scalar::Number(number)), .. } = self[value] else {
            return None;
        };
        Some(if number.is_floating() {
            Constant::Floating(f64::from_bits(bits))
        } else {
            Constant::Integer(bits as i64)
        })
    }

    pub fn as_integer(&self, value: Value) -> Option<i128> {
        let constant = self.as_constant(value)?;
        Some(constant.integer(self.integer_type(value)?))
    }

    /// The instructions that stand in blocks, in order.
    pub fn code(&self) -> impl Iterator<Item = Value> {
        self.order.iter().flat_map(|&block| &self[block].code).copied()
    }

    pub fn size(&self) -> usize {
        self.order.iter().map(|&block| self[block].code.len() + 1).sum()
    }

    /// Visits each use of a value.
    pub fn for_each_use(&self, mut visit: impl FnMut(Value)) {
        for &block in &self.order {
            for &value in &self[block].code {
                self[value].op.for_each_operand(&mut visit);
            }
            self[block].exit.for_each_operand(&mut visit);
        }
    }

    /// Every symbol that was ever used, in no order.
    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.interned.keys().filter_map(|(op, _)| if let Op::Symbol(symbol) = op { Some(symbol) } else { None })
    }

    /// The bytes in all the slots that were ever made.
    pub fn slot_bytes(&self, types: &Types) -> u64 {
        self.instructions.values().map(|instruction| instruction.op.slot_bytes(types)).sum()
    }

    /// At least the bytes in the frame, even if every value were spilled to a place of its own.
    pub fn frame_size(&self, types: &Types) -> u64 {
        self.slot_bytes(types) + 16 * self.instructions.len() as u64
    }
}
