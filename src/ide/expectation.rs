//! What kind of thing can be written at a cursor, judged by the lexemes before it.

use super::View;
use super::lexemes::{Bracket, Class};
use super::names::Node;
use super::view::Target;
use crate::check::{Builtin, DefinitionKind};
use crate::source::Syntax;
use crate::syntax::vocabulary::{Role, role};
use crate::typed::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Expectation {
    /// The name that a declaration gives, which only its author knows.
    NewName,
    /// After the `.` that has this index.
    Field(usize),
    /// After `case`.
    Label,
    Type,
    /// After `struct` or `enum`.
    Tag,
    /// An operand, of this type if that is known.
    Value(Option<Type>),
    Statement,
}

impl View {
    /// `word` is the lexeme that is being typed, or the one after the cursor if none is.
    pub(super) fn expectation(&self, word: usize, cursor: u32) -> Expectation {
        let Some(previous) = word.checked_sub(1) else { return Expectation::Statement };
        if self.is_declared_here(word, cursor) {
            return Expectation::NewName;
        }
        if self.file().syntax == Syntax::Kaleidoscope {
            let declares = matches!(self.spelling(previous), "def" | "extern" | "var" | "for");
            return if declares { Expectation::NewName } else { Expectation::Statement };
        }
        let is_same_line = self.is_on_line_of(previous, cursor);
        match (self.lexemes.code[previous].class, self.spelling(previous)) {
            (Class::Dot, _) => Expectation::Field(previous),
            (_, "case") => Expectation::Label,
            (_, "struct" | "enum") => Expectation::Tag,
            (_, "return") if is_same_line => Expectation::Value(self.result_around(cursor)),
            (_, "&" | "*") if previous > 0 && self.ends_type(previous - 1) => Expectation::NewName,
            _ if self.ends_type(previous) => {
                if is_same_line {
                    Expectation::NewName
                } else {
                    Expectation::Statement
                }
            }
            (Class::Keyword, keyword) if role(Syntax::Toy, keyword) == Some(Role::Declaration) => Expectation::Type,
            (_, "<" | ",") if self.generic_before(word).is_some() => Expectation::Type,
            (_, "(" | ",") if self.is_in_parameters(word) => Expectation::Type,
            (_, "(") if self.spelling_before(previous) == "for" => Expectation::Statement,
            (_, "{") if matches!(self.spelling_before(previous), "=" | "(" | "," | "return") => {
                Expectation::Value(None)
            }
            (_, "(" | ",") => Expectation::Value(self.parameter_type(word)),
            (_, "[") => Expectation::Value(self.key_type(previous)),
            (_, "=" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "+=" | "-=" | "*=" | "/=") => {
                Expectation::Value(previous.checked_sub(1).and_then(|left| self.type_ending_at(left)))
            }
            (_, ":" | "++" | "--") => Expectation::Statement,
            (Class::Other, _) => Expectation::Value(None),
            _ => Expectation::Statement,
        }
    }

    /// Whether the parser took the word, or what a repair put in its place, for the name in a declaration.
    fn is_declared_here(&self, word: usize, cursor: u32) -> bool {
        self.lexemes.code.get(word).is_some_and(|lexeme| {
            let is_here = lexeme.span.touches(cursor) || self.inserted.touches(lexeme.span.start);
            is_here && self.follows_on_its_line(word) && self.names.nodes.contains_key(&lexeme.span)
        })
    }

    fn ends_type(&self, lexeme: usize) -> bool {
        match self.spelling(lexeme) {
            ">" | ">>" => self.generic_before(lexeme).is_some(),
            _ if self.lexemes.class(lexeme) == Some(Class::Keyword) => {
                matches!(self.undeclared_target(lexeme), Some(Target::BuiltinType(_)))
            }
            _ => self.names_type(lexeme),
        }
    }

    fn names_type(&self, lexeme: usize) -> bool {
        match self.target_of(lexeme) {
            Some(Target::Defined(definition)) => matches!(definition.kind, DefinitionKind::Type),
            Some(Target::BuiltinType(_)) => true,
            Some(Target::Builtin(_) | Target::Null) | None => false,
        }
    }

    /// The name of the generic type whose `<` is still open before a lexeme.
    fn generic_before(&self, lexeme: usize) -> Option<usize> {
        let mut closed = 0;
        for index in (1..lexeme).rev() {
            match (self.lexemes.code[index].class, self.spelling(index)) {
                (_, "<") if closed == 0 => return Some(index - 1).filter(|&name| self.names_type(name)),
                (_, "<") => closed -= 1,
                (_, closer @ (">" | ">>")) => closed += closer.len(),
                (Class::Name | Class::Keyword | Class::Comma, _) => {}
                _ => break,
            }
        }
        None
    }

    fn is_in_parameters(&self, lexeme: usize) -> bool {
        let mut outwards = self.lexemes.outwards(lexeme);
        let open = outwards.find(|(_, lexeme)| matches!(lexeme.class, Class::Open(_)));
        let name =
            open.filter(|(_, it)| it.class == Class::Open(Bracket::Round)).and_then(|(open, _)| open.checked_sub(1));
        name.is_some_and(|name| matches!(self.names.nodes.get(&self.lexemes.code[name].span), Some(Node::Function(_))))
    }

    fn result_around(&self, cursor: u32) -> Option<Type> {
        Some(self.names.resolve(self.function_around(cursor)?.name.span)?.ty)
    }

    fn key_type(&self, bracket: usize) -> Option<Type> {
        let map = self.type_ending_at(bracket.checked_sub(1)?)?;
        Some(self.analysis.program().types.key_and_value(map)?.0)
    }

    fn parameter_type(&self, argument: usize) -> Option<Type> {
        let (program, (name, index)) = (self.analysis.program(), self.call_around(argument)?);
        match self.callee(name)? {
            Target::Defined(callee) => match (callee.kind, callee.ty) {
                (DefinitionKind::Function(id), _) => Some(program.written_parameters(id).get(index)?.ty),
                (DefinitionKind::Type, Type::Struct(id)) => Some(program.types[id].fields.get(index)?.ty),
                (_, Type::Function(id)) => Some(program.types[id].parameters.get(index)?.ty),
                _ => None,
            },
            Target::Builtin(Builtin::Push) if index == 1 => program.types.element(self.type_ending_at(argument - 2)?),
            Target::Builtin(_) | Target::BuiltinType(_) | Target::Null => None,
        }
    }
}
