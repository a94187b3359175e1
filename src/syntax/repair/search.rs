//! The search for the best repair. Each candidate is applied, to see how far the parser then gets.
//!
//! Such a parse need not read the whole file. Each run of statements that have parsed already is replaced
//! by one `;`, and the parse ends soon after the error.

use std::cell::Cell;
use std::ops::Range;

use super::edit::{Kind, Piece};
use super::{Context, Cost, Lexeme, Repair, candidates, lexeme};
use crate::diagnostic::Diagnostics;
use crate::source::{SourceFile, Sources, Syntax};
use crate::syntax::ast::Ast;
use crate::syntax::{Builder, Operators, Start, Stuck};

/// A repair that lets the parser get this many tokens past the error is as good as any.
const HORIZON: usize = 40;

/// A repair that does not get it this far is a poor one.
const LEAST_PROGRESS: usize = 3;

/// How much more a repair may cost than one that repairs its statement, and still be tried.
const LEEWAY: Cost = 10;

/// How many tokens all candidates together may read, beyond a few times the file. It keeps the time linear.
const ALLOWANCE: usize = 4_000_000;

/// A parse that fails takes about as much extra time as reading this many tokens.
const COST_OF_FAILING: usize = 60;

pub struct Search<'a> {
    file: &'a SourceFile,
    start: Start,
    /// Kaleidoscope's operators, as they are after the parsed statements.
    operators: Operators,
    /// Runs of whole statements before the error, in order.
    parsed: Vec<Range<usize>>,
    tokens_left: usize,
}

struct Candidate {
    repair: Repair,
    reach: usize,
    repairs_statement: bool,
}

/// Whether the parser, stuck next at `reach`, has got clear of the mistake that a repair is for.
fn repairs_statement(context: &Context, repair: &Repair, reach: usize) -> bool {
    let is_at_line_end = repair.range.end == context.at && matches!(repair.pieces[..], [Piece::Trailing(_), ..]);
    let end = context.statement_end(context.at.saturating_sub(usize::from(is_at_line_end)));
    // In `a = 1 b = 2 c = 3` the next mistake is as clear as this one.
    let is_next_alike =
        || (context.dialect().idioms)(&Context { at: reach, ..*context }).iter().any(Repair::separates_statements);
    reach > context.at + 1 && (reach > end || (repair.separates_statements() && is_next_alike()))
}

struct Outcome {
    /// The last token that the parser asked for.
    reach: usize,
    stuck: Option<Stuck>,
    ast: Ast,
    operators: Operators,
}

impl<'a> Search<'a> {
    pub fn new(file: &'a SourceFile, start: Start, operators: &Operators, length: usize) -> Self {
        Self { file, start, operators: operators.clone(), parsed: Vec::new(), tokens_left: ALLOWANCE + 8 * length }
    }

