//! Repairs for loops, lists, generics and lambdas that are written as in other languages.

use std::ops::Range;

use super::mistakes::error;
use super::refusal;
use super::semicolons::after_brackets;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::repair::{Context, Lexeme, Repair, lines_around};
use crate::syntax::vocabulary::Role;

pub const HABITS: [fn(&Context) -> Option<Repair>; 11] = [
    for_in,
    square_list,
    stray_braces,
    array_type,
    standard_type,
    template,
    type_arguments,
    constructed_variable,
    unclosed_angle,
    new,
    lambda,
];

/// `for x in a`, `for (x : a)`, `for (auto [k, v] : m)` and their like.
fn for_in(context: &Context) -> Option<Repair> {
    let line = context.statement_start(context.at.checked_sub(1)?);
    let start = (line..context.at).rfind(|&at| matches!(context.text(at), "for" | "foreach"))?;
    let is_wrapped = context.text(start + 1) == "(" && context.text(after_brackets(context, start + 1)) != "in";
    let end = if is_wrapped { after_brackets(context, start + 1) } else { context.statement_end(start) };
    let last = end - usize::from(is_wrapped || context.text(end - 1) == ":");
    let word = (start + 2..last).find(|&at| matches!(context.text(at), ":" | "in" | "of" | "?" | ";" | "="))?;
    if matches!(context.text(word), "?" | ";" | "=") || word + 1 == last {
        return None;
    }
    let variables = loop_variables(context, start + 1 + usize::from(is_wrapped)..word)?;
    let header = match (context.text(word + 1), context.text(word - 1)) {
        ("range", name) if context.text(word + 2) == "(" && word + 4 < last => {
            let bounds = context.source(word + 3..last - 1);
            let (from, to) = bounds.split_once(',').unwrap_or(("0", bounds));
            (!to.contains(',')).then(|| format!("for (int {name} = {from}; {name} < {}; {name}++)", to.trim()))?
        }
        _ => format!("for ({variables} : {})", context.source(word + 1..last)),
    };
    // If only the spacing differs, the mistake is another.
    let is_new = !header
        .split_whitespace()
        .flat_map(str::chars)
        .eq(context.source(start..end).split_whitespace().flat_map(str::chars));
    let error = error(context.span(word), "a loop over a collection is written `for (Type name : collection)`")
        .suggest("write it so", context.span_of(start..end), header);
    is_new.then(|| Repair::known(start..end, &["for", "(", ";", ";", ")"], error).costing(1))
}

/// The variables of a loop, with `auto` for each type that they lack.
fn loop_variables(context: &Context, tokens: Range<usize>) -> Option<String> {
    let is_pattern = matches!(context.text(tokens.end - 1), "]" | ")");
    let is_untyped = |at: usize| {
        let before = context.text(at - 1);
        is_pattern || matches!(before, "for" | "foreach" | "(" | "," | "let" | "var" | "const")
    };
    let is_variable = |at: &usize| {
        context.is(*at, Lexeme::is_name) && (at + 1 == tokens.end || matches!(context.text(at + 1), "," | "]" | ")"))
    };
    let names: Vec<_> = tokens.clone().filter(is_variable).collect();
    if !is_untyped(*names.first()?) {
        return Some(context.source(tokens).into());
    }
    let ty = if is_pattern && context.source(tokens.clone()).contains('&') { "auto&" } else { "auto" };
    let ty_of = |at| if at == names[0] && is_pattern { "auto" } else { ty };
    Some(names.iter().map(|&at| format!("{} {}", ty_of(at), context.text(at))).collect::<Vec<_>>().join(", "))
}

/// `a = [1, 2, 3]`
fn square_list(context: &Context) -> Option<Repair> {
    let (open, before) = (context.at, context.text_before(context.at, 1));
    let end = after_brackets(context, open);
    let is_list = context.text(open) == "[" && context.text(end - 1) == "]" && context.text(end) != "(";
    if !is_list || !matches!(before, "=" | "(" | "," | "return") {
        return None;
    }
    let mut braced = context.source(open..end).to_owned();
    let mut are_lists = Vec::new();
    for at in open..end {
        let brace = match context.text(at) {
            "[" => {
                are_lists.push(at == open || matches!(context.text(at - 1), "[" | ","));
                are_lists.ends_with(&[true]).then_some("{")
            }
            "]" => (are_lists.pop() == Some(true)).then_some("}"),
            _ => None,
        };
        if let Some(brace) = brace.filter(|_| context.source(at..at + 1).len() == 1) {
            let offset = (context.span(at).start - context.span(open).start) as usize;
            braced.replace_range(offset..=offset, brace);
        }
    }
    let span = context.span_of(open..end);
    let message = if before == "=" { "an initialiser goes in braces" } else { "the elements of a list go in braces" };
    Some(Repair::known(open..end, &[""], error(span, message).suggest("write `{` and `}`", span, braced)).costing(9))
}

