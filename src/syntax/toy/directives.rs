//! Lines that start with `#`: what to write instead, and when that is certain to mean what C's line does.
//!
//! The parser suggests a fix for each directive. Only the whole program can show that a fix is certain:
//!
//! ```text
//! #define DONE "100%% done\n"     a constant would do for `puts(DONE)`,
//! printf(DONE);                   but here the macro is a format, and a constant is not
//! ```

use logos::Logos;
use rustc_hash::{FxHashMap, FxHashSet};

use super::macros::{Macro, is_outside_name};
use super::{Token, raw_tokens};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::*;
use crate::syntax::vocabulary::{Class, Role, role};

/// Toy has what these declare, or an error that says what to use instead.
const STANDARD_HEADERS: &str = "assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdbool.h stddef.h \
                                stdint.h stdio.h stdlib.h string.h time.h";

/// The error for a directive, with a fix that is only suggested. `known` has the program so far.
pub fn refusal(known: &Ast, file: &SourceFile, span: Span) -> Diagnostic {
    let refusal = Diagnostic::new(Code::Preprocessor, span, "Toy has no preprocessor");
    match split(file.slice(span)) {
        ("include", header) if header.starts_with('<') => {
            let after = header.split_once('>').map_or("", |(_, after)| after.trim_start());
            let removed = if after.is_empty() { whole_line(file, span) } else { span };
            refusal.suggest("remove this line: the usual C functions are built in", removed, after)
        }
        ("include", header) => {
            refusal.suggest("use `import`", span, format!("import {}", header.replace(".h\"", ".toy\"")))
        }
        ("define", definition) => match Macro::defined_by(definition).and_then(|it| it.replacement(known)) {
            Some(constant) if constant.starts_with("const") => refusal.suggest("use a constant", span, constant),
            Some(function) => {
                let header = function.split(" {").next().unwrap_or_default();
                refusal.suggest(format!("use a function, `{header}`"), span, &function)
            }
            None => refusal.help(
                "use a `const` for a value, and a function for a macro; with `int& n` it can change its argument",
            ),
        },
        ("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif" | "undef" | "pragma" | "error", _) => {
            refusal.help("use `if` for a choice; a file needs no guard, since it is imported only once")
        }
        _ => refusal.suggest("a comment starts with `//`", Span::new(span.start, span.start + 1), "//"),
    }
}

