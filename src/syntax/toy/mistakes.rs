//! The mistakes that people make in Toy, for the search in `recovery`.

use std::ops::Range;

use super::{Token, refusal};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span};
use crate::syntax::recovery::{Dialect, Lexeme, Repair, Scene};

#[rustfmt::skip]
pub const KEYWORDS: &[&str] = &[
    "return", "if", "else", "while", "for", "do", "switch", "case", "default", "break", "continue", "sizeof", "true",
    "false", "int", "void", "bool", "char", "short", "long", "float", "double", "signed", "unsigned", "struct", "enum",
    "const", "static", "extern",
];

#[rustfmt::skip]
pub const DIALECT: Dialect = Dialect {
    keywords: KEYWORDS,
    omissions: &[
        (")", 8), ("]", 8), ("", 10), (",", 12), (":", 12), ("(", 13), (";", 13), ("=", 15), ("{", 16), ("}", 16),
        ("[", 17), ("?", 18), ("int", 18), ("while", 18), ("for", 18), ("case", 18), ("struct", 19), ("enum", 20),
    ],
    confusions: &[
        (",", ";"), (";", ","), (";", ":"), (":", ";"), (")", "]"), ("]", ")"), ("}", ")"), (")", "}"), ("==", "="),
        ("and", "&&"), ("or", "||"), ("not", "!"), ("mod", "%"),
    ],
    idioms,
};

/// The first word that shows a text to be Toy.
pub fn telltale(file: &SourceFile) -> Option<Span> {
    let is_type = |token| matches!(token, Token::Int | Token::Void | Token::Double | Token::Struct);
    super::raw_tokens(file).find(|(token, _)| is_type(*token)).map(|(_, span)| span)
}

fn idioms(scene: &Scene) -> Vec<Repair> {
    let idioms = [
        missing_semicolon,
        missing_operator,
        bare_condition,
        missing_if,
        missing_result_type,
        foreign_operator,
        square_list,
        lone_else,
        else_if,
        else_with_condition,
        named_cast,
        function_pointer,
        brackets_before_name,
        for_each,
        foreign_function,
        untyped_extern,
        misplaced_directive,
        cpp,
    ];
    idioms.iter().filter_map(|idiom| idiom(scene)).collect()
}

fn error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedToken, span, message)
}

/// Whether some tokens assign, count or call.
fn acts(scene: &Scene, tokens: Range<usize>) -> bool {
    tokens.into_iter().any(|at| match scene.text(at) {
        "==" | "!=" | "<=" | ">=" => false,
        "(" => at > 0 && scene.is(at - 1, Lexeme::is_name),
        text => matches!(text, "++" | "--") || text.ends_with('='),
    })
}

fn starts_with_keyword(scene: &Scene, at: usize) -> bool {
    KEYWORDS.contains(&scene.text(at)) && !scene.is(at, Lexeme::is_operand)
}

/// The `(`, `[` or initialiser's `{` that the error is directly in.
fn enclosing_group(scene: &Scene) -> Option<usize> {
    let is_list = |open: usize| matches!(scene.text_before(open, 1), "=" | ",") || scene.text_before(open, 2) == "enum";
    scene.open_brackets(scene.at).next().filter(|&open| scene.text(open) != "{" || is_list(open))
}

