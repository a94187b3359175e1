//! The mistakes that people make in Toy, for the search in `repair`.

use std::ops::Range;

use super::habits::HABITS;
use super::semicolons::missing_semicolon;
use super::slips::SLIPS;
use super::{Token, directives, pointers, refusal};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::Ast;
use crate::syntax::repair::{Context, Dialect, Lexeme, Repair};
use crate::syntax::vocabulary::Role;

#[rustfmt::skip]
pub const DIALECT: Dialect = Dialect {
    omissions: &[
        (")", 8), ("]", 8), ("", 10), (",", 12), (":", 12), ("(", 13), (";", 13), ("=", 15), ("{", 16), ("}", 16),
        ("[", 17), ("?", 18), ("int", 18), ("while", 18), ("for", 18), ("case", 18), ("struct", 19), ("enum", 20),
    ],
    confusions: &[
        (",", ";"), (";", ","), (";", ":"), (":", ";"), (")", "]"), ("]", ")"), ("}", ")"), (")", "}"), ("==", "="),
        (">>", ">"), ("and", "&&"), ("or", "||"), ("not", "!"), ("mod", "%"),
    ],
    idioms,
};

/// The first word that shows a text to be Toy.
pub fn distinctive_word(file: &SourceFile) -> Option<Span> {
    let is_type = |token| matches!(token, Token::Int | Token::Void | Token::Double | Token::Struct);
    super::raw_tokens(file).find(|(token, _)| is_type(*token)).map(|(_, span)| span)
}

fn idioms(context: &Context) -> Vec<Repair> {
    let idioms = [
        missing_semicolon,
        missing_operator,
        bare_condition,
        missing_if,
        missing_result_type,
        foreign_operator,
        lone_else,
        else_if,
        else_with_condition,
        compound_literal,
        cast_before_increment,
        misread_star,
        array_pointer,
        foreign_function,
        untyped_extern,
        misplaced_directive,
        cpp,
    ];
    idioms.iter().chain(&HABITS).chain(&SLIPS).filter_map(|idiom| idiom(context)).collect()
}

pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedToken, span, message)
}

/// Whether some tokens assign, count or call.
pub fn has_effect(context: &Context, tokens: Range<usize>) -> bool {
    tokens.into_iter().any(|at| match context.text(at) {
        "==" | "!=" | "<=" | ">=" => false,
        "(" => at > 0 && context.is(at - 1, Lexeme::is_name),
        text => matches!(text, "++" | "--") || text.ends_with('='),
    })
}

/// The `(`, `[` or initialiser's `{` that the error is directly in.
pub fn enclosing_group(context: &Context) -> Option<usize> {
    let is_list =
        |open: usize| matches!(context.text_before(open, 1), "=" | ",") || context.text_before(open, 2) == "enum";
    context.open_brackets(context.at).next().filter(|&open| context.text(open) != "{" || is_list(open))
}

/// `area = width height`. In a list or a declaration, a `,` is more likely.
fn missing_operator(context: &Context) -> Option<Repair> {
    let (at, last) = (context.at, context.at.checked_sub(1)?);
    let start = context.statement_start(last);
    let follows_value = context.is(last, Lexeme::is_operand) || matches!(context.text(last), ")" | "]");
    let is_in_expression = match enclosing_group(context) {
        Some(open) => context.text(open) == "[" || (context.text(open) == "(" && !has_effect(context, open..open + 1)),
        None => has_effect(context, start..at) || context.text(start) == "return",
    };
    let message = format!("expected an operator between `{}` and `{}`", context.text(last), context.text(at));
    (follows_value && is_in_expression && context.is(at, |next| next.is_operand() && !next.starts_line()))
        .then(|| Repair::append(at, "+", error(context.gap_before(at), message)).costing(11))
}

/// `if x > 0 {`, and also `if (a) && (b) {`.
fn bare_condition(context: &Context) -> Option<Repair> {
    let start = context.statement_start(context.at.checked_sub(1)?);
    let keyword = (start..context.at).rfind(|&at| context.role(at) == Some(Role::Control))?;
    let line_end = context.line_end(keyword);
    let end = (keyword + 2..line_end).find(|&at| context.text(at) == "{").unwrap_or(line_end);
    let inner = (end > keyword + 1).then(|| context.span(keyword + 1).to(context.span(end - 1)))?;
    let what = if context.text(keyword) == "for" { "header" } else { "condition" };
    let error = error(inner, format!("the {what} of `{}` goes in parentheses", context.text(keyword)));
    let error = error.suggest("add them", inner, format!("({})", context.file.slice(inner)));
    Some(Repair::wrap(keyword + 1..end, ["(", ")"], error))
}