    /// Where the parser is stuck, if it still is.
    pub fn next_error<'b>(&mut self, lexemes: &'b [Lexeme<'b>]) -> Option<Context<'b>>
    where
        'a: 'b,
    {
        let Outcome { reach, stuck, ast, operators } = self.parse(lexemes, lexemes.len(), [].into_iter(), 0);
        // Finding the error and splicing in its repair each pass over the whole file, though quickly.
        self.tokens_left = self.tokens_left.saturating_sub(lexemes.len() / 32);
        self.operators = operators;
        let context = Context::new(self.file, lexemes, reach, stuck?);
        // The statement before the error's line stays open, since a repair may give it an `else`.
        let first_in_doubt = context.line_start(reach.saturating_sub(candidates::FURTHEST_BACK));
        self.note_parsed(lexemes, &ast, first_in_doubt.saturating_sub(1));
        Some(context)
    }

    fn note_parsed(&mut self, lexemes: &[Lexeme], ast: &Ast, limit: usize) {
        let index_at = |offset: u32| lexemes.partition_point(|lexeme| lexeme.span.start < offset);
        let is_written = |index: usize| lexemes.get(index).is_some_and(|lexeme| lexeme.span.start < lexeme.span.end);
        // A made-up token has no width, so it is unclear which statement it is part of.
        let is_clear =
            |run: &Range<usize>| !run.is_empty() && run.end <= limit && is_written(run.start) && is_written(run.end);
        let found = ast.stmts.values().map(|stmt| index_at(stmt.span.start)..index_at(stmt.span.end)).filter(is_clear);
        let mut runs: Vec<_> = found.chain(self.parsed.drain(..)).collect();
        runs.sort_by_key(|run| run.start);
        for run in runs {
            match self.parsed.last_mut() {
                Some(last) if run.start <= last.end || self.file.syntax == Syntax::Kaleidoscope => {
                    last.end = last.end.max(run.end);
                }
                _ => self.parsed.push(run),
            }
        }
    }

    /// Takes note that the tokens from `index` on are about to change.
    pub fn forget_from(&mut self, index: usize) {
        self.parsed.retain(|run| run.end <= index);
    }

    pub fn best_repair(&mut self, context: &Context) -> Option<Repair> {
        let small = self.furthest(context, candidates::small(context), None);
        let is_enough = |best: &Candidate| {
            best.repairs_statement || best.reach >= context.lexemes.len().min(context.at + LEAST_PROGRESS)
        };
        let best = if small.as_ref().is_some_and(is_enough) {
            small
        } else {
            self.furthest(context, candidates::large(context), small)
        };
        let Candidate { mut repair, reach, repairs_statement } = best?;
        if let Kind::Known(error) = repair.kind {
            // A fix that leaves its statement broken is not certain.
            let is_enough = repairs_statement || reach == context.at + HORIZON;
            repair.kind = Kind::Known(error.certain_only_if(is_enough).into());
        }
        Some(repair)
    }

    fn furthest(
        &mut self,
        context: &Context,
        mut repairs: Vec<Repair>,
        mut best: Option<Candidate>,
    ) -> Option<Candidate> {
        let horizon = (context.at + HORIZON).min(context.lexemes.len() + 1);
        repairs.sort_by_key(|repair| repair.cost);
        for repair in repairs {
            // The next statement may have a mistake of its own, and a wild repair that hides it must not win.
            let is_beaten = |best: &Candidate| {
                best.reach == horizon || (best.repairs_statement && repair.cost > best.repair.cost + LEEWAY)
            };
            if best.as_ref().is_some_and(is_beaten) {
                break;
            }
            if self.tokens_left == 0 {
                return None;
            }
            let reach = self.reach(context, &repair).min(horizon);
            if reach > best.as_ref().map_or(context.at, |best| best.reach) {
                best = Some(Candidate { reach, repairs_statement: repairs_statement(context, &repair, reach), repair });
            }
        }
        best
    }

    /// Whether what a repair has made up could be any value, and need not be a name.
    pub fn takes_value(&mut self, context: &Context, repair: &Repair) -> bool {
        let as_number = |piece: &Piece| match piece {
            Piece::Leading(_) => Piece::Leading("0"),
            _ => Piece::Trailing("0"),
        };
        let pieces = repair.pieces.iter().map(as_number).collect();
        let number = Repair { range: repair.range.clone(), pieces, cost: 0, kind: Kind::Skip };
        repair.is_placeholder() && self.reach(context, &number) >= self.reach(context, repair)
    }

    /// The token at which the parser is stuck after a repair, or one past the end if it is not.
    fn reach(&mut self, context: &Context, repair: &Repair) -> usize {
        let (lexemes, Range { start, end }) = (context.lexemes, repair.range.clone());
        let limit = lexemes.len().min(context.at.max(end) + HORIZON + 1);
        let replacement = repair.replacement(self.file, lexemes);
        let rest = (end + 1..limit).map(|index| (index, lexemes[index]));
        // Braces that are never closed are another mistake, to be repaired in their turn.
        let unclosed = candidates::open_braces_after(context, repair);
        let closer = (limit, Lexeme::new(self.file.syntax, "}", context.gap_before(limit)));
        let closers = std::iter::repeat_n(closer, if limit == lexemes.len() { unclosed.max(0) as usize } else { 0 });
        let tail = replacement.into_iter().map(|lexeme| (end, lexeme)).chain(rest).chain(closers);
        let outcome = self.parse(lexemes, start, tail, limit);
        match outcome.stuck {
            None => limit + 1,
            Some(_) if outcome.reach == end && end > context.at + 1 => context.at,
            Some(_) => outcome.reach,
        }
    }

    /// Parses the first `length` tokens and then `tail`, whose tokens come with their indices.
    fn parse<'b>(
        &mut self,
        lexemes: &[Lexeme<'b>],
        length: usize,
        tail: impl Iterator<Item = (usize, Lexeme<'b>)> + Clone,
        end: usize,
    ) -> Outcome {
        let (reach, read) = (&Cell::new(0), &Cell::new(COST_OF_FAILING));
        let mut tokens = self.abridged(lexemes, length).chain(tail);
        // The filter's look-ahead moves `reach` too far. The parser accepts either reading, so it asks for another
        // token, and that puts `reach` back.
        let watched = std::iter::from_fn(move || {
            let next = tokens.next();
            reach.set(next.map_or(end.max(length), |(index, _)| index));
            read.set(read.get() + 1);
            next.map(|(_, lexeme)| lexeme)
        });
        let (mut ast, mut operators) = (Ast::default(), self.operators.clone());
        let mut builder = Builder { ast: &mut ast, file: self.file, diagnostics: &mut Diagnostics::default() };
        let stuck = lexeme::parse(&mut builder, self.start, &mut operators, watched).err();
        self.tokens_left = self.tokens_left.saturating_sub(read.get());
        Outcome { reach: reach.get(), stuck, ast, operators }
    }

    /// The first `length` tokens, with a `;` for each parsed run.
    fn abridged<'b>(&self, lexemes: &[Lexeme<'b>], length: usize) -> impl Iterator<Item = (usize, Lexeme<'b>)> + Clone {
        let (mut next, mut runs) = (0, self.parsed.iter().take_while(move |run| run.end <= length).peekable());
        std::iter::from_fn(move || {
            let (index, lexeme) = (next, *lexemes[..length].get(next)?);
            let run = runs.next_if(|run| run.start == index);
            next = run.map_or(index + 1, |run| run.end);
            Some((index, if run.is_some() { Lexeme::new(self.file.syntax, ";", lexeme.span) } else { lexeme }))
        })
    }
}

/// Whether a file's text has no syntax errors in another language.
pub fn parses_as(file: &SourceFile, syntax: Syntax) -> bool {
    let mut sources = Sources::default();
    let id = sources.add(file.path.clone(), file.text.clone(), syntax);
    let mut builder =
        Builder { ast: &mut Ast::default(), file: &sources[id], diagnostics: &mut Diagnostics::default() };
    builder.parse_text(Start::Program, &mut Operators::default()).is_ok()
}
