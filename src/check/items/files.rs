//! Whole files, in order, and the start function, which runs their top-level code and then `main`.

use rustc_hash::FxHashSet;

use super::ItemId;
use crate::check::body::{BodyChecker, Owner, imported_code, second_start};
use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, Purpose};
use crate::diagnostic::{Code, Diagnostic};
use crate::load::{ParsedFile, Role};
use crate::source::Syntax;
use crate::typed::*;

impl Context<'_> {
    pub fn check_files(&mut self, files: &[ParsedFile]) {
        let (toy, kaleidoscope): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| self.sources[file.id].syntax == Syntax::Toy);
        for file in &toy {
            for &statement in &file.statements {
                self.in_file(file.id).collect(statement);
            }
        }
        // Kaleidoscope inputs are read as one text, and each imported file alone.
        let texts = kaleidoscope.chunk_by(|first, second| first.role == Role::Input && second.role == Role::Input);
        let texts: Vec<_> = texts.map(|text| (text, self.collect_definitions(text))).collect();
        let main = self.find_main();
        let mut start = Body::default();
        for (text, first) in texts.iter().rev() {
            self.items.batch.callable.clear();
            let code = BodyChecker::new(self, Owner::TopLevel).check_kaleidoscope_text(text, first);
            self.choose_start(&mut start, code, text[0].role);
        }
        let mut in_order = imports_first(files);
        in_order.retain(|file| self.sources[file.id].syntax == Syntax::Toy);
        let code = BodyChecker::new(self, Owner::TopLevel).check_toy_files(&in_order, main.is_none());
        self.choose_start(&mut start, code, Role::Input);
        // Kaleidoscope's `main` is an ordinary function if there is anything else to run.
        let main =
            main.filter(|&main| self.program[main].origin != Origin::Kaleidoscope || start.statements.is_empty());
        self.program.entry = self.add_start_function(start, main);
    }

    /// Makes a file's top-level code the start of the program, if it has any and is allowed to.
    fn choose_start(&mut self, start: &mut Body, code: Body, role: Role) {
        let Some(span) = code.statements.first().map(|&first| code[first].span) else { return };
        if role == Role::Imported {
            self.report(imported_code(span));
        } else if let Some(&first) = start.statements.first() {
            self.report(second_start(span, start[first].span));
        } else {
            *start = code;
        }
    }

    fn find_main(&mut self) -> Option<FunctionId> {
        let symbol = self.ast.symbols.get("main").filter(|_| self.purpose != Purpose::Interact)?;
        let batch = &self.items.batch;
        let key = (Namespace::Value, symbol);
        let is_in_input = |item: &&ItemId| !batch.imported.contains(&self.items.all[**item].primary.file);
        let private =
            || batch.visibility.files().filter_map(|file| batch.own.get(&(file, key))).filter(is_in_input).min();
        let item = *batch.public.get(&key).filter(is_in_input).or_else(private)?;
        let primary = self.items.all[item].primary;
        let (true, Resolution::Function(main)) = (self.is_definition(primary.node), self.resolve(item, primary.span))
        else {
            return None;
        };
        let Function { signature: Signature { ref parameters, result, .. }, origin, linkage, .. } = self.program[main];
        if origin == Origin::Kaleidoscope {
            return parameters.is_empty().then_some(main);
        }
        let takes_arguments = match &parameters[..] {
            [only] => *only.dimensions == [Dimension::Open] && self.program.types.innermost(only.ty) == Type::String,
            _ => parameters.is_empty(),
        };
        let is_damaged = result == Type::Error || parameters.iter().any(|parameter| parameter.ty == Type::Error);
        let is_proper = takes_arguments && matches!(result, Type::INT | Type::Void) && linkage == Linkage::Public;
        if !is_proper && !is_damaged {
            let error =
                Diagnostic::new(Code::BadMain, primary.span, "`main` is not declared as a program's `main` must be");
            self.report(error.help("write `int main()` or `int main(string args[])`; `void` will do for `int`"));
        }
        Some(main)
    }

    fn add_start_function(&mut self, body: Body, main: Option<FunctionId>) -> Option<FunctionId> {
        let span =
            body.statements.first().map(|&first| body[first].span).or(main.map(|main| self.program[main].span))?;
        let body = Some(BodyChecker::new(self, Owner::Generated).finish_start(body, main));
        let signature =
            Signature { parameters: Vec::new(), result: Type::INT, is_variadic: false, lengths: Box::default() };
        let (name, linkage) = ("main".into(), Linkage::Private);
        Some(self.program.functions.alloc(Function {
            name,
            span,
            linkage,
            origin: Origin::TopLevel,
            signature,
            body,
            captures: Vec::new(),
        }))
    }
}

/// Each file after those that it imports, depth first in the order written. The inputs stay in their order.
fn imports_first(files: &[ParsedFile]) -> Vec<&ParsedFile> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    for input in files.iter().filter(|file| file.role == Role::Input) {
        let mut path = vec![(input, input.imports.iter())];
        while let Some((file, imports)) = path.last_mut() {
            match imports.next().map(|id| &files[id.index() - files[0].id.index()]) {
                Some(next) if next.role == Role::Imported && seen.insert(next.id) => {
                    path.push((next, next.imports.iter()))
                }
                Some(_) => {}
                None => {
                    order.push(*file);
                    path.pop();
                }
            }
        }
    }
    order
}