/// `(x > 0) {`
fn missing_if(context: &Context) -> Option<Repair> {
    let open =
        context.open_brackets(context.at.checked_sub(1)?).next().filter(|_| context.text(context.at - 1) == ")")?;
    let error = error(context.span(open), "expected `if` or `while` before this condition");
    (context.statement_start(open) == open).then(|| Repair::known(open..open, &["if"], error).costing(5))
}

/// `main() {`, as in the oldest C.
fn missing_result_type(context: &Context) -> Option<Repair> {
    let name = context.statement_start(context.at.checked_sub(1)?);
    let span = context.span(name);
    let error = error(span, format!("`{}` needs a type before it, for its result", context.text(name))).suggest(
        "add one, or `void` if it gives nothing",
        span.before(),
        "int ",
    );
    (context.is(name, Lexeme::is_name) && context.text(name + 1) == "(")
        .then(|| Repair::known(name..name, &["int"], error).costing(5))
}

/// `=>` and its like, which are read as two operators.
fn foreign_operator(context: &Context) -> Option<Repair> {
    let first = context.at.checked_sub(1)?;
    let span = context.span(first).to(context.span(context.at));
    let meant = match context.file.slice(span) {
        "=>" => ">=",
        "=<" => "<=",
        "===" => "==",
        "<>" if matches!(context.text_before(first, 1), "list" | "map") => return None,
        "!==" | "<>" => "!=",
        _ => return None,
    };
    let error = error(span, format!("`{}` is not an operator", context.file.slice(span)));
    Some(Repair::known(first..context.at + 1, &[meant], error.suggest(format!("write `{meant}`"), span, meant)))
}

fn lone_else(context: &Context) -> Option<Repair> {
    let error = error(context.span(context.at), "this `else` has no `if`")
        .help("an `if` governs one statement: look for missing braces, or a `;` right after its condition");
    (context.text(context.at) == "else").then(|| Repair::known(context.at..context.at + 1, &[], error).costing(12))
}

fn else_if(context: &Context) -> Option<Repair> {
    let at = context.statement_start(context.at.checked_sub(1)?);
    let (span, word) = (context.span(at), context.text(at));
    let error = error(span, format!("`{word}` is not a keyword")).suggest("write `else if`", span, "else if");
    matches!(word, "elif" | "elsif" | "elseif").then(|| Repair::known(at..at + 1, &["else", "if"], error))
}

/// `else (x < 0) {`
fn else_with_condition(context: &Context) -> Option<Repair> {
    let at = context.statement_start(context.at.checked_sub(1)?);
    let error =
        error(context.span(at), "`else` takes no condition").suggest("write `else if`", context.span(at), "else if");
    (context.text(at) == "else" && context.text(at + 1) == "(").then(|| Repair::append(at + 1, "if", error))
}

/// `(Point){1, 2}`
fn compound_literal(context: &Context) -> Option<Repair> {
    let at = context.at;
    let open = at.checked_sub(3).filter(|&open| context.text(open) == "(" && context.is(open + 1, Lexeme::is_name))?;
    let is_call_or_header =
        open > 0 && (context.is(open - 1, Lexeme::is_name) || context.role(open - 1) == Some(Role::Control));
    let is_literal = context.text(at - 1) == ")" && context.text(at) == "{" && context.statement_start(open) < open;
    let close = (at..context.line_end(at)).find(|&close| context.text(close) == "}")?;
    (is_literal && !is_call_or_header)
        .then(|| Repair::known(open..close + 1, &[""], refusal::compound_literal(context.span_of(open..at))))
}

/// `(Cents)++n`
fn cast_before_increment(context: &Context) -> Option<Repair> {
    let (at, open) = (context.at, context.at.checked_sub(4)?);
    let is_cast = matches!([0, 2, 3].map(|offset| context.text(open + offset)), ["(", ")", "++" | "--"])
        && context.is(open + 1, Lexeme::is_name)
        && !(open > 0 && context.is(open - 1, |before| before.is_name() && !context.is(open, Lexeme::starts_line)));
    let error = is_cast.then(|| pointers::cast_before_operator(context.file, context.span_of(open..open + 3)))??;
    // In `(n)++ m = 1`, a `;` may be missing.
    let error = error.certain_only_if(context.gap_before(at) == context.span(at).before());
    Some(Repair::known(open..open + 3, &[], error))
}