/// A directive's first word, and the rest.
fn split(directive: &str) -> (&str, &str) {
    let text = directive[1..].trim();
    let (word, rest) = text.split_at(text.find(is_outside_name).unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// A directive with its line end, if it has the line to itself.
fn whole_line(file: &SourceFile, span: Span) -> Span {
    let range = file.range_of(span);
    let before = file.text[..range.start].trim_end_matches([' ', '\t']);
    let line_end = file.text[range.end..].find('\n').map_or(0, |at| at + 1);
    if before.is_empty() || before.ends_with('\n') { file.span_of(before.len()..range.end + line_end) } else { span }
}

/// Whether a constant means what the macro does, when it is used in this way.
fn suits(defined: &Macro, ty: &str, usage: Usage) -> bool {
    match usage {
        Usage::Place => false,
        Usage::TextArgument => true,
        Usage::Value => ty != "string",
        Usage::SizeOf => !matches!(ty, "string" | "char" | "bool" | "auto"),
        // To C, the macro's sign or parenthesis may continue the line before.
        Usage::StartOfStatement => ty != "string" && !defined.body.starts_with(['+', '-', '(']),
    }
}

/// How an expression uses a name.
#[derive(Clone, Copy)]
enum Usage {
    /// It is assigned to, called, or has a field taken.
    Place,
    /// It is indexed, or is an argument other than a format. Any text will do there, literal or not.
    TextArgument,
    SizeOf,
    StartOfStatement,
    Value,
}

/// Marks the fixes that are certain, among those of the directives in a program's files.
pub fn confirm_fixes(ast: &Ast, files: &[(&SourceFile, &[StmtId])], diagnostics: &mut Diagnostics) {
    let mut constants = Vec::new();
    for &(file, statements) in files {
        for span in free_standing_directives(ast, file, statements) {
            match split(file.slice(span)) {
                ("include", header) if is_standard_header(header) => diagnostics.confirm_fix(span),
                ("define", definition) if diagnostics.has_error_in(span) => {
                    let defined = Macro::defined_by(definition).filter(|it| !it.is_like_function());
                    constants.extend(defined.and_then(|it| Some((it.constant_type(ast)?, it, span, file))));
                }
                _ => {}
            }
        }
    }
    if constants.is_empty() {
        return;
    }
    let (mentions, usages) = (mentions(files), usages(ast));
    let globals = constant_globals(ast, files);
    for (ty, constant, directive, file) in constants {
        let keeps_meaning = |mention: &Span| {
            let is_in_scope = directive.end <= mention.start && mention.end <= file.span().end;
            let is_suited = usages.get(&mention.start).is_some_and(|&usage| suits(&constant, ty, usage));
            *mention == directive || (is_in_scope && is_suited && !ast.is_guessed(*mention))
        };
        // `NDEBUG` switches C's `assert` off, and `string` is needed as a type.
        let is_special =
            matches!(constant.name, "NDEBUG" | "string" | "auto" | "main") || is_a_name(ty, &mentions, &usages);
        // A name in the body must mean one constant everywhere: a global above the macro, or a built-in such as `INT_MAX`.
        let is_one_constant = |name: &str| {
            let declarations = mentions.get(name).into_iter().flatten().filter(|it| !usages.contains_key(&it.start));
            match declarations.collect::<Vec<_>>()[..] {
                [] => name.starts_with(char::is_uppercase) && name != "NULL",
                [only] => globals.contains(only) && file.span().start <= only.start && only.end <= directive.start,
                _ => false,
            }
        };
        if !is_special && constant.names().all(is_one_constant) && mentions[constant.name].iter().all(keeps_meaning) {
            diagnostics.confirm_fix(directive);
        }
    }
}

/// Where the enumerators and the `const` numbers outside every block are named.
fn constant_globals(ast: &Ast, files: &[(&SourceFile, &[StmtId])]) -> FxHashSet<Span> {
    let mut names = FxHashSet::default();
    for &statement in files.iter().flat_map(|(_, statements)| *statements) {
        let StmtKind::Declaration(declaration) = &ast[statement].kind else { continue };
        if let TypeName::Enum(definition) = declaration.specifiers.ty {
            names.extend(ast[definition].enumerators.iter().map(|it| it.name.span));
        }
        for &declarator in &declaration.declarators {
            if let Declarator::Variable(variable) = declarator
                && let Variable { specifiers, name: Some(name), dimensions, initializer: Some(value), .. } =
                    &ast[variable]
                && specifiers.is_const
                && dimensions.is_empty()
                && (matches!(specifiers.ty, TypeName::Primitive(_)) || is_auto_number(ast, specifiers.ty, *value))
            {
                names.insert(name.span);
            }
        }
    }
    names
}

/// `auto n = (1L << 40)`, as the fix for another macro writes it.
fn is_auto_number(ast: &Ast, ty: TypeName, value: ExprId) -> bool {
    matches!(ty, TypeName::Named(None, name) if ast.text(name.symbol) == "auto")
        && matches!(
            ast[ast.unparenthesized(value)].kind,
            ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Cast(..)
        )
}

/// Whether the program uses a word such as `string` as the name of a variable or a function.
fn is_a_name(word: &str, mentions: &FxHashMap<&str, Vec<Span>>, usages: &FxHashMap<u32, Usage>) -> bool {
    mentions.get(word).is_some_and(|spans| spans.iter().any(|span| usages.contains_key(&span.start)))
}

/// `<stdio.h>`, with nothing after it but comments.
fn is_standard_header(header: &str) -> bool {
    let Some((name, after)) = header.strip_prefix('<').and_then(|rest| rest.split_once('>')) else { return false };
    STANDARD_HEADERS.split(' ').any(|known| known == name) && Token::lexer(after).all(|it| it == Ok(Token::Comment))
}

/// The directives at top level that are under no `#if`, and that C too would read as standing between statements.
fn free_standing_directives(ast: &Ast, file: &SourceFile, statements: &[StmtId]) -> Vec<Span> {
    let refused = statements.iter().map(|&id| &ast[id]).filter(|statement| matches!(statement.kind, StmtKind::Error));
    let top_level: FxHashSet<_> = refused.map(|statement| statement.span).collect();
    if top_level.is_empty() {
        return Vec::new();
    }
    let tokens: Vec<_> = super::code_tokens(file).collect();
    let runs: Vec<_> = tokens.chunk_by(|a, b| (a.0 == Token::Directive) == (b.0 == Token::Directive)).collect();
    let (mut found, mut open_conditions) = (Vec::new(), 0);
    for (index, run) in runs.iter().enumerate().filter(|(_, run)| run[0].0 == Token::Directive) {
        let previous = runs[..index].last().and_then(|code| code.last()).map_or(Token::Semicolon, |last| last.0);
        let is_between_statements = previous == Token::Semicolon
            || runs.get(index + 1).is_none_or(|code| starts_statement(previous, code[0].0, file, code[0].1));
        for &(_, span) in *run {
            match split(file.slice(span)).0 {
                "if" | "ifdef" | "ifndef" => open_conditions += 1,
                "endif" => open_conditions -= 1,
                _ if open_conditions == 0 && is_between_statements && top_level.contains(&span) => found.push(span),
                _ => {}
            }
        }
    }
    found
}

/// Whether a token cannot continue a statement that has no `;` so far.
fn starts_statement(previous: Token, token: Token, file: &SourceFile, span: Span) -> bool {
    match Class::of_toy(token, file.slice(span)) {
        Class::Keyword => role(file.syntax, file.slice(span)) != Some(Role::Operand),
        Class::Name => previous != Token::CloseBrace,
        _ => false,
    }
}

/// Where each name is written. For a name in a directive, that is the whole directive.
fn mentions<'a>(files: &[(&'a SourceFile, &[StmtId])]) -> FxHashMap<&'a str, Vec<Span>> {
    let mut mentions = FxHashMap::<_, Vec<_>>::default();
    for &(file, _) in files {
        for (token, span) in raw_tokens(file) {
            if token == Token::Name {
                mentions.entry(file.slice(span)).or_default().push(span);
            } else if token == Token::Directive {
                // Another macro's body may use the constant, since that macro stays an error until it is rewritten.
                let (word, rest) = split(file.slice(span));
                for name in rest.split(is_outside_name).take(if word == "define" { 1 } else { usize::MAX }) {
                    mentions.entry(name).or_default().push(span);
                }
            }
        }
    }
    mentions
}

