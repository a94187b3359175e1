//! DWARF for `-g`. Without that option, every method here does nothing.

mod types;
mod variables;

use std::cell::Cell;

use rustc_hash::FxHashMap;
use variables::GlobalsInOrder;

use super::function::Lowering;
use super::{Level, Plan};
use crate::llvm::{Attribute, DebugFile, DebugInfo, DebugType, Declaration, Location, Module, Position, Scope};
use crate::source::{FileId, Span};
use crate::typed::*;

pub struct DebugUnit<'m> {
    info: DebugInfo<'m>,
    directory: String,
    files: FxHashMap<FileId, DebugFile<'m>>,
    types: FxHashMap<Type, DebugType<'m>>,
    globals: GlobalsInOrder,
}

pub struct DebugFunction<'m> {
    info: DebugInfo<'m>,
    /// The function, and the blocks that are open in it.
    scopes: Vec<Scope<'m>>,
    /// Where the instructions being written come from.
    current: Cell<Option<Span>>,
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
        let (files, types, globals) = (FxHashMap::default(), FxHashMap::default(), GlobalsInOrder::new(plan.program));
        let mut unit = Self { info, directory, files, types, globals };
        if index == 0 && plan.options.debug_info == super::DebugInfo::Full {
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
fn shown_name<'a>(program: &Program, function: &'a Function) -> &'a str {
    let is_own_main =
        |other: &Function| &*other.name == "main" && other.origin != Origin::TopLevel && other.body.is_some();
    if function.origin == Origin::TopLevel && program.functions.values().any(is_own_main) {
        "top_level"
    } else {
        &function.name
    }
}

impl<'m> Lowering<'m, '_> {
    /// The run-time has no source to step into, so it is left out.
    pub fn describe_function(&mut self) {
        let (plan, source) = (self.unit.plan, self.source);
        let Some(debug) = self.unit.debug.as_mut().filter(|_| source.origin != Origin::Prelude) else { return };
        let result =
            (source.signature.result != Type::Void).then(|| debug.variable_type(plan, source.signature.result));
        let parameters: Vec<_> =
            source.signature.parameters.iter().map(|parameter| debug.variable_type(plan, parameter.ty)).collect();
        let declaration = debug.declaration(plan, shown_name(plan.program, source), source.span);
        let scope = debug.info.subprogram(
            self.builder.function(),
            declaration,
            result,
            &parameters,
            source.linkage == Linkage::Private && source.origin != Origin::TopLevel,
        );
        self.debug = Some(DebugFunction { info: debug.info, scopes: vec![scope], current: Cell::new(None) });
        if self.describes_variables() {
            self.describe_globals_within();
        }
        if self.describes_variables() && plan.options.level == Level::O0 {
            // Older debuggers find the end of a function's prologue by its instructions.
            self.builder.function().add_attribute(Position::Function, Attribute::String("frame-pointer", "all"));
        }
    }

    fn location(&self, span: Span) -> Option<Location<'m>> {
        let (debug, position) = (self.debug.as_ref()?, self.unit.plan.sources.file_of(span).position(span.start));
        Some(debug.info.location(*debug.scopes.last()?, position.line, position.column))
    }

    /// Says where in the source the next instructions come from.
    pub fn at(&self, span: Span) {
        if let Some(debug) = &self.debug {
            debug.current.set(Some(span));
            self.builder.set_location(self.location(span));
        }
    }

    /// Lowers part of a statement at its own place, and then goes back to the place before.
    pub fn located<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        let Some(before) = self.debug.as_ref().and_then(|debug| debug.current.get()) else { return lower(self) };
        self.at(span);
        let result = lower(self);
        self.at(before);
        result
    }

    /// Lowers code whose variables a debugger should show only there.
    pub fn in_debug_scope<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.enter_debug_scope(span);
        let result = lower(self);
        self.debug.iter_mut().for_each(|function| _ = function.scopes.pop());
        result
    }

    fn enter_debug_scope(&mut self, span: Span) {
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
}