/// `a = 3 b = 4`. Its fix is applied without asking, so both halves must look like statements.
fn missing_semicolon(scene: &Scene) -> Option<Repair> {
    let (at, next) = (scene.at, scene.lexemes.get(scene.at).filter(|next| !next.starts_line())?);
    let (start, end) = (scene.statement_start(at.checked_sub(1)?), scene.statement_end(at));
    let declares = |from: usize| {
        scene.is(from, Lexeme::is_name) && scene.is(from + 1, |name| name.is_name() && !name.starts_line())
    };
    let is_jump = matches!(scene.text(at - 1), "break" | "continue");
    // In `int total count = 0`, a `,` is as likely.
    let is_whole = acts(scene, start..at)
        || is_jump
        || scene.text(at - 1) == "}"
        || (start..at).any(|before| scene.text(before) == "return");
    let is_declaration = start + 1 < at && (starts_with_keyword(scene, start) || declares(start));
    let is_named_before = (start..at).any(|before| scene.text(before) == next.text);
    let is_next_statement = match () {
        _ if starts_with_keyword(scene, at) || declares(at) => is_whole || is_declaration,
        _ if next.is_name() && acts(scene, at + 1..end) => is_whole || (is_declaration && is_named_before),
        _ => is_whole && next.is_operand() && scene.text(end) == "}",
    };
    let can_end = scene.is(at - 1, Lexeme::is_operand)
        || is_jump
        || matches!(scene.text(at - 1), ")" | "]" | "}" | "++" | "--" | "return");
    let gap = scene.gap_before(at);
    let error = Diagnostic::new(Code::MissingSemicolon, gap, "two statements on one line need a `;` between them")
        .also(next.span, "the next one starts here")
        .fix("add the `;`", gap, ";");
    (can_end && is_next_statement && enclosing_group(scene).is_none())
        .then(|| Repair::append(at, ";", error).costing(6))
}

/// `area = width height`. In a list or a declaration, a `,` is more likely.
fn missing_operator(scene: &Scene) -> Option<Repair> {
    let (at, last) = (scene.at, scene.at.checked_sub(1)?);
    let start = scene.statement_start(last);
    let follows_value = scene.is(last, Lexeme::is_operand) || matches!(scene.text(last), ")" | "]");
    let is_in_expression = match enclosing_group(scene) {
        Some(open) => scene.text(open) == "[" || (scene.text(open) == "(" && !acts(scene, open..open + 1)),
        None => acts(scene, start..at) || scene.text(start) == "return",
    };
    let message = format!("expected an operator between `{}` and `{}`", scene.text(last), scene.text(at));
    (follows_value && is_in_expression && scene.is(at, |next| next.is_operand() && !next.starts_line()))
        .then(|| Repair::append(at, "+", error(scene.gap_before(at), message)).costing(11))
}

/// `if x > 0 {`, and also `if (a) && (b) {`.
fn bare_condition(scene: &Scene) -> Option<Repair> {
    let start = scene.statement_start(scene.at.checked_sub(1)?);
    let keyword = (start..scene.at).rfind(|&at| matches!(scene.text(at), "if" | "while" | "switch" | "for"))?;
    let line_end = scene.line_end(keyword);
    let end = (keyword + 2..line_end).find(|&at| scene.text(at) == "{").unwrap_or(line_end);
    let inner = (end > keyword + 1).then(|| scene.span(keyword + 1).to(scene.span(end - 1)))?;
    let what = if scene.text(keyword) == "for" { "header" } else { "condition" };
    let error = error(inner, format!("the {what} of `{}` goes in parentheses", scene.text(keyword)));
    let error = error.suggest("add them", inner, format!("({})", scene.file.slice(inner)));
    Some(Repair::wrap(keyword + 1..end, ["(", ")"], error))
}

/// `(x > 0) {`
fn missing_if(scene: &Scene) -> Option<Repair> {
    let open = scene.open_brackets(scene.at.checked_sub(1)?).next().filter(|_| scene.text(scene.at - 1) == ")")?;
    let error = error(scene.span(open), "expected `if` or `while` before this condition");
    (scene.statement_start(open) == open).then(|| Repair::known(open..open, &["if"], error).costing(5))
}

/// `main() {`, as in the oldest C.
fn missing_result_type(scene: &Scene) -> Option<Repair> {
    let name = scene.statement_start(scene.at.checked_sub(1)?);
    let span = scene.span(name);
    let error = error(span, format!("`{}` needs a type before it, for its result", scene.text(name))).suggest(
        "add one, or `void` if it gives nothing",
        span.before(),
        "int ",
    );
    (scene.is(name, Lexeme::is_name) && scene.text(name + 1) == "(")
        .then(|| Repair::known(name..name, &["int"], error).costing(5))
}

