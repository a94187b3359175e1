//! DWARF for `-g`. Without that option, every method here does nothing.

use rustc_hash::FxHashMap;

use super::function::{Lowering, Operand};
use super::unit::Unit;
use super::{Level, Plan};
use crate::llvm::{
    self, Access, Count, DebugFile, DebugInfo, DebugType, Declaration, Encoding, Location, Member, Module, Scope, Value,
};
use crate::source::{FileId, Span};
use crate::stack::with_room;
use crate::typed::*;

pub struct DebugUnit<'m> {
    info: DebugInfo<'m>,
    directory: String,
    files: FxHashMap<FileId, DebugFile<'m>>,
    types: FxHashMap<Type, DebugType<'m>>,
}

pub struct DebugFunction<'m> {
    info: DebugInfo<'m>,
    /// The function, and the blocks that are open in it.
    scopes: Vec<Scope<'m>>,
}

impl<'m> DebugUnit<'m> {
    pub fn new(plan: &Plan, index: usize, module: &'m Module) -> Option<Self> {
        if plan.options.debug_info == super::DebugInfo::None {
            return None;
        }
        let directory = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        let first = plan.units[index].first().map(|&function| plan.sources.file_of(plan.program[function].span));
        let name =
            first.or(plan.sources.iter().map(|(_, file)| file).last()).map(|file| file.name()).unwrap_or_default();
        let info = DebugInfo::new(
            module,
            &name,
            &directory,
            concat!("toyc ", env!("CARGO_PKG_VERSION")),
            plan.options.level != Level::O0,
        );
        Some(Self { info, directory, files: FxHashMap::default(), types: FxHashMap::default() })
    }

    fn declaration<'a>(&mut self, plan: &Plan, name: &'a str, span: Span) -> Declaration<'a>
    where
        'm: 'a,
    {
        let id = plan.sources.file_id(span);
        let file = *self.files.entry(id).or_insert_with(|| self.info.file(&plan.sources[id].name(), &self.directory));
        Declaration { name, file, line: plan.sources[id].position(span.start).line }
    }

    fn ty(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let described = with_room(|| self.describe(plan, ty));
        self.types.insert(ty, described);
        described
    }

    fn describe(&mut self, plan: &Plan, ty: Type) -> DebugType<'m> {
        let (info, types) = (self.info, &plan.program.types);
        let size = types.fixed_layout(ty).map_or(0, |layout| layout.size);
        match ty {
            Type::Number(number) => info.basic_type(number.name(), size, encoding(number)),
            Type::Enum(id, number) => {
                let values: Vec<_> = types[id].enumerators.iter().map(|it| (&*it.name, it.value as i64)).collect();
                let base = self.ty(plan, Type::Number(number));
                info.enum_type(
                    self.declaration(plan, types[id].name.as_deref().unwrap_or(""), types[id].span),
                    base,
                    size,
                    &values,
                )
            }
            Type::Struct(id) => {
                let member = |field| {
                    let &Field { ref name, span, ty, offset, .. } = field;
                    Member {
                        declaration: self.declaration(plan, name, span),
                        ty: self.ty(plan, ty),
                        offset,
                        size: types.layout(ty).size,
                    }
                };
                let members: Vec<_> = types[id].fields.iter().map(member).collect();
                info.struct_type(
                    self.declaration(plan, types[id].name.as_deref().unwrap_or(""), types[id].span),
                    size,
                    &members,
                )
            }
            Type::String => {
                let parts = [
                    ("text", info.pointer_type(self.ty(plan, Type::CHAR)), 0),
                    ("length", self.ty(plan, Type::LONG), 8),
                ];
                let members = parts.map(|(name, ty, offset)| Member {
                    declaration: self.declaration(plan, name, Span::default()),
                    ty,
                    offset,
                    size: 8,
                });
                info.struct_type(self.declaration(plan, "string", Span::default()), size, &members)
            }
            Type::Array(_) if types.fixed_layout(ty).is_none() => info.pointer_type(self.ty(plan, types.innermost(ty))),
            Type::Array(_) => {
                let counts: Vec<_> = types.dimensions(ty).filter_map(|array| array.length).map(Count::Fixed).collect();
                info.array_type(self.ty(plan, types.innermost(ty)), size, &counts)
            }
            Type::Void | Type::Error => unreachable!("nothing has this type"),
        }
    }
}

fn encoding(number: Number) -> Encoding {
    match number {
        Number::Bool => Encoding::Boolean,
        Number::Char => Encoding::SignedChar,
        Number::UnsignedChar => Encoding::UnsignedChar,
        Number::Float | Number::Double => Encoding::Float,
        _ if number.is_signed_integer() => Encoding::Signed,
        _ => Encoding::Unsigned,
    }
}

impl<'m> Unit<'m> {
    pub fn describe_global(&mut self, id: GlobalId, global: llvm::Global<'m>) {
        let (plan, Some(debug)) = (self.plan, &mut self.debug) else { return };
        let Global { name, span, ty, linkage, .. } = &plan.program[id];
        if plan.sources.file_id(*span).index() != 0 {
            debug.info.global(
                global,
                debug.declaration(plan, name, *span),
                debug.ty(plan, *ty),
                *linkage == Linkage::Private,
            );
        }
    }
}

