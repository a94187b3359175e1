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

use super::{Token, literal, raw_tokens};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::*;
use crate::syntax::vocabulary::{Class, Role, role};

/// Toy has what these declare, or an error that says what to use instead.
const STANDARD_HEADERS: &str = "assert.h ctype.h errno.h float.h inttypes.h limits.h math.h stdbool.h stddef.h \
                                stdint.h stdio.h stdlib.h string.h time.h";

/// The error for a directive, with a fix that is only suggested.
pub fn refusal(file: &SourceFile, span: Span) -> Diagnostic {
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
        ("define", definition) => match Constant::defined_by(definition) {
            Some(Constant { ty, name, value, comments }) => {
                refusal.suggest("use a constant", span, format!("const {ty} {name} = {value};{comments}"))
            }
            None => refusal.help("use a `const` for a value, and a function for a macro"),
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

fn is_outside_name(letter: char) -> bool {
    !letter.is_alphanumeric() && letter != '_'
}

/// A directive with its line end, if it has the line to itself.
fn whole_line(file: &SourceFile, span: Span) -> Span {
    let range = file.range_of(span);
    let before = file.text[..range.start].trim_end_matches([' ', '\t']);
    let line_end = file.text[range.end..].find('\n').map_or(0, |at| at + 1);
    if before.is_empty() || before.ends_with('\n') { file.span_of(before.len()..range.end + line_end) } else { span }
}

/// The parts of `#define NAME literal`. The literal may have a sign, and be in parentheses.
struct Constant<'a> {
    ty: &'static str,
    name: &'a str,
    value: &'a str,
    comments: &'a str,
}

impl<'a> Constant<'a> {
    fn defined_by(definition: &'a str) -> Option<Self> {
        use Token::*;
        let mut tokens: Vec<_> = Token::lexer(definition).spanned().collect();
        while tokens.pop_if(|(token, _)| *token == Ok(Comment)).is_some() {}
        let [(Ok(Name), name), value @ ..] = &tokens[..] else { return None };
        let (start, end) = (value.first()?.1.start, value.last()?.1.end);
        let mut inner = value;
        while let [(Ok(OpenParen), _), rest @ .., (Ok(CloseParen), _)] = inner {
            inner = rest;
        }
        let ([(_, literal)] | [(Ok(Plus | Minus), _), (Ok(Number), literal)]) = inner else { return None };
        // With no space, `F(1)` would be a macro with a parameter.
        let ty = literal::type_of(&definition[literal.clone()]).filter(|_| start > name.end)?;
        Some(Self { ty, name: &definition[name.clone()], value: &definition[start..end], comments: &definition[end..] })
    }

    /// Whether the constant means what the macro does, when it is used in this way.
    fn suits(&self, usage: Usage) -> bool {
        match usage {
            Usage::Place => false,
            Usage::TextArgument => true,
            Usage::Value => self.ty != "string",
            Usage::SizeOf => !matches!(self.ty, "string" | "char" | "bool"),
            // To C, the macro's sign or parenthesis may continue the line before.
            Usage::StartOfStatement => self.ty != "string" && !self.value.starts_with(['+', '-', '(']),
        }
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
                ("define", definition) => constants.extend(Constant::defined_by(definition).map(|it| (it, span, file))),
                _ => {}
            }
        }
    }
    if constants.is_empty() {
        return;
    }
    let (mentions, usages) = (mentions(files), usages(ast));
    for (constant, directive, file) in constants {
        let keeps_meaning = |mention: &Span| {
            let is_in_scope = directive.end <= mention.start && mention.end <= file.span().end;
            let is_suited = usages.get(&mention.start).is_some_and(|&usage| constant.suits(usage));
            *mention == directive || (is_in_scope && is_suited && !ast.is_guessed(*mention))
        };
        // `NDEBUG` switches C's `assert` off, and `string` is needed as a type.
        let is_special = matches!(constant.name, "NDEBUG" | "string" | "main")
            || (constant.ty == "string" && is_string_a_name(&mentions, &usages));
        if !is_special && mentions[constant.name].iter().all(keeps_meaning) {
            diagnostics.confirm_fix(directive);
        }
    }
}

/// Whether the program uses `string` as the name of a variable or a function.
fn is_string_a_name(mentions: &FxHashMap<&str, Vec<Span>>, usages: &FxHashMap<u32, Usage>) -> bool {
    mentions.get("string").is_some_and(|spans| spans.iter().any(|span| usages.contains_key(&span.start)))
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
    let tokens: Vec<_> = raw_tokens(file).filter(|(it, _)| !matches!(it, Token::Newline | Token::Comment)).collect();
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
