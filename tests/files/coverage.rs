//! Fails when a token or a variant of the tree has no case in `tests/corpus`.
//!
//! The variants are read from the source of their enums, so that a new one cannot be forgotten here.

use std::collections::BTreeSet;
use std::fmt::Debug;

use libtest_mimic::Failed;
use toyc::source::Syntax;
use toyc::syntax::ast::{Ast, ExprKind, Specifiers, StmtKind, TypeName};
use toyc::syntax::{self, kaleidoscope, toy};
use toyc::testing::{Subject, corpus::Case};

const SOURCES: [(&str, &str); 3] = [
    ("toy", include_str!("../../src/syntax/toy/lexer.rs")),
    ("kaleidoscope", include_str!("../../src/syntax/kaleidoscope/lexer.rs")),
    ("ast", include_str!("../../src/syntax/ast.rs")),
];

pub fn is_complete() -> Result<(), Failed> {
    let mut seen = Seen::default();
    for test in super::tests_in("tests/corpus") {
        if let Subject::Grammar(case) = test.subject {
            seen.case(&case);
        }
    }
    let declared: BTreeSet<_> = SOURCES.into_iter().flat_map(|(module, source)| variants(module, source)).collect();
    let (missing, unread): (Vec<_>, Vec<_>) =
        (declared.difference(&seen.0).collect(), seen.0.difference(&declared).collect());
    assert!(unread.is_empty(), "not found in the source: {unread:?}");
    if missing.is_empty() { Ok(()) } else { Err(format!("no case has {missing:?}").into()) }
}

/// The variants of each public enum, as `module::Enum::Variant`. Each stands on a line, after its attributes.
fn variants(module: &str, source: &str) -> Vec<String> {
    let of_enum = |definition: &str| {
        let lines = definition.lines().skip(1).take_while(|&line| line != "}").map(str::trim);
        let declared = lines.map(|line| if line.starts_with("#[") { line.rsplit("] ").next().unwrap() } else { line });
        let names = declared.map(first_word).filter(|word| word.starts_with(char::is_uppercase));
        names.map(|name| format!("{module}::{}::{name}", first_word(definition))).collect::<Vec<_>>()
    };
    source.split("pub enum ").skip(1).flat_map(of_enum).collect()
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphanumeric()).next().unwrap()
}

#[derive(Default)]
struct Seen(BTreeSet<String>);

impl Seen {
    fn note<T: Debug>(&mut self, value: &T) {
        let path = std::any::type_name::<T>().trim_start_matches("toyc::syntax::").replace("::lexer", "");
        self.0.insert(format!("{path}::{}", first_word(&format!("{value:?}"))));
    }

    fn case(&mut self, case: &Case) {
        let parsed = case.parse();
        let file = &parsed.loader.sources[parsed.file];
        for (token, _) in syntax::tokens(file) {
            self.token(token);
        }
        let module = if file.syntax == Syntax::Toy { "toy" } else { "kaleidoscope" };
        self.0.insert(format!("{module}::Token::Start{:?}", case.start));
        // The grammars never see white space and comments.
        if file.syntax == Syntax::Toy {
            toy::raw_tokens(file).for_each(|(token, _)| self.note(&token));
        } else {
            logos::Lexer::<kaleidoscope::Token>::new(&file.text).flatten().for_each(|token| self.note(&token));
        }
        // A checked case has the prelude in its tree too.
        if file.span().start == 0 {
            self.tree(&parsed.loader.parser.ast);
        }
    }

    fn token(&mut self, token: syntax::Token) {
        use kaleidoscope::Token::{Infix, Prefix};
        if let syntax::Token::Kaleidoscope(Infix((meaning, _)) | Prefix(meaning)) = token {
            self.note(&meaning);
        }
        match token {
            syntax::Token::Toy(token) => self.note(&token),
            syntax::Token::Kaleidoscope(token) => self.note(&token),
        }
    }

    fn tree(&mut self, ast: &Ast) {
        ast.exprs.values().for_each(|expr| self.expression(&expr.kind));
        ast.stmts.values().for_each(|stmt| self.statement(&stmt.kind));
        ast.variables.values().for_each(|variable| self.specifiers(&variable.specifiers));
    }

    fn expression(&mut self, kind: &ExprKind) {
        self.note(kind);
        match kind {
            ExprKind::Unary(op, _) => self.note(op),
            ExprKind::Increment(_, fixity, _) => self.note(fixity),
            ExprKind::Binary(operator, ..) => self.note(&operator.kind),
            _ => {}
        }
    }

    fn statement(&mut self, kind: &StmtKind) {
        self.note(kind);
        match kind {
            StmtKind::Expr(_, terminator) => self.note(terminator),
            StmtKind::Declaration(declaration) => {
                self.specifiers(&declaration.specifiers);
                declaration.declarators.iter().for_each(|declarator| self.note(declarator));
            }
            _ => {}
        }
    }

    fn specifiers(&mut self, specifiers: &Specifiers) {
        self.note(&specifiers.ty);
        if let Some(hint) = &specifiers.hint {
            self.note(hint);
        }
        specifiers.storage.iter().for_each(|storage| self.note(storage));
        match &specifiers.ty {
            TypeName::Primitive(primitive) => self.note(primitive),
            TypeName::Named(Some(tag), _) => self.note(tag),
            _ => {}
        }
    }
}
