//! `:type`, `:ast`, `:mir`, `:ir` and `:asm`. None of them runs or keeps anything.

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
        let (level, code) = self.split_level(stage, code);
        if code.is_empty() {
            return self.show_latest(stage, level);
        }
        if let Some(shown) = self.show_function(stage, level, code) {
            return shown;
        }
        let operators = self.operators().clone();
        let shown =
            if stage == Stage::Ast { self.parsed(code, report) } else { self.compiled(stage, level, code, report) };
        self.forget(operators);
        shown
    }

    /// The level that a listing is asked for, as in `:ir -O2 f`, and the rest.
    fn split_level<'a>(&self, stage: Stage, text: &'a str) -> (Level, &'a str) {
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let asked = [Level::O0, Level::O1, Level::O2, Level::O3].into_iter().find(|it| word == format!("-{it:?}"));
        match (stage, asked) {
            (Stage::Code(_), Some(level)) => (level, rest.trim_start()),
            (Stage::Code(Listing::Assembly), None) => (self.level, text),
            _ => (Level::O0, text),
        }
    }

    fn show_latest(&self, stage: Stage, level: Level) -> Result<String, Problem> {
        match (stage, &self.latest) {
            (Stage::Type, _) => Err(Problem::Failed("`:type` needs an expression".into())),
            (_, None) => Err(Problem::Failed("there is no entry to show yet".into())),
            (Stage::Ast, Some(latest)) => Ok(self.tree(latest.file, &latest.statements)),
            (Stage::Code(listing), Some(latest)) => self.listing(listing, level, &latest.functions),
        }
    }

    fn show_function(&self, stage: Stage, level: Level, name: &str) -> Option<Result<String, Problem>> {
        let builtin = Builtin::ALL.iter().find(|builtin| builtin.name() == name && stage == Stage::Type);
        let name = self.analysis.ast().symbols.get(name)?;
        let Some(function) = self.analysis.checker.kept_function(name) else {
            return builtin.filter(|_| !self.analysis.checker.keeps(name)).map(|it| Ok(it.description().0.into()));
        };
        match stage {
            Stage::Type => Some(Ok(self.signature(function))),
            Stage::Ast => self.definitions.get(&name).map(|&(file, statement)| Ok(self.tree(file, &[statement]))),
            Stage::Code(listing) => Some(self.listing(listing, level, &[function])),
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

    fn compiled(&mut self, stage: Stage, level: Level, code: &str, report: Report) -> Result<String, Problem> {
        let checked = self.check(self.input(NAME.into(), code), Echo::Values, report)?;
        if let Stage::Code(listing) = stage {
            return self.listing(listing, level, &checked.functions);
        }
        let program = self.analysis.program();
        match self.analysis.checker.shown_type() {
            Some(ty) => Ok(program.types.name(ty)),
            None if self.syntax == Syntax::Kaleidoscope && program.entry.is_some() => Ok("double".into()),
            None => Err(Problem::Failed("only an expression has a type".into())),
        }
    }

    fn listing(&self, listing: Listing, level: Level, functions: &[FunctionId]) -> Result<String, Problem> {
        if functions.is_empty() {
            return Err(Problem::Failed("that has no code".into()));
        }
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
