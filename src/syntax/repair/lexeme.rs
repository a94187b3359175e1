//! Tokens of either language, in a form that can be edited and parsed again.

use logos::Logos;

use crate::source::{SourceFile, Span, Syntax};
use crate::syntax::ast::StmtId;
use crate::syntax::{Builder, Operators, Start, Stuck, Token, kaleidoscope, toy};

const TAB_WIDTH: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub token: Token,
    pub text: &'a str,
    /// Empty for a token that a repair made up.
    pub span: Span,
    /// How far its line is indented, if it is the first on that line.
    pub indent: Option<u32>,
}

impl<'a> Lexeme<'a> {
    /// The token spelt `text`. With no text it is a name that stands for whatever is missing.
    pub fn new(syntax: Syntax, text: &'a str, span: Span) -> Self {
        let token = match syntax {
            Syntax::Toy => Token::Toy(toy::Token::lexer(text).flatten().next().unwrap_or(toy::Token::Name)),
            Syntax::Kaleidoscope => Token::Kaleidoscope(
                kaleidoscope::Token::lexer(text).flatten().next().unwrap_or(kaleidoscope::Token::Name),
            ),
        };
        Self { token, text, span, indent: None }
    }

    pub fn starts_line(&self) -> bool {
        self.indent.is_some()
    }

    pub fn is_name(&self) -> bool {
        matches!(self.token, Token::Toy(toy::Token::Name) | Token::Kaleidoscope(kaleidoscope::Token::Name))
    }

    pub fn is_operand(&self) -> bool {
        use toy::Token::{Character, False, Number, String, True};
        self.is_name()
            || matches!(self.token, Token::Toy(Number | Character | String | True | False))
            || self.token == Token::Kaleidoscope(kaleidoscope::Token::Number)
    }

    /// Whether the parser reads its text through its span, so that it cannot be moved.
    pub fn is_anchored(&self) -> bool {
        self.is_operand()
            || matches!(
                self.token,
                Token::Toy(toy::Token::Directive) | Token::Kaleidoscope(kaleidoscope::Token::Operator)
            )
    }
}

/// A file's tokens, without its comments.
pub fn of(file: &SourceFile) -> Vec<Lexeme<'_>> {
    let tokens: Box<dyn Iterator<Item = (Token, Span)>> = match file.syntax {
        Syntax::Toy => Box::new(toy::code_tokens(file).map(|(token, span)| (Token::Toy(token), span))),
        Syntax::Kaleidoscope => {
            Box::new(kaleidoscope::code_tokens(file).map(|(token, span)| (Token::Kaleidoscope(token), span)))
        }
    };
    let mut previous: Option<Span> = None;
    let lexeme = |(token, span): (Token, Span)| {
        let gap = file.slice(Span::new(previous.map_or(file.span().start, |it| it.end), span.start));
        let margin = gap.rsplit_once('\n').map(|(_, margin)| margin).or(previous.is_none().then_some(gap));
        previous = Some(span);
        Lexeme { token, text: file.slice(span), span, indent: margin.map(width_of_margin) }
    };
    tokens.map(lexeme).collect()
}

pub fn width_of_margin(line: &str) -> u32 {
    let blanks = line.chars().take_while(|letter| letter.is_whitespace());
    blanks.map(|blank| if blank == '\t' { TAB_WIDTH } else { 1 }).sum()
}

pub fn parse<'a>(
    builder: &mut Builder,
    start: Start,
    operators: &mut Operators,
    lexemes: impl Iterator<Item = Lexeme<'a>> + Clone,
) -> Result<Vec<StmtId>, Stuck> {
    let toy_tokens = |lexeme: Lexeme| {
        let newline = lexeme.starts_line().then_some((toy::Token::Newline, lexeme.span.before()));
        newline.into_iter().chain(if let Token::Toy(token) = lexeme.token { Some((token, lexeme.span)) } else { None })
    };
    let kaleidoscope_token =
        |lexeme: Lexeme| if let Token::Kaleidoscope(token) = lexeme.token { Some((token, lexeme.span)) } else { None };
    match builder.file.syntax {
        Syntax::Toy => toy::parse(builder, start, lexemes.flat_map(toy_tokens)),
        Syntax::Kaleidoscope => kaleidoscope::parse(builder, start, operators, lexemes.filter_map(kaleidoscope_token)),
    }
}
