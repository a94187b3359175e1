//! Kaleidoscope's style, which is the tutorial's: two spaces a level, and `else` under its `if`.

use logos::Logos;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Gap, Layout, Margin};
use crate::source::{SourceFile, Span};
use crate::syntax::ast::{Ast, ExprId, ExprKind, StmtId};
use crate::syntax::kaleidoscope::{self, OperatorOrigin, Operators, Token};
use crate::syntax::vocabulary::Class;

const STEP: usize = 2;

pub fn layout<'a>(file: &'a SourceFile, ast: &Ast, items: &[StmtId]) -> Layout<'a> {
    let tokens = tokens_and_comments(file);
    let pieces = tokens.iter().map(|&(token, span)| (Class::of_kaleidoscope(token, file.slice(span)), span));
    let mut layout = Layout::new(file, STEP, pieces);
    for &item in items {
        layout.hang(layout.within(ast[item].span));
    }
    layout.indent_brackets();
    indent_expressions(&mut layout, ast);
    space_operators(&mut layout, &tokens);
    layout.space_comments();
    layout
}

fn tokens_and_comments(file: &SourceFile) -> Vec<(Token, Span)> {
    let comments = Token::lexer(&file.text).spanned().filter(|(token, _)| *token == Ok(Token::Comment));
    let mut tokens: Vec<_> = kaleidoscope::tokens(file, &mut Operators::default()).collect();
    tokens.extend(comments.map(|(_, range)| (Token::Comment, file.span_of(range))));
    tokens.sort_by_key(|&(_, span)| span);
    tokens
}

fn indent_expressions(layout: &mut Layout, ast: &Ast) {
    use ExprKind::*;
    // Each `else if` is indented from the first `if` of its chain. Going backwards meets outer nodes first.
    let mut chain_heads = FxHashMap::<ExprId, usize>::default();
    for (id, expr) in ast.exprs.iter().rev() {
        match expr.kind {
            Conditional { test, then, otherwise } => {
                let pieces = layout.within(expr.span);
                let head = chain_heads.remove(&id).filter(|_| !layout.pieces[pieces.start].starts_line);
                let head = head.unwrap_or(pieces.start);
                layout.indent(pieces.start + 1..pieces.end, Margin::Column(head, STEP));
                for part in [test, then] {
                    let keyword = layout.code_from(layout.at(ast[part].span.end));
                    layout.indent(keyword..keyword + 1, Margin::Column(head, 0));
                }
                chain_heads.insert(otherwise, head);
            }
            ForIn { .. } | VarIn(..) => indent_binding(layout, expr.span),
            // These continue at the margin of what is around them.
            Error | Double(_) | Name(_) | Parenthesized(_) | Unary(..) | Binary(..) | Call(..) => {}
            // Only Toy has these.
            AddressOf(_)
            | Integer(_)
            | Float(_)
            | Bool(_)
            | Character(_)
            | String(_)
            | Increment(..)
            | Index(..)
            | Slice { .. } => {}
            Field(..) | Cast(..) | SizeOfType(_) | SizeOf(_) | List(_) => {}
        }
    }
}

/// A `for` or `var` just inside a parenthesis is measured from where it stands.
fn indent_binding(layout: &mut Layout, span: Span) {
    let pieces = layout.within(span);
    if layout.pieces[..pieces.start].last().is_some_and(|before| matches!(before.class, Class::Open(_))) {
        layout.indent(pieces.start + 1..pieces.end, Margin::Column(pieces.start, STEP));
    } else {
        layout.hang(pieces);
    }
}

fn space_operators(layout: &mut Layout, tokens: &[(Token, Span)]) {
    let mut declared_prefixes = FxHashSet::default();
    for (piece, &(token, _)) in tokens.iter().enumerate() {
        let text = layout.text(piece);
        match token {
            Token::OpenCall => layout.set_gap(piece, Gap::None),
            Token::Unary => {
                declared_prefixes.insert(layout.text(layout.code_from(piece + 1)));
            }
            // The tutorial itself has both `binary| 5` and `binary : 1`.
            Token::Operator => {
                layout.set_gap(piece, Gap::AsWritten);
                let before_level = tokens[piece + 1].0 == Token::Number;
                layout.set_gap(piece + 1, if before_level { Gap::Space } else { Gap::AsWritten });
            }
            // An earlier file may have declared it, as a binary operator or as half of a pair.
            Token::Prefix(OperatorOrigin::Defined) if !declared_prefixes.contains(text) => {
                layout.set_gap(piece, Gap::AsWritten);
                layout.set_gap(piece + 1, Gap::AsWritten);
            }
            Token::Prefix(_) => {
                let could_pair = text.ends_with(['=', '!', '<', '>', '&', '|'])
                    && layout.text(piece + 1).starts_with(['=', '&', '|']);
                layout.set_gap(piece + 1, if could_pair { Gap::AsWritten } else { Gap::None });
            }
            _ => {}
        }
    }
}
