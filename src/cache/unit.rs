//! The key of a unit's object: all that `codegen` reads when it translates the unit.
//!
//! It has no position, and no index that an edit elsewhere could change. A function or a global goes by its symbol
//! and by what a use of it depends on, and a type by its structure. Each is spelt out when it is first met, and after
//! that has only a number. Whatever `codegen` comes to read must be added here.

use std::hash::Hash;
use std::mem::discriminant;

use rustc_hash::FxHashMap;

use super::{Cache, Key, KeyWriter};
use crate::llvm::Target;
use crate::mir::build::is_sparse;
use crate::mir::{Access, Block, Body, Call, Data, Element, Instance, Op, Parameter, Signature, Symbol, Value};
use crate::options::{DebugInfo, Options};
use crate::plan::{Plan, Sites};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::{Contents, Global, GlobalId, Type};

/// What the keys of all a plan's units start with.
pub fn shared_key(cache: &Cache, plan: &Plan, target: &Target) -> Key {
    let Options { product, level, architecture, cpu, debug_info } = plan.options;
    let mut key = cache.key("unit");
    key.add((discriminant(&product), level, architecture, cpu, debug_info, target));
    key.add((plan.layout, plan.traces_calls(), plan.replaced_builtins()));
    // DWARF has positions and names from all over the program.
    if debug_info != DebugInfo::None {
        key.add((std::env::current_dir().ok(), plan.program.checks));
        for (_, file) in plan.sources.iter() {
            key.add((file.path.as_os_str(), file.syntax, &file.text));
        }
    }
    key.key()
}

pub fn key(shared: Key, plan: &Plan, index: usize, sites: &Sites) -> Key {
    let mut writer = UnitWriter { plan, index, sites, key: KeyWriter::default(), met: FxHashMap::default() };
    let unit = &plan.units[index];
    writer.add((shared, unit.level, index == 0, unit.functions.len(), unit.copies.len()));
    for (function, body) in plan.definitions(unit) {
        writer.add_function(function);
        writer.add_body(function, body);
    }
    if index == 0 {
        writer.add(plan.runtime_variables());
        for &global in &plan.globals {
            writer.add_global(global);
            if let Contents::Initial(data) | Contents::Constant(data) = &plan.program[global].contents {
                writer.add(Data::runs(plan.program, data));
            }
        }
    }
    writer.key.key()
}

#[derive(PartialEq, Eq, Hash)]
enum Item {
    Function(Instance),
    Global(GlobalId),
    Type(Type),
}

struct UnitWriter<'a> {
    plan: &'a Plan<'a>,
    index: usize,
    sites: &'a Sites,
    key: KeyWriter,
    met: FxHashMap<Item, u32>,
}

