//! Writes a random program as Toy.

use std::fmt::{self, Display, Formatter};

use crate::program::*;

pub fn source(statements: &[Statement], is_in_main: bool) -> String {
    let fields = FIELDS.map(|(name, ty)| format!("{ty} {name}")).join("; ");
    let body = block(statements);
    let body = if is_in_main { format!("void main() {{\n{}}}\n", indented(&body)) } else { body };
    // The last statement of a program with no `main` could be taken for its exit status.
    format!("struct Node {{ {fields} }}\n{body}{}", if is_in_main { "" } else { "exit(0)\n" })
}

fn block(statements: &[Statement]) -> String {
    statements.iter().map(statement).collect()
}

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

fn statement(Statement { number, kind }: &Statement) -> String {
    let simple = |text: String| format!("{text}; // {number}\n");
    let compound = |head: String, body| format!("{head} {{ // {number}\n{}}}\n", indented(&block(body)));
    match kind {
        StatementKind::Declare(variable, value) => simple(format!("{variable} = {value}")),
        StatementKind::Define(function) => compound(
            format!("{} v{}({})", function.result, function.name, commas(&function.parameters)),
            &function.body,
        ),
        StatementKind::Assign(place, value) => simple(format!("{place} = {value}")),
        StatementKind::AddAssign(place, value) => simple(format!("{place} += {value}")),
        StatementKind::Evaluate(value) => simple(value.to_string()),
        // Alone, this would be a choice of formats, which adds no line break.
        StatementKind::Print(value @ Expr::Conditional(_)) if is_literal_text(value) => {
            simple(format!("puts({value})"))
        }
        StatementKind::Print(value) => simple(format!("printf({value})")),
        StatementKind::If(condition, body) => compound(format!("if ({condition})"), body),
        StatementKind::Repeat(times, body) => compound(format!("for (int i = 0; i < {times}; i++)"), body),
        StatementKind::ForEach { key, element, collection, body } => {
            compound(format!("for ({} : {collection})", commas(key.iter().chain([element]))), body)
        }
        StatementKind::Break => simple("break".into()),
        StatementKind::Continue => simple("continue".into()),
        StatementKind::Return(value) => simple(format!("return {value}")),
    }
}

pub fn commas(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Type {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Type::Long => write!(out, "long"),
            Type::String => write!(out, "string"),
            Type::Node => write!(out, "Node"),
            Type::List(element) => write!(out, "list<{element}>"),
            Type::Map(key, value) => write!(out, "map<{key}, {value}>"),
            Type::Array(element) => write!(out, "{element}[]"),
        }
    }
}

impl Display for Variable {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let qualifier = if self.passing == Passing::ReadOnly { "const " } else { "" };
        match (self.ty, self.passing) {
            (Type::Array(element), _) => write!(out, "{qualifier}{element} v{}[]", self.name),
            (ty, Passing::Value) => write!(out, "{ty} v{}", self.name),
            (ty, Passing::ReadOnly | Passing::Writable) => write!(out, "{qualifier}{ty}& v{}", self.name),
        }
    }
}

impl Display for Parameter {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Parameter::Variable(variable) => variable.fmt(out),
            Parameter::Function(name) => write!(out, "long v{name}(long)"),
        }
    }
}

impl Display for Place {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "v{}", self.root)?;
        for step in &self.steps {
            match step {
                Step::Field(field) => write!(out, ".{}", FIELDS[*field].0)?,
                Step::Index(index) | Step::Key(index) => write!(out, "[{index}]")?,
            }
        }
        Ok(())
    }
}

impl Display for Argument {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Argument::Value(value) => value.fmt(out),
            Argument::ReadOnly(place) | Argument::Writable(place) => place.fmt(out),
            Argument::Function(name) => write!(out, "v{name}"),
        }
    }
}

impl Display for Expr {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Expr::Long(number) => write!(out, "{number}l"),
            Expr::String(text) => write!(out, "\"{text}\""),
            Expr::Read(place) => place.fmt(out),
            Expr::Braces(Type::Map(..), parts) => {
                write!(out, "{{{}}}", commas(parts.chunks(2).map(|pair| format!("{{{}}}", commas(pair)))))
            }
            Expr::Braces(_, parts) => write!(out, "{{{}}}", commas(parts)),
            Expr::Slice(place, from, to) => write!(out, "{place}[{from}:{to}]"),
            Expr::Binary(operator, operands) => {
                let [left, right] = &**operands;
                match operator {
                    Operator::Add => write!(out, "({left} + {right})"),
                    Operator::Equal => write!(out, "(long)({left} == {right})"),
                    Operator::Less => write!(out, "(long)({left} < {right})"),
                    Operator::And => write!(out, "{left} && {right}"),
                    Operator::Comma => write!(out, "({left}, {right})"),
                }
            }
            Expr::Conditional(parts) => write!(out, "({} ? {} : {})", parts[0], parts[1], parts[2]),
            Expr::Call(Callee::Named(name), arguments) => write!(out, "v{name}({})", commas(arguments)),
            Expr::Call(Callee::BuiltIn(function), arguments) => {
                write!(out, "{}{})", opening(*function), commas(arguments))
            }
        }
    }
}

/// A call up to its first argument.
fn opening(function: BuiltIn) -> &'static str {
    match function {
        BuiltIn::Len => "len(",
        BuiltIn::Push => "push(",
        BuiltIn::Pop => "pop(",
        BuiltIn::Insert => "insert(",
        BuiltIn::RemoveAt => "remove_at(",
        BuiltIn::Resize(_) => "resize(",
        BuiltIn::Filled => "filled(",
        BuiltIn::Swap => "swap(",
        BuiltIn::Sort => "sort(",
        BuiltIn::Reverse => "reverse(",
        BuiltIn::Has => "(long)has(",
        BuiltIn::Get => "get(",
        BuiltIn::Erase => "(long)erase(",
        BuiltIn::Keys => "keys(",
        BuiltIn::Values => "values(",
        BuiltIn::Format => "format(\"%s,%ld\", ",
        BuiltIn::Split => "split(",
        BuiltIn::Join => "join(",
        BuiltIn::Replace => "replace(",
    }
}

fn is_literal_text(expr: &Expr) -> bool {
    match expr {
        Expr::Conditional(parts) => parts[1..].iter().all(is_literal_text),
        other => matches!(other, Expr::String(_)),
    }
}
