//! Text that is no token: stray characters, look-alikes from a web page, and quotes or comments left open.

use rustc_hash::FxHashSet;

use super::{Lexeme, report};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::toy::Token::{ContinuedComment, UnclosedComment, UnclosedQuote, Unknown};
use crate::syntax::vocabulary::is_in_name;
use crate::syntax::{Builder, Token, kaleidoscope, toy};

/// What word processors and input methods put in place of ASCII.
const LOOK_ALIKES: [(&str, &str); 17] = [
    ("−–—‐‑", "-"),
    ("×∗", "*"),
    ("÷∕⁄", "/"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("；\u{37e}", ";"),
    ("，", ","),
    ("：", ":"),
    ("（", "("),
    ("）", ")"),
    ("｛", "{"),
    ("｝", "}"),
    ("［", "["),
    ("］", "]"),
    ("＝", "="),
    ("…", "..."),
];

/// These may stand for a line break, which a space is not.
const LINE_SEPARATORS: [char; 3] = ['\u{85}', '\u{2028}', '\u{2029}'];

const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

/// Reports each piece of text that is no token, and puts what was meant in its place.
pub fn repaired<'a>(builder: &mut Builder<'a>, lexemes: Vec<Lexeme<'a>>) -> Vec<Lexeme<'a>> {
    let (file, mut repaired) = (builder.file, Vec::with_capacity(lexemes.len()));
    let (mut indent, mut foreign_names) = (None, FxHashSet::default());
    let lines = lexemes.chunk_by(|_, next| !next.starts_line());
    let runs = lines.flat_map(|line| {
        let are_quotes_clear = are_quotes_clear(line);
        line.chunk_by(are_one_mistake).map(move |run| (run, are_quotes_clear))
    });
    for (run, are_quotes_clear) in runs {
        let span = run[0].span.to(run[run.len() - 1].span);
        let lexeme = Lexeme { span, text: file.slice(span), indent: run[0].indent.or(indent.take()), ..run[0] };
        if builder.diagnostics.is_full() || (run.len() == 1 && !is_bad(&lexeme)) {
            repaired.push(lexeme);
        } else if lexeme.text.chars().all(is_in_name) {
            if foreign_names.insert(lexeme.text) {
                builder.diagnostics.report(foreign_name(&lexeme));
                builder.mark_damaged(span);
            }
            repaired.push(Lexeme { indent: lexeme.indent, ..Lexeme::new(file.syntax, "", span) });
        } else {
            let (error, meant) = diagnose(file, &lexeme);
            let error = error.certain_only_if(are_quotes_clear || !is_curly_quoted(&lexeme));
            let is_blank = lexeme.text.chars().all(is_invisible) || lexeme.text.starts_with(['/', '\x1b']);
            report(builder, error, None, (!is_blank).then_some(span));
            let stand_in = |text| Lexeme { indent: lexeme.indent, ..Lexeme::new(file.syntax, text, span.before()) };
            repaired.extend(meant.map(stand_in));
            indent = lexeme.indent.filter(|_| meant.is_none());
        }
    }
    // A comment that is never closed has swallowed the braces that end the code before it.
    if let Some(comment) = lexemes.last().filter(|last| last.token == Token::Toy(UnclosedComment)) {
        let count = |brace| lexemes.iter().filter(|lexeme| lexeme.text == brace).count();
        let closer = Lexeme::new(file.syntax, "}", comment.span.before());
        repaired.extend(std::iter::repeat_n(closer, count("{").saturating_sub(count("}"))));
    }
    repaired
}

fn is_unknown(lexeme: &Lexeme) -> bool {
    matches!(lexeme.token, Token::Toy(Unknown) | Token::Kaleidoscope(kaleidoscope::Token::Unknown))
}

fn is_bad(lexeme: &Lexeme) -> bool {
    is_unknown(lexeme) || matches!(lexeme.token, Token::Toy(UnclosedQuote | UnclosedComment | ContinuedComment))
}

fn is_curly_quoted(lexeme: &Lexeme) -> bool {
    lexeme.token == Token::Toy(Unknown) && lexeme.text.starts_with(CURLY_QUOTES)
}

/// Whether each quote on a line plainly opens or closes a literal. In `“say “hi””`, two are part of the text.
fn are_quotes_clear(line: &[Lexeme]) -> bool {
    let is_unpaired = |lexeme: &Lexeme| {
        lexeme.token == Token::Toy(UnclosedQuote) || (is_curly_quoted(lexeme) && lexeme.text.chars().count() == 1)
    };
    let is_word = |lexeme: &Lexeme| lexeme.is_operand() && !lexeme.text.starts_with('"') && lexeme.text != "import";
    let is_beside_word = |pair: &[Lexeme]| pair.iter().any(is_curly_quoted) && pair.iter().any(is_word);
    !line.iter().any(is_unpaired) && !line.windows(2).any(is_beside_word)
}

fn is_invisible(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\x1a')
}

/// The pieces of `größe`, or a run of no-break spaces.
fn are_one_mistake(first: &Lexeme, second: &Lexeme) -> bool {
    let are_all = |test: fn(char) -> bool| first.text.chars().chain(second.text.chars()).all(test);
    (is_unknown(first) || is_unknown(second))
        && ((first.span.end == second.span.start && are_all(is_in_name))
            || (!second.starts_line() && first.span.end + 1 >= second.span.start && are_all(is_invisible)))
}

fn foreign_name(lexeme: &Lexeme) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedCharacter, lexeme.span, format!("`{}` cannot be a name", lexeme.text))
        .help("a name is made of the letters A to Z, digits and `_`")
}