/// `n *factorial(n - 1)` and `FILE * open_log(string path) {`, where the spacing of the `*` misleads.
fn misread_star(context: &Context) -> Option<Repair> {
    let star = context.statement_start(context.at.checked_sub(1)?) + 1;
    let names = [star - 1, star + 1];
    if context.text(star) != "*" || star >= context.at || !names.iter().all(|&at| context.is(at, Lexeme::is_name)) {
        return None;
    }
    let is_spaced = |at: usize| context.gap_before(at) != context.span(at).before();
    let (replacement, error, cost): (&[_], _, _) = if is_spaced(star) == is_spaced(star + 1) {
        (&[], pointers::spaced_as_product(context.file, context.span(star)), 13)
    } else {
        (&["/"], pointers::spaced_as_handle(context.file, context.span(star)), 5)
    };
    Some(Repair::known(star..star + 1, replacement, error).costing(cost))
}

/// `int (*rows)[3]`
fn array_pointer(context: &Context) -> Option<Repair> {
    let open = context.at.checked_sub(4)?;
    let is_pointer = [0, 1, 3, 4].map(|offset| context.text(open + offset)) == ["(", "*", ")", "["];
    let error = refusal::no_pointers(context.span(open + 1)).help("take the rows as an array, as in `int grid[][3]`");
    is_pointer.then(|| Repair::omit(open..context.at, |at| at != open + 2, error))
}

/// `def square(x) x * x`, with whatever is indented under it.
fn foreign_function(context: &Context) -> Option<Repair> {
    let start = context.line_start(context.at.checked_sub(1)?);
    let word = Some(context.text(start)).filter(|word| matches!(*word, "def" | "fn" | "func" | "function"))?;
    let indent = context.lexemes[start].indent?;
    let is_outside =
        |lexeme: &Lexeme| lexeme.indent.is_some_and(|own| own < indent || (own == indent && lexeme.text != "}"));
    let end =
        (start + 1..context.lexemes.len()).find(|&at| context.is(at, is_outside)).unwrap_or(context.lexemes.len());
    let origin = if word == "def" { "; `def` is Kaleidoscope, which goes in a `.ks` file" } else { "" };
    let error = Diagnostic::new(
        Code::WrongLanguage,
        context.span(start),
        format!("a Toy function does not start with `{word}`"),
    )
    .help(format!("it starts with its type, as in `double square(double x) {{ x * x }}`{origin}"));
    (context.text(start + 2) == "(").then(|| Repair::known(start..end, &[";"], error))
}

/// `extern sin(x)`
fn untyped_extern(context: &Context) -> Option<Repair> {
    let start =
        context.at.checked_sub(3).filter(|&start| context.text(start) == "extern" && context.text(start + 2) == "(")?;
    let error = Diagnostic::new(
        Code::WrongLanguage,
        context.span(start + 1),
        "this declaration has no types, as in Kaleidoscope",
    )
    .help("in Toy it reads `extern double cbrt(double x)`, and the usual C functions need none");
    Some(Repair::known(start..context.statement_end(context.at), &[";"], error))
}

/// A `#` line where no statement can stand, as among a struct's fields.
fn misplaced_directive(context: &Context) -> Option<Repair> {
    let line = Some(context.text(context.at)).filter(|line| line.starts_with('#'))?;
    let Diagnostic { code, message, primary, .. } =
        directives::refusal(&Ast::default(), context.file, context.span(context.at));
    let help =
        if line.starts_with("# ") { "a comment starts with `//`" } else { "use a `const`, outside these brackets" };
    Some(Repair::known(context.at..context.at + 1, &[], Diagnostic::new(code, primary.span, message).help(help)))
}

/// `std::cout << x` and `using namespace std;`
fn cpp(context: &Context) -> Option<Repair> {
    let start = context.statement_start(context.at.checked_sub(1)?);
    let is_cpp = matches!([context.text(start), context.text(start + 1)], ["std", ":"] | ["using", "namespace"]);
    let error = Diagnostic::new(Code::WrongLanguage, context.span(start), "this is C++, which Toy does not read")
        .help("`printf` prints, `read_int` reads, and there are no namespaces");
    is_cpp.then(|| Repair::known(start..context.statement_end(context.at), &[";"], error))
}
