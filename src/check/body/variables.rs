//! Declarations of variables and constants, at top level and in blocks.

use la_arena::Arena;

use super::{BodyChecker, Evaluation};
use crate::check::items::Node;
use crate::check::scopes::{Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::{self, Name, Storage};
use crate::typed::*;

/// What happens when a variable's declaration runs.
pub(super) enum Setup {
    Nothing,
    Value(ExprId),
    Lengths(Vec<ExprId>),
}

/// The setup of a top-level variable. It is checked when the variable is first needed, and joins the
/// top-level code when that reaches the declaration.
pub struct Initialization {
    exprs: Arena<Expr>,
    setup: Setup,
    is_damaged: bool,
}

impl BodyChecker<'_> {
    pub fn check_global_initializer(
        mut self,
        global: GlobalId,
        variable: &ast::Variable,
        lengths: Vec<ExprId>,
    ) -> Initialization {
        let (ty, mut setup) = self.check_setup(variable, self.cx.program[global].ty, lengths);
        self.cx.size_global(global, ty);
        self.lint_initializer();
        if self.initialize_statically(global, &setup) {
            setup = Setup::Nothing;
        }
        let exprs = if matches!(setup, Setup::Nothing) { Arena::new() } else { self.body.exprs };
        Initialization { exprs, setup, is_damaged: self.is_damaged }
    }

    /// Makes a variable that C defines.
    pub fn check_external(&mut self, variable: &ast::Variable, linkage: Linkage) -> GlobalId {
        let ty = self.check_fixed_type(variable, "an `extern` array");
        let ty = self.require_length(ty, variable);
        if self.cx.program.types.holds_container(ty) {
            let error = Diagnostic::new(
                Code::CannotCrossToC,
                variable.span,
                format!("C cannot define a `{}`", self.cx.type_name(ty)),
            );
            self.cx.report(error.help("C has no lists or maps: import the Toy file that defines it"));
        }
        let global = self.cx.add_global(variable, ty, linkage);
        if self.cx.program.types.holds_file(ty) && !self.cx.program[global].is_const {
            let message = "a `FILE *` crosses to C only as an argument or a result";
            let error = Diagnostic::new(Code::CannotCrossToC, variable.span, message);
            self.cx.report(error.help("to read C's variable, declare it as `extern FILE *const name`"));
        }
        self.cx.program[global].contents = Contents::External;
        global
    }

    /// Reaches the declaration of a top-level variable, and adds the code that it needs.
    pub(super) fn reach_top_level_variable(&mut self, id: ast::VariableId, code: &mut Vec<StmtId>) {
        let Resolution::Global(global) = self.cx.resolve_node(Node::Variable(id)) else { return };
        let Some(initialization) = self.cx.take_initialization(id) else { return self.redeclare_variable(id, global) };
        let (setup, span) = (self.adopt(initialization), self.ast[id].span);
        let variable = |checker: &mut Self| checker.add(ExprKind::Global(global), checker.cx.program[global].ty, span);
        let (place, kind) = match setup {
            Setup::Nothing => return,
            Setup::Lengths(lengths) => {
                let place = variable(self);
                (place, StmtKind::Allocate { variable: place, lengths: lengths.into() })
            }
            Setup::Value(value) if self.type_of(value) == Type::Error => return,
            Setup::Value(value) => {
                let place = variable(self);
                (place, StmtKind::Evaluate(self.add(ExprKind::Assign(place, value), self.type_of(value), span)))
            }
        };
        let statement = self.add_stmt(kind, span);
        self.cx.add_ready_flag(global);
        self.body.initializations.push(GlobalInitialization { global, statement, place });
        code.push(statement);
    }

    /// Compares a further declaration with the variable that it names.
    fn redeclare_variable(&mut self, id: ast::VariableId, global: GlobalId) {
        let (variable, defined) = (&self.ast[id], self.cx.program[global].span);
        let Some(name) = variable.name.filter(|name| name.span != defined) else { return };
        self.cx.record_use(name.span, defined);
        let ((declared, run_time_lengths), actual) = (self.check_variable_type(variable), self.cx.program[global].ty);
        if !run_time_lengths.is_empty() && variable.specifiers.storage != Some(Storage::Extern) {
            return self.cx.report_defined_twice(name.span, defined);
        }
        let is_const_alike = self.cx.is_const(variable.specifiers) == self.cx.program[global].is_const;
        let types = &self.cx.program.types;
        let leaves_length_open =
            |(declared, actual): (Array, Array)| declared.length.is_none() && declared.element == actual.element;
        let agrees =
            declared == actual || types.as_array(declared).zip(types.as_array(actual)).is_some_and(leaves_length_open);
        if !(agrees && is_const_alike) && declared != Type::Error && actual != Type::Error {
            self.cx.report_conflict(name.span, defined);
        }
    }

    /// Gives a global its value when compiling, if that value is a constant.
    pub(super) fn initialize_statically(&mut self, global: GlobalId, setup: &Setup) -> bool {
        if self.cx.program.types.holds_container(self.cx.program[global].ty) {
            return self.initialize_first(global, setup);
        }
        let data = match *setup {
            Setup::Nothing => Some(Vec::new()),
            Setup::Value(value) => self.constant_data(value),
            Setup::Lengths(_) => None,
        };
        let Some(data) = data else { return false };
        let global = &mut self.cx.program[global];
        global.contents = if global.is_const { Contents::Constant(data) } else { Contents::Initial(data) };
        true
    }

    /// A list or a map is on the heap, so a function makes it before any other code runs.
    fn initialize_first(&mut self, global: GlobalId, setup: &Setup) -> bool {
        let code = match *setup {
            Setup::Nothing => return true,
            Setup::Value(value) => self.constant_code(value),
            Setup::Lengths(_) => None,
        };
        let Some(code) = code else { return false };
        let Global { ref name, span, ty, .. } = self.cx.program[global];
        let signature = Signature { parameters: Vec::new(), result: ty, is_variadic: false, lengths: Box::default() };
        let function = self.add_function(name.clone(), span, signature);
        self.cx.set_body(function, code);
        if !self.cx.lacks_arguments() {
            self.cx.program[global].contents = Contents::Computed(function);
        }
        true
    }

    /// Checks a variable's initialiser, and gives its type with any open length filled in.
    fn check_setup(&mut self, variable: &ast::Variable, ty: Type, lengths: Vec<ExprId>) -> (Type, Setup) {
        match variable.initializer {
            Some(value) if !lengths.is_empty() && ty != Type::Error => {
                let message = "an array with a run-time length cannot have an initialiser";
                let error = Diagnostic::new(Code::BadInitializer, self.ast[value].span, message);
                self.cx.report(error.help("its elements start at zero"));
                (Type::Error, Setup::Nothing)
            }
            Some(value) => {
                let value = self.check_initializer(value, ty);
                (if variable.dimensions.first() == Some(&None) { self.type_of(value) } else { ty }, Setup::Value(value))
            }
            None if lengths.is_empty() => (self.require_length(ty, variable), Setup::Nothing),
            None => (self.require_length(ty, variable), Setup::Lengths(lengths)),
        }
    }

    pub(super) fn check_block_variable(&mut self, id: ast::VariableId, code: &mut Vec<StmtId>) {
        let variable = &self.ast[id];
        let Some(name) = variable.name else { return };
        let resolution = match variable.specifiers.storage {
            Some(Storage::Extern) => return self.check_extern_local(id, name),
            Some(Storage::Static) => self.check_static_local(variable, name),
            None if variable.is_reference => self.check_local_reference(variable, name, code),
            Some(Storage::Typedef) => return self.cx.reach_alias(id),
            None => self.check_automatic_local(variable, name, code),
        };
        self.cx.record_resolution(name.span, resolution, self.scope_from(name));
    }

    fn check_extern_local(&mut self, id: ast::VariableId, name: Name) {
        let variable = &self.ast[id];
        if let Some(value) = variable.initializer {
            let message = "an `extern` declaration in a block cannot have an initialiser";
            self.cx.error(Code::BadInitializer, self.ast[value].span, message);
        }
        let resolution = match self.cx.find_linked(name) {
            Some(Resolution::Global(global)) => {
                self.redeclare_variable(id, global);
                Resolution::Global(global)
            }
            Some(other) => self.cx.refuse_other_kind(name, other),
            None => {
                let global = Resolution::Global(self.check_external(variable, Linkage::Public));
                self.cx.add_external(name, global);
                global
            }
        };
        let earlier = self.cx.scopes.find_in_innermost((Namespace::Value, name.symbol));
        if earlier.is_none_or(|binding| binding.resolution != resolution) {
            self.bind(Namespace::Value, name, resolution);
        }
    }

    fn check_static_local(&mut self, variable: &ast::Variable, name: Name) -> Resolution {
        let ty = self.check_fixed_type(variable, "a `static` array");
        let (ty, setup) = self.evaluated(Evaluation::Now, |checker| checker.check_setup(variable, ty, Vec::new()));
        let global = self.cx.add_global(variable, ty, Linkage::Private);
        self.cx.size_global(global, ty);
        let is_constant = self.initialize_statically(global, &setup);
        if !is_constant && let Some(value) = variable.initializer {
            let message = "the initialiser of a `static` variable must be a constant";
            self.cx.error(Code::NotConstant, self.ast[value].span, message);
        }
        self.bind(Namespace::Value, name, Resolution::Global(global));
        Resolution::Global(global)
    }

    fn check_automatic_local(&mut self, variable: &ast::Variable, name: Name, code: &mut Vec<StmtId>) -> Resolution {
        let (ty, lengths) = self.check_variable_type(variable);
        let is_const = self.cx.is_const(variable.specifiers);
        // Until an initialiser has filled its length, the array cannot be used.
        let so_far = if variable.dimensions.first() == Some(&None) { Type::Error } else { ty };
        let local = self.add_variable(name.span, so_far, is_const);
        self.note_hiding(variable, name);
        let ready_at = variable.initializer.map_or(variable.span, |value| self.ast[value].span).end;
        self.bind(Namespace::Value, name, self.resolution_from(local, ready_at));
        let first = self.body.exprs.len();
        let (ty, setup) = self.check_setup(variable, ty, lengths);
        let names_itself = self.body.exprs_since(first).any(|expr| self.body.own_variable(expr) == Some(local));
        if names_itself && so_far != ty {
            let message = "an array that gets its length from its initialiser cannot be named there";
            self.cx.error(Code::DependsOnItself, name.span, message);
        }
        self.body[local].ty = ty;
        if let Some(constant) = self.local_constant(variable, ty, &setup) {
            self.cx.scopes.bind((Namespace::Value, name.symbol), constant, name.span);
            return constant;
        }
        let resolution = self.resolution_from(local, ready_at);
        if so_far != ty {
            self.cx.scopes.bind((Namespace::Value, name.symbol), resolution, name.span);
        }
        self.declare_local(local, setup, names_itself, variable.span, code);
        resolution
    }

    /// A `const` with a constant value is kept with the globals, where inner functions can reach it.
    fn local_constant(&mut self, variable: &ast::Variable, ty: Type, setup: &Setup) -> Option<Resolution> {
        let (true, Setup::Value(value)) = (self.cx.is_const(variable.specifiers), setup) else { return None };
        if self.cx.lacks_arguments() && self.type_of(*value) == Type::Error {
            return Some(Resolution::Invalid);
        }
        if self.cx.program.types.holds_container(ty) {
            return None;
        }
        let data = self.constant_data(*value)?;
        let global = self.cx.add_global(variable, ty, Linkage::Private);
        self.cx.size_global(global, ty);
        self.cx.program[global].contents = Contents::Constant(data);
        Some(Resolution::Global(global))
    }

    fn declare_local(&mut self, local: LocalId, setup: Setup, names_itself: bool, span: Span, code: &mut Vec<StmtId>) {
        let ty = self.body[local].ty;
        let kind = match setup {
            Setup::Nothing => StmtKind::Declare(local, None),
            Setup::Lengths(lengths) => {
                StmtKind::Allocate { variable: self.add(ExprKind::Local(local), ty, span), lengths: lengths.into() }
            }
            // `int x = x + 1` is `int x; x = x + 1`.
            Setup::Value(value) if names_itself => {
                code.push(self.add_stmt(StmtKind::Declare(local, None), span));
                let place = self.add(ExprKind::Local(local), ty, span);
                self.record_write(place);
                StmtKind::Evaluate(self.add(ExprKind::Assign(place, value), ty, span))
            }
            Setup::Value(value) => StmtKind::Declare(local, Some(value)),
        };
        code.push(self.add_stmt(kind, span));
    }

    /// Moves the expressions of a top-level variable into this body.
    fn adopt(&mut self, Initialization { exprs, mut setup, is_damaged }: Initialization) -> Setup {
        self.is_damaged |= is_damaged;
        let first = self.body.exprs.len() as u32;
        let renumber = |expr: &mut ExprId| *expr = ExprId::from_raw((expr.into_raw().into_u32() + first).into());
        for (_, mut expr) in exprs {
            expr.kind.for_each_operand_mut(renumber);
            self.body.exprs.alloc(expr);
        }
        match &mut setup {
            Setup::Nothing => {}
            Setup::Value(value) => renumber(value),
            Setup::Lengths(lengths) => lengths.iter_mut().for_each(renumber),
        }
        setup
    }
}