/// `a == {1, 2}`
fn stray_braces(context: &Context) -> Option<Repair> {
    let (open, end) = (context.at, after_brackets(context, context.at));
    let wants_value = matches!(context.text_before(open, 1), "==" | "!=" | "<" | "<=" | ">=" | "+" | "+=" | "?" | ":");
    let error = error(context.span_of(open..end), "braces have no type here")
        .help("put them in a variable first, or for a struct write its name, as in `Point(1, 2)`");
    (wants_value && context.text(open) == "{" && context.text(end - 1) == "}")
        .then(|| Repair::known(open..end, &[""], error))
}

/// `int[] counts`, as in Java.
fn array_type(context: &Context) -> Option<Repair> {
    // The parser may get as far as the name, since `f(int[])` and `Point[` can be right.
    let is_first_bracket = |&at: &usize| context.text(at) == "[" && context.text_before(at, 1) != "]";
    let open = (context.statement_start(context.at)..=context.at).rfind(is_first_bracket)?;
    let name = (open + 1..context.line_end(open))
        .find(|&at| context.text(at - 1) == "]" && context.is(at, Lexeme::is_name))
        .filter(|&name| open > 0 && name >= context.at)?;
    // In `a[i] b = 2`, a `;` is missing.
    if context.text(open + 1) != "]" && context.role(open - 1) != Some(Role::Type) {
        return None;
    }
    let brackets = context.span_of(open..name);
    let is_parameter = !context.open_groups(open).is_empty();
    let has_size = (open..name).any(|at| !matches!(context.text(at), "[" | "]"));
    let has_elements = context.text(name + 1) == "=" && matches!(context.text(name + 2), "{" | "[");
    let error = if is_parameter || has_size || has_elements {
        let moved = format!(" {}{}", context.text(name), context.source(open..name));
        error(brackets, "an array's brackets go after its name").suggest(
            "move them",
            context.span_of(open..name + 1),
            moved,
        )
    } else {
        let is_type_word = |at: usize| context.role(at) == Some(Role::Type);
        let first = (context.statement_start(open)..open).find(|&at| is_type_word(at)).unwrap_or(open - 1);
        let rank = (name - open) / 2;
        let list = ["list<".repeat(rank), context.source(first..open).into(), ">".repeat(rank)].concat();
        error(brackets, "an array with no size is a `list`").suggest(
            format!("write `{list}`"),
            context.span_of(first..name),
            list,
        )
    };
    let end = match context.text(name + 1) {
        next if next == "(" || is_parameter && !has_size => {
            let is_bracket = |at: usize| [at - 1, at].iter().any(|&open| context.source(open..open + 2) == "[]");
            return Some(Repair::omit(open..context.statement_end(name), is_bracket, error));
        }
        _ if is_parameter => name + 1,
        "=" => context.line_end(name),
        _ => context.statement_end(name),
    };
    Some(Repair::known(open..end, &[""], error))
}

/// `std::vector<int>`
fn standard_type(context: &Context) -> Option<Repair> {
    let start = (context.at.saturating_sub(2)..context.at).find(|&at| context.text(at) == "std")?;
    let name = match [1, 2, 3].map(|offset| context.text(start + offset)) {
        [":", ":", "vector" | "list" | "deque"] => "list",
        [":", ":", "map" | "unordered_map"] => "map",
        [":", ":", "string" | "string_view"] => "string",
        _ => return None,
    };
    let span = context.span_of(start..start + 4);
    let error = Diagnostic::new(Code::WrongLanguage, span, format!("`{}` is C++", context.file.slice(span)));
    let is_prefix = |at: usize| (0..3).any(|back| context.text_before(at, back) == "std");
    Some(
        Repair::omit(
            start..context.statement_end(start),
            is_prefix,
            error.suggest(format!("write `{name}`"), span, name),
        )
        .costing(1),
    )
}

/// `template <typename T> T largest(..)`
fn template(context: &Context) -> Option<Repair> {
    let start = context.statement_start(context.at.checked_sub(1)?);
    let close = (start..context.statement_end(start))
        .find(|&at| context.text(at) == ">")
        .filter(|_| context.text(start) == "template" && context.text(start + 1) == "<")?;
    let is_last_word = |at: &usize| matches!(context.text(at + 1), "," | ">");
    let parameters: Vec<_> = (start + 2..close).filter(is_last_word).map(|at| context.text(at)).collect();
    let end = (close + 2..=context.statement_end(close + 1)).find(|&at| matches!(context.text(at), "(" | "{"))?;
    let header = format!("{}<{}>", context.source(close + 1..end), parameters.join(", "));
    let error = Diagnostic::new(Code::WrongLanguage, context.span_of(start..close + 1), "Toy has no `template`")
        .suggest(format!("type parameters go after the name: `{header}`"), context.span_of(start..end), header);
    Some(Repair::known(start..close + 1, &[], error))
}