impl<'m> Lowering<'m, '_> {
    /// The run-time has no source to step into, so it is left out.
    pub fn describe_function(&mut self) {
        let (plan, source) = (self.unit.plan, self.source);
        let Some(debug) = self.unit.debug.as_mut().filter(|_| source.origin != Origin::Prelude) else { return };
        let result = (source.signature.result != Type::Void).then(|| debug.ty(plan, source.signature.result));
        let parameters: Vec<_> =
            source.signature.parameters.iter().map(|parameter| debug.ty(plan, parameter.ty)).collect();
        let declaration = debug.declaration(plan, &source.name, source.span);
        let scope = debug.info.subprogram(
            self.builder.function(),
            declaration,
            result,
            &parameters,
            source.linkage == Linkage::Private,
        );
        self.debug = Some(DebugFunction { info: debug.info, scopes: vec![scope] });
    }

    fn location(&self, span: Span) -> Option<Location<'m>> {
        let (debug, position) = (self.debug.as_ref()?, self.unit.plan.sources.file_of(span).position(span.start));
        Some(debug.info.location(*debug.scopes.last()?, position.line, position.column))
    }

    /// Says where in the source the next instructions come from.
    pub fn at(&self, span: Span) {
        if self.debug.is_some() {
            self.builder.set_location(self.location(span));
        }
    }

    pub fn enter_debug_scope(&mut self, span: Span) {
        let (Some(function), Some(debug)) = (&mut self.debug, &mut self.unit.debug) else { return };
        let Declaration { file, line, .. } = debug.declaration(self.unit.plan, "", span);
        let column = self.unit.plan.sources.file_of(span).position(span.start).column;
        function.scopes.push(function.info.lexical_block(
            function.scopes[function.scopes.len() - 1],
            file,
            line,
            column,
        ));
    }

    pub fn leave_debug_scope(&mut self) {
        self.debug.iter_mut().for_each(|function| _ = function.scopes.pop());
    }

    pub fn describes_variables(&self) -> bool {
        self.debug.is_some() && self.unit.plan.options.debug_info == super::DebugInfo::Full
    }

    pub fn describe_local(&mut self, local: LocalId, operand: Operand<'m>) {
        let Local { span, ty, is_reference, .. } = self.body[local];
        let Some(at) = self.describes_variables().then(|| self.location(span)).flatten() else { return };
        let (plan, name, index) = (self.unit.plan, self.name_of(local), local.into_raw().into_u32() as usize);
        let Some(debug) = &mut self.unit.debug else { return };
        let (info, declaration, mut described) = (debug.info, debug.declaration(plan, name, span), debug.ty(plan, ty));
        let element = debug.ty(plan, self.types.innermost(ty));
        let scope =
            self.debug.as_ref().and_then(|function| function.scopes.last().copied()).expect("there is a location");
        let address = match operand {
            Operand::Array(view) => {
                let lengths = self.lengths[view.lengths..][..self.types.dimensions(ty).count()].to_vec();
                let counts: Vec<_> =
                    lengths.into_iter().enumerate().map(|(rank, length)| self.count(length, rank, local, at)).collect();
                described = info.reference_type(info.array_type(element, 0, &counts));
                self.spill(view.start)
            }
            // What is not in this frame is shown through a pointer that is.
            Operand::Memory(address)
                if is_reference
                    || (ty.is_aggregate() && index < self.source.signature.parameters.len())
                    || self.owned.last() == Some(&address) =>
            {
                described = info.reference_type(described);
                self.spill(address)
            }
            Operand::Memory(address) => address,
            _ => return,
        };
        let variable = match u16::try_from(index + 1) {
            Ok(position) if index < self.source.signature.parameters.len() => {
                info.parameter(scope, declaration, described, position)
            }
            _ => info.local(scope, declaration, described),
        };
        info.declare(&self.builder, variable, address, at);
    }

    /// An array's length, in a hidden variable unless it is constant.
    fn count(&mut self, length: Value<'m>, rank: usize, array: LocalId, at: Location<'m>) -> Count<'m> {
        if let Some(length) = length.as_const_int() {
            return Count::Fixed(length as u64);
        }
        let (plan, name, address) =
            (self.unit.plan, format!("__{}_length{rank}", self.name_of(array)), self.spill(length));
        let (Some(function), Some(debug)) = (&self.debug, &mut self.unit.debug) else {
            unreachable!("there is a location")
        };
        let (declaration, long) = (debug.declaration(plan, &name, self.body[array].span), debug.ty(plan, Type::LONG));
        let variable = debug.info.artificial_local(function.scopes[function.scopes.len() - 1], declaration, long);
        debug.info.declare(&self.builder, variable, address, at);
        Count::HeldIn(variable)
    }

    fn spill(&self, value: Value<'m>) -> Value<'m> {
        let address = self.builder.alloca(value.ty(), 8, "debug");
        self.builder.store(value, address, Access::aligned(8));
        address
    }
}