/// The error, and the token to go on with. An empty one stands for a value.
fn diagnose(file: &SourceFile, lexeme: &Lexeme) -> (Diagnostic, Option<&'static str>) {
    let Lexeme { span, text, .. } = *lexeme;
    let opening = |length: u32| Span::new(span.start, span.start + length);
    match lexeme.token {
        Token::Toy(UnclosedQuote) => {
            let (quote, what) = if text.starts_with('"') { ('"', "string") } else { ('\'', "character") };
            let error = Diagnostic::new(Code::UnclosedText, span, format!("this {what} has no closing {quote}"));
            (error.help("it must end on the line where it starts; a line break in it is written `\\n`"), Some(""))
        }
        Token::Toy(UnclosedComment) => {
            let error = Diagnostic::new(Code::UnclosedText, opening(2), "this comment is never closed");
            (error.help("end it with `*/`"), None)
        }
        Token::Toy(ContinuedComment) => {
            let end = span.start + text.trim_end().len() as u32;
            let backslash = Span::new(end - 1, end);
            let error =
                Diagnostic::new(Code::AmbiguousLineBreak, backslash, "in C, this comment would take in the next line");
            (error.suggest("if the next line is code, remove the `\\`", backslash, ""), None)
        }
        _ => unknown(file, text, span),
    }
}

fn unknown(file: &SourceFile, text: &str, span: Span) -> (Diagnostic, Option<&'static str>) {
    let error = |message: String| Diagnostic::new(Code::UnexpectedCharacter, span, message);
    let first = text.chars().next().unwrap_or_default();
    let code_point = format!("U+{:04X}", u32::from(first));
    let (before, after) = (&file.text[..file.range_of(span).start], &file.text[file.range_of(span).end..]);
    if first.is_whitespace() {
        let error =
            error(format!("this looks like a space, but is {code_point}")).label("often pasted from a web page");
        (
            error
                .fix("use an ordinary space", span, " ".repeat(text.chars().count()))
                .certain_only_if(!text.contains(LINE_SEPARATORS)),
            None,
        )
    } else if text.starts_with("\x1b[") {
        let error = error("this is a terminal's colour code".into()).label("often copied along with coloured output");
        (error.fix("remove it", span, ""), None)
    } else if is_invisible(first) {
        let blanks = " ".repeat(text.chars().filter(|letter| letter.is_whitespace()).count());
        let joins_words = blanks.is_empty() && before.ends_with(is_in_name) && after.starts_with(is_in_name);
        let error = error(format!("there is an invisible character here, {code_point}")).fix("remove it", span, blanks);
        (error.certain_only_if(!joins_words && !text.contains(LINE_SEPARATORS)), None)
    } else if let Some((_, ascii)) = LOOK_ALIKES.iter().find(|(written, _)| written.contains(first)) {
        let error = error(format!("`{first}` ({code_point}) is not `{ascii}`")).label("often pasted from a web page");
        let error = error.fix(format!("write `{ascii}`"), span, *ascii);
        (error.certain_only_if(is_plain_look_alike(file.syntax, before, first, after)), Some(*ascii))
    } else if file.syntax == Syntax::Toy && CURLY_QUOTES.contains(&first) {
        (curly_quotes(text, span), Some(""))
    } else {
        let shown = if first.is_control() { code_point } else { format!("`{first}`") };
        let error = error(format!("{shown} has no meaning here"));
        let help = "a line can be continued without one: end it with an operator";
        (if first == '\\' { error.help(help) } else { error }, None)
    }
}

/// Whether a look-alike between these texts can only stand for its ASCII.
fn is_plain_look_alike(syntax: Syntax, before: &str, letter: char, after: &str) -> bool {
    match letter {
        // An editor may have made the dash out of `--`.
        '–' | '—' => false,
        // Or the `×` out of the `x` in `0x10`.
        '×' => before.strip_suffix('0').is_none_or(|rest| rest.ends_with(|last| is_in_name(last) || last == '.')),
        // The `/` must not become part of a comment's `//` or `/*`.
        '÷' | '∕' | '⁄' => {
            !before.ends_with(['/', '÷', '∕', '⁄']) && !after.starts_with(['/', '÷', '∕', '⁄', '*', '×', '∗'])
        }
        // Kaleidoscope has no such operators built in.
        '≤' | '≥' | '≠' | '：' | '｛' | '｝' | '［' | '］' | '…' => syntax == Syntax::Toy,
        _ => true,
    }
}

fn curly_quotes(text: &str, span: Span) -> Diagnostic {
    let quote = if text.starts_with(['‘', '’']) { '\'' } else { '"' };
    let error = Diagnostic::new(Code::UnexpectedCharacter, span, "these quotes are curly")
        .label("often pasted from a web page or a word processor");
    let mut inner = text.chars();
    match (inner.next(), inner.next_back()) {
        (_, Some(_)) => {
            let literal = format!("{quote}{}{quote}", inner.as_str());
            error.fix("use straight quotes", span, &literal).certain_only_if(toy::type_of_literal(&literal).is_some())
        }
        _ => error.suggest("use a straight quote", span, quote),
    }
}