/// The `<` of the type arguments that lead up to token `end`, with how many are open there.
fn open_angles(context: &Context, end: usize) -> impl Iterator<Item = (usize, isize)> {
    let is_part = |at: &usize| {
        context.is(*at, Lexeme::is_name)
            || context.role(*at) == Some(Role::Type)
            || matches!(context.text(*at), "<" | ">" | ">>" | ",")
    };
    let mut open = 0;
    (context.statement_start(end) + 1..end).rev().take_while(is_part).filter_map(move |at| {
        let text = context.text(at);
        open += text.matches('<').count() as isize - text.matches('>').count() as isize;
        (text == "<" && context.is(at - 1, Lexeme::is_name)).then_some((at, open))
    })
}

/// `largest<int>(a)` and `list<int>()`.
fn type_arguments(context: &Context) -> Option<Repair> {
    let call = (context.at.saturating_sub(2).max(1)..context.statement_end(context.at))
        .find(|&at| context.text(at) == "(" && matches!(context.text(at - 1), ">" | ">>"))?;
    let (open, _) = open_angles(context, call).find(|&(_, open)| open == 0)?;
    let span = context.span_of(open..call);
    let is_kind = |at: usize| at < call && matches!(context.text(at), "typename" | "class");
    if is_kind(open + 1) {
        let names = context.source(open..call).replace("typename ", "").replace("class ", "");
        let error =
            error(context.span(open + 1), "a type parameter is only a name").suggest("leave this out", span, names);
        return Some(Repair::omit(open..call, is_kind, error));
    }
    if matches!(context.text(open - 1), "list" | "map" | "vector") {
        let (whole, is_empty) = (open - 1..after_brackets(context, call), context.text(call + 1) == ")");
        let error = error(span, format!("a `{}` has no constructor", context.text(open - 1)));
        let error = match is_empty {
            true => error.suggest("an empty one is `{}`", context.span_of(whole.clone()), "{}"),
            false => error.help("write its elements in braces, or `filled(count, value)` for a list of copies"),
        };
        return Some(Repair::known(whole, &[""], error));
    }
    let error = error(span, "a call takes its types from its arguments").suggest("leave these out", span, "");
    Some(Repair::known(open..call, &[], error))
}

/// `list<int> a(n)` and `list<int> a{1, 2}`.
fn constructed_variable(context: &Context) -> Option<Repair> {
    let is_bracket =
        |at: &usize| matches!(context.text(*at), "(" | "{") && matches!(context.text_before(*at, 2), ">" | ">>");
    let open = (context.statement_start(context.at.checked_sub(1)?)..=context.at).find(is_bracket)?;
    let (first, _) = open_angles(context, open - 1).find(|&(_, open)| open == 0)?;
    let end = after_brackets(context, open);
    let error = error(context.span(open), "a variable's first value goes after `=`");
    if context.text(open) == "{" {
        return Some(Repair::append(
            open,
            "=",
            error.suggest("add it", context.gap_before(open).to(context.span(open)), " = {"),
        ));
    }
    let is_size =
        context.is(open + 1, Lexeme::is_operand) && !context.is(open + 2, Lexeme::is_name) && context.text(end) != "{";
    if !is_size || !matches!(context.text(first - 1), "list" | "vector") {
        return None;
    }
    let has_value = context.text(context.argument_end(open + 1)) == ",";
    let value = if has_value { String::new() } else { format!(", {}", zero_of(context, first + 1)) };
    let filled = format!(" = filled({}{value})", context.source(open + 1..end - 1));
    Some(Repair::known(
        open..end,
        &[],
        error.suggest("`filled` makes a list of copies", context.span_of(open..end), filled),
    ))
}

/// The zero of the type that starts at a token.
fn zero_of(context: &Context, ty: usize) -> &'static str {
    match context.text(ty) {
        "string" => "\"\"",
        _ if context.role(ty) == Some(Role::Type) => "0",
        _ => "{}",
    }
}

/// `list<string names`
fn unclosed_angle(context: &Context) -> Option<Repair> {
    let (open, _) = open_angles(context, context.at).find(|&(_, open)| open > 0)?;
    let name = context.text(open - 1);
    let gap = context.gap_before(context.at);
    let error = Diagnostic::new(Code::UnclosedBracket, context.span(open), "this `<` is never closed")
        .also(gap, "expected `>` here")
        .suggest("add the `>`", gap, ">");
    let is_type =
        matches!(name, "list" | "map") || (name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase));
    is_type.then(|| Repair::append(context.at, ">", error).costing(5))
}