impl UnitWriter<'_> {
    fn add(&mut self, value: impl Hash) {
        self.key.add(value);
    }

    /// Adds an item's number, and tells whether it has yet to be spelt out.
    fn meet(&mut self, item: Item) -> bool {
        let next = self.met.len() as u32;
        let number = *self.met.entry(item).or_insert(next);
        self.add(number);
        number == next
    }

    fn add_body(&mut self, function: Instance, body: &Body) {
        self.add((&body.parameters, &body.order));
        for &block in &body.order {
            let Block { name: _, phis, code, exit, exit_site: _, heat } = &body[block];
            self.add((phis, code, exit, heat));
            for &value in phis.iter().chain(code) {
                self.add_instruction(body, value);
                self.add((self.sites.of(function, value), body[value].site.span == Span::default()));
            }
        }
        for (value, _) in body.instructions.iter().filter(|(_, instruction)| instruction.op.is_floating()) {
            self.add(Some(value));
            self.add_instruction(body, value);
        }
        self.add(None::<Value>);
    }

    fn add_instruction(&mut self, body: &Body, value: Value) {
        let op = &body[value].op;
        self.add((body[value].ty, discriminant(op)));
        match op {
            &Op::Slot(ty, count) => {
                self.add(count);
                self.add_type(ty);
            }
            Op::Symbol(symbol) => self.add_symbol(symbol),
            &Op::Element(Element { array, index, length, element, count }) => {
                self.add((array, index, length, count));
                self.add_type(element);
            }
            &Op::Load(address, access) => {
                self.add(address);
                self.add_access(access);
            }
            &Op::Store { address, value, access } => {
                self.add((address, value));
                self.add_access(access);
            }
            Op::Call(call) => {
                let Call { callee, arguments, extra } = &**call;
                self.add(arguments);
                self.add_parameters(extra);
                self.add_function(*callee);
            }
            // These name nothing outside the function. The prelude, whose functions checks call, never changes.
            Op::Constant(_)
            | Op::Parameter(_)
            | Op::Phi
            | Op::Unary(..)
            | Op::Arithmetic(..)
            | Op::Overflows(..)
            | Op::Compare(..)
            | Op::InBounds(..)
            | Op::Select(..)
            | Op::Convert(_)
            | Op::Math(..)
            | Op::Offset(..)
            | Op::Copy { .. }
            | Op::Zero { .. }
            | Op::Check(_)
            | Op::Site
            | Op::Frame
            | Op::Describe(_) => self.add(op),
        }
    }

    fn add_symbol(&mut self, symbol: &Symbol) {
        self.add(discriminant(symbol));
        match symbol {
            &Symbol::Global(global) => self.add_global(global),
            &Symbol::Function(function) => self.add_function(function),
            Symbol::Text(_)
            | Symbol::String(_)
            | Symbol::StandardOutput
            | Symbol::KeptResult
            | Symbol::Image(_)
            | Symbol::StandardError
            | Symbol::Thread
            | Symbol::HasAvx2
            | Symbol::Scratch => self.add(symbol),
        }
    }

    fn add_access(&mut self, access: Access) {
        self.add(discriminant(&access));
        match access {
            Access::Field(owner, field) => {
                self.add(field);
                self.add_type(Type::Struct(owner));
            }
            Access::Untyped
            | Access::Volatile
            | Access::Unaligned
            | Access::Count
            | Access::Shadow
            | Access::Reference
            | Access::Variable
            | Access::Element
            | Access::Start
            | Access::Length => {}
        }
    }

    fn add_function(&mut self, function: Instance) {
        if !self.meet(Item::Function(function)) {
            return;
        }
        let (plan, is_here) = (self.plan, self.plan.owner(function).map(|owner| owner == self.index));
        self.add((plan.symbol(function), discriminant(&function), plan.mir[function].body.is_some()));
        self.add((is_here, plan.is_shared(function), plan.is_worth_copying(function), plan.effort(function)));
        self.add(plan.runs_seldom(function));
        self.add(function.source().map(|id| {
            let (source, has_stub) = (&plan.program[id], plan.mir.index_of(Instance::Export(id)).is_some());
            (&source.name, source.origin, source.body.is_some(), plan.exports(id), has_stub)
        }));
        let Signature { parameters, result, is_variadic, convention, takes_site } = &plan.mir[function].signature;
        self.add((is_variadic, convention, takes_site));
        self.add_parameters(parameters);
        self.add_parameters(result.as_slice());
    }

    fn add_parameters(&mut self, parameters: &[Parameter]) {
        self.add(parameters.len());
        for &parameter in parameters {
            self.add(discriminant(&parameter));
            match parameter {
                Parameter::Memory(ty) => self.add_type(ty),
                Parameter::Scalar(_) | Parameter::Length => self.add(parameter),
            }
        }
    }

    fn add_global(&mut self, id: GlobalId) {
        if !self.meet(Item::Global(id)) {
            return;
        }
        let (plan, Global { ty, contents, span, .. }) = (self.plan, &self.plan.program[id]);
        self.add((plan.global_symbol(id), discriminant(contents), plan.sources.is_in_prelude(*span)));
        self.add((plan.exports_global(id), is_sparse(plan.program, id), plan.options.product.has_linked_global(id)));
        self.add_type(*ty);
    }

    fn add_type(&mut self, ty: Type) {
        if !self.meet(Item::Type(ty)) {
            return;
        }
        let types = &self.plan.program.types;
        self.add(discriminant(&ty));
        with_room(|| match ty {
            Type::Error | Type::Void | Type::String | Type::Function(_) | Type::Handle(_) => {}
            Type::Number(number) | Type::Enum(_, number) => self.add(number),
            Type::Struct(id) => {
                self.add((types[id].layout.size, types[id].layout.align, types[id].fields.len()));
                for field in &types[id].fields {
                    self.add(field.offset);
                    self.add_type(field.ty);
                }
            }
            Type::Array(id) => {
                self.add(types[id].length);
                self.add_type(types[id].element);
            }
            Type::List(id) => self.add_type(types[id].element),
        });
    }
}
