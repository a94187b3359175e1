//! Declarations of variables and constants, at top level and in blocks.

use super::items::{ItemId, Node, State};
use super::scopes::{Meaning, Namespace};
use super::{Checker, Evaluation};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Name, Storage};
use crate::typed::*;

/// Code reaches its globals by 32-bit offsets, and needs room for itself.
const MAX_GLOBAL_BYTES: u64 = 1_500_000_000;

/// What happens when a variable's declaration runs.
pub enum Setup {
    Nothing,
    Value(ExprId),
    Lengths(Vec<ExprId>),
}

impl Checker<'_> {
    pub(super) fn top_level_variable(&mut self, item: ItemId, id: ast::VariableId) -> GlobalId {
        let variable = &self.ast[id];
        let is_defined = self.is_definition(Node::Variable(id));
        let (ty, lengths) =
            if is_defined { self.variable_type(variable) } else { (self.external_type(variable), Vec::new()) };
        let global = self.add_global(variable, ty, self.items.all[item].linkage);
        if !is_defined {
            self.program[global].contents = Contents::External;
            return global;
        }
        if !variable.specifiers.is_const && variable.dimensions.first() != Some(&None) {
            // Its initialiser may name it, and finds zero.
            self.items.all[item].state = State::Done(Meaning::Global(global));
        }
        let (ty, mut setup) = self.setup(variable, ty, lengths);
        self.size_global(global, ty);
        if variable.specifiers.is_const && self.initialize_now(global, &setup) {
            setup = Setup::Nothing;
        }
        self.items.batch.setups.insert(id, setup);
        global
    }

    fn external_type(&mut self, variable: &ast::Variable) -> Type {
        let ty = self.fixed_type(variable, "an `extern` array");
        self.require_length(ty, variable)
    }

    /// Reaches the declaration of a top-level variable, and adds the code that it needs.
    pub(super) fn reach_top_level_variable(&mut self, id: ast::VariableId, code: &mut Vec<StmtId>) {
        let Meaning::Global(global) = self.resolve_node(Node::Variable(id)) else { return };
        let Some(setup) = self.items.batch.setups.remove(&id) else { return self.redeclare_variable(id, global) };
        // Code that has already run must have found it zero.
        if code.is_empty() && !matches!(setup, Setup::Nothing) && self.initialize_now(global, &setup) {
            return;
        }
        let span = self.ast[id].span;
        let variable = |checker: &mut Self| checker.add(ExprKind::Global(global), checker.program[global].ty, span);
        let kind = match setup {
            Setup::Nothing => return,
            Setup::Lengths(lengths) => StmtKind::Allocate { variable: variable(self), lengths: lengths.into() },
            Setup::Value(value) if self.type_of(value) == Type::Error => return,
            Setup::Value(value) => {
                let place = variable(self);
                StmtKind::Evaluate(self.add(ExprKind::Assign(place, value), self.type_of(value), span))
            }
        };
        code.push(self.add_stmt(kind, span));
    }

    /// Compares an `extern` declaration with the variable that it names.
    fn redeclare_variable(&mut self, id: ast::VariableId, global: GlobalId) {
        let (variable, defined) = (&self.ast[id], self.program[global].span);
        let Some(name) = variable.name.filter(|name| name.span != defined) else { return };
        self.note_use(name.span, defined);
        let (declared, actual) = (self.variable_type(variable).0, self.program[global].ty);
        let types = &self.program.types;
        let leaves_length_open =
            |(declared, actual): (Array, Array)| declared.length.is_none() && declared.element == actual.element;
        let agrees =
            declared == actual || types.as_array(declared).zip(types.as_array(actual)).is_some_and(leaves_length_open);
        if !agrees && declared != Type::Error && actual != Type::Error {
            self.conflicting_declaration(name.span, defined);
        }
    }

    pub(super) fn conflicting_declaration(&mut self, here: Span, there: Span) {
        let message = format!("`{}` is declared with two different types", self.sources.slice(here));
        self.report(Diagnostic::new(Code::ConflictingDeclaration, here, message).also(there, "the other declaration"));
    }

    pub(super) fn add_global(&mut self, variable: &ast::Variable, ty: Type, linkage: Linkage) -> GlobalId {
        let (name, span) = variable.name.map_or(("", variable.span), |name| (self.text(name.symbol), name.span));
        let (is_const, contents) = (variable.specifiers.is_const, Contents::Initial(Vec::new()));
        self.program.globals.alloc(Global { name: name.into(), span, ty, linkage, is_const, contents })
    }

    /// Gives a global its final type, and counts it against the limit.
    fn size_global(&mut self, global: GlobalId, ty: Type) {
        self.program[global].ty = ty;
        let before = self.items.batch.global_bytes;
        let after = before.saturating_add(self.program.types.fixed_layout(ty).map_or(0, |layout| layout.size));
        self.items.batch.global_bytes = after;
        if before <= MAX_GLOBAL_BYTES && after > MAX_GLOBAL_BYTES {
            let error = Diagnostic::new(
                Code::PastLimit,
                self.program[global].span,
                "globals of fixed size may take at most 1.5 GB",
            );
            self.report(error.help("make it a local variable, or give it a length that is not a constant"));
        }
    }

    /// Gives a global its value when compiling, if that value is a constant.
    pub(super) fn initialize_now(&mut self, global: GlobalId, setup: &Setup) -> bool {
        let data = match *setup {
            Setup::Nothing => Some(Vec::new()),
            Setup::Value(value) => self.constant_data(value),
            Setup::Lengths(_) => None,
        };
        let Some(data) = data else { return false };
        let global = &mut self.program[global];
        global.contents = if global.is_const { Contents::Constant(data) } else { Contents::Initial(data) };
        true
    }

    /// Checks a variable's initialiser, and gives its type with any open length filled in.
    fn setup(&mut self, variable: &ast::Variable, ty: Type, lengths: Vec<ExprId>) -> (Type, Setup) {
        match variable.initializer {
            Some(value) if !lengths.is_empty() && ty != Type::Error => {
                let message = "an array with a run-time length cannot have an initialiser";
                self.report(
                    Diagnostic::new(Code::BadInitializer, self.ast[value].span, message)
                        .help("its elements start at zero"),
                );
                (Type::Error, Setup::Nothing)
            }
            Some(value) => {
                let value = self.initializer(value, ty);
                (if variable.dimensions.first() == Some(&None) { self.type_of(value) } else { ty }, Setup::Value(value))
            }
            None if lengths.is_empty() => (self.require_length(ty, variable), Setup::Nothing),
            None => (self.require_length(ty, variable), Setup::Lengths(lengths)),
        }
    }

    pub(super) fn block_variable(&mut self, id: ast::VariableId, code: &mut Vec<StmtId>) {
        let variable = &self.ast[id];
        let Some(name) = variable.name else { return };
        let meaning = match variable.specifiers.storage {
            Some(Storage::Extern) => return self.extern_local(id, name),
            Some(Storage::Static) => self.static_local(variable, name),
            None => self.automatic_local(variable, name, code),
        };
        self.note_variable(name, meaning);
    }

    fn extern_local(&mut self, id: ast::VariableId, name: Name) {
        let variable = &self.ast[id];
        if let Some(value) = variable.initializer {
            self.error(
                Code::BadInitializer,
                self.ast[value].span,
                "an `extern` declaration in a block cannot have an initialiser",
            );
        }
        let global = match self.linked(name) {
            Some(Meaning::Global(global)) => global,
            _ => {
                let ty = self.external_type(variable);
                let global = self.add_global(variable, ty, Linkage::Public);
                self.program[global].contents = Contents::External;
                global
            }
        };
        self.redeclare_variable(id, global);
        self.bind(Namespace::Value, name, Meaning::Global(global));
    }

    /// The program's own top-level meaning of a name, for a declaration in a block to refer to.
    pub(super) fn linked(&mut self, name: Name) -> Option<Meaning> {
        let (key, batch) = ((Namespace::Value, name.symbol), &self.items.batch);
        let item = *batch.own.get(&(self.file, key)).or(batch.public.get(&key))?;
        Some(self.resolve(item, name.span))
    }

    fn static_local(&mut self, variable: &ast::Variable, name: Name) -> Meaning {
        let ty = self.fixed_type(variable, "a `static` array");
        let (ty, setup) = self.evaluated(Evaluation::Now, |checker| checker.setup(variable, ty, Vec::new()));
        let global = self.add_global(variable, ty, Linkage::Private);
        self.size_global(global, ty);
        if let (false, Some(value)) = (self.initialize_now(global, &setup), variable.initializer) {
            self.error(
                Code::NotConstant,
                self.ast[value].span,
                "the initialiser of a `static` variable must be a constant",
            );
        }
        self.bind(Namespace::Value, name, Meaning::Global(global));
        Meaning::Global(global)
    }

    fn automatic_local(&mut self, variable: &ast::Variable, name: Name, code: &mut Vec<StmtId>) -> Meaning {
        let (ty, lengths) = self.variable_type(variable);
        let is_const = variable.specifiers.is_const;
        // Until an initialiser has filled its length, the array cannot be used.
        let so_far = if variable.dimensions.first() == Some(&None) { Type::Error } else { ty };
        let local = self.add_local(Local {
            span: name.span,
            ty: so_far,
            is_const,
            is_reference: false,
            changes: Changes::Never,
        });
        let meaning = Meaning::Local(local, self.frame.level as u32);
        self.bind(Namespace::Value, name, meaning);
        let (ty, setup) = self.setup(variable, ty, lengths);
        let names_itself = self.frame.usage[local].mentions > 0;
        if names_itself && so_far != ty {
            self.error(
                Code::DependsOnItself,
                name.span,
                "an array that gets its length from its initialiser cannot be named there",
            );
        }
        self.frame.body[local].ty = ty;
        if let Some(constant) = self.local_constant(variable, ty, &setup) {
            self.scopes.bind((Namespace::Value, name.symbol), constant, name.span);
            return constant;
        }
        self.frame.usage[local].deserves_use = ty != Type::Error;
        self.declare_local(local, setup, names_itself, variable.span, code);
        meaning
    }

    /// A `const` with a constant value is kept with the globals, where inner functions can reach it.
    fn local_constant(&mut self, variable: &ast::Variable, ty: Type, setup: &Setup) -> Option<Meaning> {
        let (true, Setup::Value(value)) = (variable.specifiers.is_const, setup) else { return None };
        let data = self.constant_data(*value)?;
        let global = self.add_global(variable, ty, Linkage::Private);
        self.size_global(global, ty);
        self.program[global].contents = Contents::Constant(data);
        Some(Meaning::Global(global))
    }

    fn declare_local(&mut self, local: LocalId, setup: Setup, names_itself: bool, span: Span, code: &mut Vec<StmtId>) {
        let ty = self.frame.body[local].ty;
        let kind = match setup {
            Setup::Nothing => StmtKind::Declare(local, None),
            Setup::Lengths(lengths) => {
                StmtKind::Allocate { variable: self.add(ExprKind::Local(local), ty, span), lengths: lengths.into() }
            }
            // `int x = x + 1` is `int x; x = x + 1`.
            Setup::Value(value) if names_itself => {
                code.push(self.add_stmt(StmtKind::Declare(local, None), span));
                let place = self.add(ExprKind::Local(local), ty, span);
                self.note_write(place);
                StmtKind::Evaluate(self.add(ExprKind::Assign(place, value), ty, span))
            }
            Setup::Value(value) => StmtKind::Declare(local, Some(value)),
        };
        code.push(self.add_stmt(kind, span));
    }
}
