//! `:type`, `:ast`, `:ir` and `:asm`. None of them runs or keeps anything.

use super::{Problem, Repl, Report, Stage};
use crate::check::{Builtin, Echo};
use crate::compile::{self, Listing};
use crate::diagnostic::Diagnostics;
use crate::options::Level;
use crate::source::{FileId, Syntax};
use crate::syntax::ast::StmtId;
use crate::syntax::{Start, outline};
use crate::typed::{FunctionId, Parameter};

const NAME: &str = "<command>";

impl Repl {
    /// One stage of some code, of a function that it names, or if it is empty of the latest entry.
    pub fn show(&mut self, stage: Stage, code: &str, report: Report) -> Result<String, Problem> {
        if code.is_empty() {
            return self.show_latest(stage);
        }
        if let Some(shown) = self.show_function(stage, code) {
            return shown;
        }
        let operators = self.operators().clone();
        let shown = if stage == Stage::Ast { self.parsed(code, report) } else { self.compiled(stage, code, report) };
        self.forget(operators);
        shown
    }

    fn show_latest(&self, stage: Stage) -> Result<String, Problem> {
        match (stage, &self.latest) {
            (Stage::Type, _) => Err(Problem::Failed("`:type` needs an expression".into())),
            (_, None) => Err(Problem::Failed("there is no entry to show yet".into())),
            (Stage::Ast, Some(latest)) => Ok(self.tree(latest.file, &latest.statements)),
            (_, Some(latest)) => self.listing(stage, &latest.functions),
        }
    }

    fn show_function(&self, stage: Stage, name: &str) -> Option<Result<String, Problem>> {
        let builtin = Builtin::ALL.iter().find(|builtin| builtin.name() == name && stage == Stage::Type);
        let name = self.analysis.ast().symbols.get(name)?;
        let Some(function) = self.analysis.checker.kept_function(name) else {
            return builtin.filter(|_| !self.analysis.checker.keeps(name)).map(|it| Ok(it.description().0.into()));
        };
        match stage {
            Stage::Type => Some(Ok(self.signature(function))),
            Stage::Ast => self.definitions.get(&name).map(|&(file, statement)| Ok(self.tree(file, &[statement]))),
            Stage::Ir | Stage::Asm => Some(self.listing(stage, &[function])),
        }
    }

    fn tree(&self, file: FileId, statements: &[StmtId]) -> String {
        outline::s_expression(&outline::events(self.analysis.ast(), &self.analysis.sources()[file], statements))
    }

    fn parsed(&mut self, code: &str, report: Report) -> Result<String, Problem> {
        let (input, mut diagnostics) = (self.input(NAME.into(), code), Diagnostics::default());
        let (file, statements) = self.analysis.loader.parse(input, Start::Program, &mut diagnostics);
        let is_valid = diagnostics.error_count() == 0;
        report(self.analysis.sources(), &diagnostics.into_sorted());
        if is_valid { Ok(self.tree(file, &statements)) } else { Err(Problem::Invalid) }
    }

    fn compiled(&mut self, stage: Stage, code: &str, report: Report) -> Result<String, Problem> {
        let checked = self.check(self.input(NAME.into(), code), Echo::Values, report)?;
        if stage != Stage::Type {
            return self.listing(stage, &checked.functions);
        }
        let program = self.analysis.program();
        match self.analysis.checker.shown_type() {
            Some(ty) => Ok(program.types.name(ty)),
            None if self.syntax == Syntax::Kaleidoscope && program.entry.is_some() => Ok("double".into()),
            None => Err(Problem::Failed("only an expression has a type".into())),
        }
    }

    fn listing(&self, stage: Stage, functions: &[FunctionId]) -> Result<String, Problem> {
        if functions.is_empty() {
            return Err(Problem::Failed("that has no code".into()));
        }
        let (listing, level) =
            if stage == Stage::Ir { (Listing::Ir, Level::O0) } else { (Listing::Assembly, self.level) };
        compile::listing(&self.analysis, functions, listing, level).map_err(|error| Problem::Failed(error.to_string()))
    }

    fn signature(&self, id: FunctionId) -> String {
        let (program, function) = (self.analysis.program(), &self.analysis.program()[id]);
        let describe = |parameter: &Parameter| {
            let (constness, mark) =
                (if parameter.is_const { "const " } else { "" }, if parameter.is_reference { "&" } else { "" });
            format!("{constness}{}{mark}", program.types.name(parameter.ty))
        };
        let more = function.signature.is_variadic.then(|| "...".to_owned());
        let parameters: Vec<_> = program.written_parameters(id).iter().map(describe).chain(more).collect();
        format!("{} {}({})", program.types.name(function.signature.result), function.name, parameters.join(", "))
    }
}