/// `new Point(1, 2)` and `new int[n]`.
fn new(context: &Context) -> Option<Repair> {
    let start = context.at.checked_sub(1).filter(|&at| context.text(at) == "new")?;
    let line_end = context.statement_end(context.at);
    let open = (start + 2..line_end).find(|&at| matches!(context.text(at), "(" | "[" | ")")).unwrap_or(line_end);
    let has_brackets = open < line_end && context.text(open) != ")";
    let end = if has_brackets { after_brackets(context, open) } else { open };
    let (ty, span) = (context.source(start + 1..open), context.span_of(start..end));
    let error = Diagnostic::new(Code::WrongLanguage, context.span(start), "Toy has no `new`");
    let error = if !has_brackets || end <= open + 2 {
        error.suggest("a variable starts as zero or empty, and so does `{}`", span, "{}")
    } else if context.text(open) == "[" {
        let zero = zero_of(context, start + 1);
        let filled = format!("filled({}, {zero})", context.source(open + 1..end - 1));
        error.suggest(format!("keep the elements in a `list<{ty}>`"), span, filled)
    } else {
        error.suggest("a struct's name builds one", span, context.source(start + 1..end))
    };
    Some(Repair::known(start..end, &[""], error))
}

/// `[](int a) { .. }`, `(a, b) => ..`, `a -> ..`, `|a| ..` and `lambda a: ..`.
fn lambda(context: &Context) -> Option<Repair> {
    let at = context.at;
    let line = context.statement_start(at.checked_sub(1)?);
    let is_arrow = |at: usize| context.text(at) == "->" || context.source(at..at + 2) == "=>";
    let starts_lambda = |start: &usize| match context.text(*start) {
        "[" => context.text(after_brackets(context, *start)) == "(",
        "(" => is_arrow(after_brackets(context, *start)),
        "|" | "||" => context.text(start + 1) != ")",
        "lambda" => start + 1 == at,
        // In a condition, `a => b` is more likely a comparison.
        _ => is_arrow(start + 1) && context.text(start + 1) == "=" && context.text(start + 3) == context.text(*start),
    };
    let follows_opener = |start: &usize| matches!(context.text(start - 1), "(" | "," | "=");
    let start = (line + 1..=at).filter(follows_opener).find(starts_lambda)?;
    let head_end = if context.text(start) == "lambda" {
        (start..context.line_end(at)).find(|&at| context.text(at) == ":")?
    } else if context.text(start) == "|" {
        (start + 1..context.line_end(at)).find(|&at| context.text(at) == "|")?
    } else {
        start
    };
    let end = context.argument_end(head_end);
    let error = refusal::lambda(context.span_of(start..end));
    let error = match named_function(context, line, start..end) {
        Some(rewritten) => error.suggest(refusal::LAMBDA_ADVICE, context.span_of(line..end), rewritten),
        None => error.help(refusal::LAMBDA_ADVICE),
    };
    Some(Repair::known(start..end, &[""], error).costing(1))
}

/// A statement up to the end of its C++ lambda, with the lambda made into a function above it.
fn named_function(context: &Context, statement: usize, lambda: Range<usize>) -> Option<String> {
    let open = Some(after_brackets(context, lambda.start)).filter(|_| context.text(lambda.start) == "[")?;
    let close = after_brackets(context, open);
    let body = (close..lambda.end).find(|&at| context.text(at) == "{")?;
    let has = |words: &[&str]| (body..lambda.end).any(|at| words.contains(&context.text(at)));
    let result = match context.text(close) {
        "->" => context.source(close + 1..body),
        _ if !has(&["return"]) => "void",
        _ if has(&["<", ">", "<=", ">=", "==", "!="]) && !has(&["?"]) => "bool",
        _ if context.role(open + 1) == Some(Role::Type) => context.text(open + 1),
        _ => "int",
    };
    let function =
        |name| format!("{result} {name}{} {}", context.source(open..close), context.source(body..lambda.end));
    if context.text(statement) == "auto" && statement + 3 == lambda.start {
        return Some(function(context.text(statement + 1)));
    }
    let line = context.file.slice(lines_around(context.file, context.span(statement)));
    let margin = &line[..line.len() - line.trim_start().len()];
    let before = context.file.slice(context.span(statement).before().to(context.span(lambda.start).before()));
    let name = if result == "bool" { "before" } else { "action" };
    Some(format!("{}\n{margin}{before}{name}", function(name)))
}