/// `=>` and its like, which are read as two operators.
fn foreign_operator(scene: &Scene) -> Option<Repair> {
    let first = scene.at.checked_sub(1)?;
    let span = scene.span(first).to(scene.span(scene.at));
    let meant = match scene.file.slice(span) {
        "=>" => ">=",
        "=<" => "<=",
        "===" => "==",
        "!==" | "<>" => "!=",
        _ => return None,
    };
    let error = error(span, format!("`{}` is not an operator", scene.file.slice(span)));
    Some(Repair::known(first..scene.at + 1, &[meant], error.suggest(format!("write `{meant}`"), span, meant)))
}

/// `int a[3] = [1, 2, 3]`
fn square_list(scene: &Scene) -> Option<Repair> {
    let open = Some(scene.at).filter(|&at| scene.text(at) == "[" && scene.text_before(at, 1) == "=")?;
    let close = (open..scene.statement_end(open)).rfind(|&at| scene.text(at) == "]")?;
    let span = scene.span(open).to(scene.span(close));
    let braced = scene.file.slice(span).replace('[', "{").replace(']', "}");
    let error = error(span, "an initialiser goes in braces").suggest("write `{` and `}`", span, braced);
    Some(Repair::known(open..close + 1, &[""], error).costing(9))
}

fn lone_else(scene: &Scene) -> Option<Repair> {
    let error = error(scene.span(scene.at), "this `else` has no `if`")
        .help("an `if` governs one statement: look for missing braces, or a `;` right after its condition");
    (scene.text(scene.at) == "else").then(|| Repair::known(scene.at..scene.at + 1, &[], error).costing(12))
}

fn else_if(scene: &Scene) -> Option<Repair> {
    let at = scene.statement_start(scene.at.checked_sub(1)?);
    let (span, word) = (scene.span(at), scene.text(at));
    let error = error(span, format!("`{word}` is not a keyword")).suggest("write `else if`", span, "else if");
    matches!(word, "elif" | "elsif" | "elseif").then(|| Repair::known(at..at + 1, &["else", "if"], error))
}

/// `else (x < 0) {`
fn else_with_condition(scene: &Scene) -> Option<Repair> {
    let at = scene.statement_start(scene.at.checked_sub(1)?);
    let error =
        error(scene.span(at), "`else` takes no condition").suggest("write `else if`", scene.span(at), "else if");
    (scene.text(at) == "else" && scene.text(at + 1) == "(").then(|| Repair::append(at + 1, "if", error))
}

/// `(Colour)x`, `(Point){1, 2}` and `(Point *)p`.
fn named_cast(scene: &Scene) -> Option<Repair> {
    let at = scene.at;
    let open = at.checked_sub(3).filter(|&open| scene.text(open) == "(" && scene.is(open + 1, Lexeme::is_name))?;
    let is_call_or_header =
        open > 0 && (scene.is(open - 1, Lexeme::is_name) || matches!(scene.text(open - 1), "if" | "while"));
    let (name, span) = (scene.text(open + 1), scene.span(open).to(scene.span(at - 1)));
    match (scene.text(at - 1), scene.text(at)) {
        _ if is_call_or_header => None,
        ("*", ")") => Some(Repair::known(open..at + 1, &[], refusal::pointer_type(scene.span(at - 1)))),
        (")", "{") if scene.statement_start(open) < open => {
            let close = (at..scene.line_end(at)).find(|&close| scene.text(close) == "}")?;
            Some(Repair::known(open..close + 1, &[""], refusal::compound_literal(span)))
        }
        (")", _) if scene.is(at, Lexeme::is_operand) => {
            Some(Repair::known(open..at, &[], refusal::named_cast(name, span)))
        }
        _ => None,
    }
}

/// `int (*compare)(int, int)`
fn function_pointer(scene: &Scene) -> Option<Repair> {
    let at = scene.at;
    let is_pointer = [scene.text(at), scene.text(at + 1), scene.text(at + 3)] == ["(", "*", ")"];
    let end = (at + 4..scene.line_end(at)).find(|&close| is_pointer && matches!(scene.text(close), ")" | "]"))?;
    Some(Repair::known(at..end + 1, &[""], refusal::function_pointer(scene.span(at + 1))))
}