/// How each name that is an expression is used, by its offset. An expression comes after its parts in the arena.
fn usages(ast: &Ast) -> FxHashMap<u32, Usage> {
    let mut usages = FxHashMap::default();
    let mut note = |mut expr: ExprId, usage| {
        while let ExprKind::Parenthesized(inner) | ExprKind::Binary(Operator { kind: BinaryOp::Comma, .. }, _, inner) =
            ast[expr].kind
        {
            expr = inner;
        }
        if let ExprKind::Name(_) = ast[expr].kind {
            usages.insert(ast[expr].span.start, usage);
        }
    };
    for (id, expr) in ast.exprs.iter() {
        match expr.kind {
            ExprKind::Name(_) => note(id, Usage::Value),
            ExprKind::SizeOf(operand) => note(operand, Usage::SizeOf),
            ExprKind::Index(array, _) => note(array, Usage::TextArgument),
            ExprKind::Increment(_, _, place)
            | ExprKind::AddressOf(place)
            | ExprKind::Field(place, _)
            | ExprKind::Binary(Operator { kind: BinaryOp::Assign | BinaryOp::Update(_), .. }, place, _) => {
                note(place, Usage::Place);
            }
            ExprKind::Call(callee, ref arguments) => {
                note(callee, Usage::Place);
                for &argument in after_format(ast, callee, arguments) {
                    note(argument, Usage::TextArgument);
                }
            }
            _ => {}
        }
    }
    for statement in ast.stmts.values().filter(|statement| matches!(statement.kind, StmtKind::Expr(..))) {
        if let Some(usage @ (Usage::Value | Usage::TextArgument)) = usages.get_mut(&statement.span.start) {
            *usage = Usage::StartOfStatement;
        }
    }
    usages
}

/// The arguments after the format, if the callee takes one, and otherwise all.
fn after_format<'a>(ast: &Ast, callee: ExprId, arguments: &'a [ExprId]) -> &'a [ExprId] {
    let ExprKind::Name(name) = ast[ast.unparenthesized(callee)].kind else { return arguments };
    let skipped = match ast.text(name) {
        "printf" | "eprintf" | "scanf" => 1,
        "fprintf" | "sprintf" | "fscanf" | "sscanf" => 2,
        "snprintf" => 3,
        _ => 0,
    };
    arguments.get(skipped..).unwrap_or_default()
}
