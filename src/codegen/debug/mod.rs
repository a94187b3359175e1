//! DWARF for `-g`. Without that option, every method here does nothing.

mod types;
mod variables;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use variables::GlobalsInOrder;

use super::function::Translator;
use crate::llvm::{self, Attribute, DebugFile, DebugInfo, DebugType, Declaration, Location, Module, Position};
use crate::mir::{Instance, Scope, ScopeId, Site};
use crate::options::{self, Level};
use crate::plan::Plan;
use crate::source::{FileId, Span};
use crate::stack::with_room;
use crate::typed::*;

pub struct DebugUnit<'m> {
    info: DebugInfo<'m>,
    directory: String,
    files: FxHashMap<FileId, DebugFile<'m>>,
    types: FxHashMap<Type, DebugType<'m>>,
    /// The structs whose fields are being described.
    open_structs: Vec<StructId>,
    globals: GlobalsInOrder,
}

pub struct DebugFunction<'m> {
    info: DebugInfo<'m>,
    scopes: ArenaMap<ScopeId, Option<DebugScope<'m>>>,
}

/// A function or a block, and the call that it is inlined at.
#[derive(Clone, Copy)]
struct DebugScope<'m> {
    scope: llvm::Scope<'m>,
    call: Option<Location<'m>>,
}

impl<'m> DebugUnit<'m> {
    pub fn new(plan: &Plan, index: usize, module: &'m Module) -> Option<Self> {
        if plan.options.debug_info == options::DebugInfo::None {
            return None;
        }
        let directory = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
        let first = plan.units[index].functions.iter().find_map(|function| function.source());
        let first = first.map(|function| plan.sources.file_of(plan.program[function].span));
        let name =
            first.or(plan.sources.iter().map(|(_, file)| file).last()).map(|file| file.name()).unwrap_or_default();
        let info = DebugInfo::new(
            module,
            &name,
            &directory,
            concat!("toyc ", env!("CARGO_PKG_VERSION")),
            plan.options.level != Level::O0,
        );
        let (files, types, globals) = (FxHashMap::default(), FxHashMap::default(), GlobalsInOrder::new(plan.program));
        let mut unit = Self { info, directory, files, types, globals, open_structs: Vec::new() };
        if index == 0 && plan.options.debug_info == options::DebugInfo::Full {
            unit.describe_folded_constants(plan);
        }
        Some(unit)
    }

    fn declaration<'a>(&mut self, plan: &Plan, name: &'a str, span: Span) -> Declaration<'a>
    where
        'm: 'a,
    {
        let id = plan.sources.file_id(span);
        let file = *self.files.entry(id).or_insert_with(|| self.info.file(&plan.sources[id].name(), &self.directory));
        Declaration { name, file, line: plan.sources[id].position(span.start).line }
    }
}

/// The entry is `main`, unless the program has one of its own for it to call.
fn shown_name<'a>(plan: &Plan, function: &'a Function) -> &'a str {
    let is_own_main = |&id: &FunctionId| &*plan.program[id].name == "main" && Some(id) != plan.program.entry;
    if function.origin == Origin::TopLevel && plan.functions.iter().any(is_own_main) {
        "top_level"
    } else {
        &function.name
    }
}

impl<'m> Translator<'m, '_> {
    pub fn describe_function(&mut self) {
        let (plan, own) = (self.unit.plan, self.body.nowhere().scope);
        let (Some(unit), Scope::Function { function, .. }) = (&self.unit.debug, self.body[own]) else { return };
        self.debug = Some(DebugFunction { info: unit.info, scopes: ArenaMap::default() });
        let scope = self.debug_scope(own).expect("it is a function of the source");
        self.builder.function().set_subprogram(scope.scope);
        if plan.options.debug_info != options::DebugInfo::Full || matches!(self.function.instance, Instance::Kernel(..))
        {
            return;
        }
        self.describe_globals_within(function, scope);
        if plan.options.level == Level::O0 {
            // Older debuggers find the end of a function's prologue by its instructions.
            self.builder.function().add_attribute(Position::Function, Attribute::String("frame-pointer", "all"));
        }
    }

    /// Says where in the source the next instructions come from. Hidden code counts as part of what came before.
    pub fn at(&mut self, site: Site) {
        if let Some(location) = self.location(site) {
            self.builder.set_location(Some(location));
        }
    }

    fn location(&mut self, site: Site) -> Option<Location<'m>> {
        let info = self.debug.as_ref().filter(|_| site.span != Span::default())?.info;
        let DebugScope { scope, call } = self.debug_scope(site.scope)?;
        let position = self.unit.plan.sources.file_of(site.span).position(site.span.start);
        Some(info.location(scope, position.line, position.column, call))
    }

    fn debug_scope(&mut self, id: ScopeId) -> Option<DebugScope<'m>> {
        if let Some(&known) = self.debug.as_ref()?.scopes.get(id) {
            return known;
        }
        let described = with_room(|| self.describe_scope(self.body[id]));
        self.debug.as_mut()?.scopes.insert(id, described);
        described
    }

    fn describe_scope(&mut self, scope: Scope) -> Option<DebugScope<'m>> {
        let plan = self.unit.plan;
        match scope {
            Scope::Hidden => None,
            Scope::Function { function, call } => {
                let call = match call {
                    Some(call) => Some(self.location(call)?),
                    None => None,
                };
                // A breakpoint on a function is not to stop in its kernels too.
                let (function, instance) = (&plan.program[function], self.function.instance);
                let name = match (instance, call) {
                    (Instance::Kernel(..), None) => &instance.name(plan.program),
                    _ => shown_name(plan, function),
                };
                Some(DebugScope { scope: self.unit.debug.as_mut()?.subprogram(plan, function, name), call })
            }
            Scope::Block(Site { span, scope: outer }) => {
                let (outer, unit) = (self.debug_scope(outer)?, self.unit.debug.as_mut()?);
                let Declaration { file, line, .. } = unit.declaration(plan, "", span);
                let column = plan.sources.file_of(span).position(span.start).column;
                Some(DebugScope { scope: unit.info.lexical_block(outer.scope, file, line, column), ..outer })
            }
        }
    }
}

impl<'m> DebugUnit<'m> {
    fn subprogram(&mut self, plan: &Plan, function: &Function, name: &str) -> llvm::Scope<'m> {
        let Signature { parameters, result, .. } = &function.signature;
        let returns = (*result != Type::Void).then(|| self.variable_type(plan, *result));
        let types: Vec<_> = parameters.iter().map(|parameter| self.variable_type(plan, parameter.ty)).collect();
        let declaration = self.declaration(plan, name, function.span);
        let is_static = function.linkage == Linkage::Private && function.origin != Origin::TopLevel;
        // A debugger passes arguments as C would pass the types that it is shown, which is right only for numbers.
        let is_number = |parameter: &Parameter| parameter.ty.scalar().is_some() && !parameter.is_reference;
        let is_callable = function.origin != Origin::Kaleidoscope && parameters.iter().all(is_number);
        let calls = if is_callable { llvm::Calls::AsInC } else { llvm::Calls::Refused };
        self.info.subprogram(declaration, returns, &types, is_static, calls)
    }
}