/// `int[] counts`, as in Java.
fn brackets_before_name(scene: &Scene) -> Option<Repair> {
    let open = Some(scene.at).filter(|&at| scene.text(at) == "[")?;
    let name =
        (open + 1..scene.line_end(open)).find(|&at| scene.text(at - 1) == "]" && scene.is(at, Lexeme::is_name))?;
    let brackets = scene.span(open).to(scene.span(name - 1));
    let moved = format!(" {}{}", scene.text(name), scene.file.slice(brackets));
    let error = error(brackets, "an array's brackets go after its name");
    let end = scene.statement_end(name).max(scene.line_end(name) * usize::from(scene.text(name + 1) == "="));
    let end = if scene.open_groups(open).is_empty() { end } else { name + 1 };
    Some(Repair::known(open..end, &[""], error.suggest("move them", brackets.to(scene.span(name)), moved)))
}

/// `for (int x : values)` and `for x in values`.
fn for_each(scene: &Scene) -> Option<Repair> {
    let (start, end) = (scene.statement_start(scene.at.checked_sub(1)?), scene.statement_end(scene.at));
    let word = (start..end).find(|&at| scene.text(start) == "for" && matches!(scene.text(at), ":" | "in"))?;
    let error = error(scene.span(word), "Toy has no loop over the elements of an array")
        .help("count through it: `for (int i = 0; i < len(values); i++)`");
    Some(Repair::known(start..end, &["for", "(", ";", ";", ")"], error))
}

/// `def square(x) x * x`, with whatever is indented under it.
fn foreign_function(scene: &Scene) -> Option<Repair> {
    let start = scene.line_start(scene.at.checked_sub(1)?);
    let word = Some(scene.text(start)).filter(|word| matches!(*word, "def" | "fn" | "func" | "function"))?;
    let indent = scene.lexemes[start].indent?;
    let is_outside =
        |lexeme: &Lexeme| lexeme.indent.is_some_and(|own| own < indent || (own == indent && lexeme.text != "}"));
    let end = (start + 1..scene.lexemes.len()).find(|&at| scene.is(at, is_outside)).unwrap_or(scene.lexemes.len());
    let origin = if word == "def" { "; `def` is Kaleidoscope, which goes in a `.ks` file" } else { "" };
    let error =
        Diagnostic::new(Code::WrongLanguage, scene.span(start), format!("a Toy function does not start with `{word}`"))
            .help(format!("it starts with its type, as in `double square(double x) {{ x * x }}`{origin}"));
    (scene.text(start + 2) == "(").then(|| Repair::known(start..end, &[";"], error))
}

/// `extern sin(x)`
fn untyped_extern(scene: &Scene) -> Option<Repair> {
    let start =
        scene.at.checked_sub(2).filter(|&start| scene.text(start) == "extern" && scene.text(scene.at) == "(")?;
    let error = Diagnostic::new(
        Code::WrongLanguage,
        scene.span(start + 1),
        "this declaration has no types, as in Kaleidoscope",
    )
    .help("in Toy it reads `extern double cbrt(double x)`, and the usual C functions need none");
    Some(Repair::known(start..scene.statement_end(scene.at), &[";"], error))
}

/// A `#` line where no statement can stand, as among a struct's fields.
fn misplaced_directive(scene: &Scene) -> Option<Repair> {
    let line = Some(scene.text(scene.at)).filter(|line| line.starts_with('#'))?;
    let Diagnostic { code, message, primary, .. } = refusal::directive(scene.file, scene.span(scene.at));
    let help =
        if line.starts_with("# ") { "a comment starts with `//`" } else { "use a `const`, outside these brackets" };
    Some(Repair::known(scene.at..scene.at + 1, &[], Diagnostic::new(code, primary.span, message).help(help)))
}

/// `std::cout << x` and `using namespace std;`
fn cpp(scene: &Scene) -> Option<Repair> {
    let start = scene.statement_start(scene.at.checked_sub(1)?);
    let is_cpp = matches!([scene.text(start), scene.text(start + 1)], ["std", ":"] | ["using", "namespace"]);
    let error = Diagnostic::new(Code::WrongLanguage, scene.span(start), "this is C++, which Toy does not read")
        .help("`printf` prints, `read_int` reads, and there are no namespaces");
    is_cpp.then(|| Repair::known(start..scene.statement_end(scene.at), &[";"], error))
}
