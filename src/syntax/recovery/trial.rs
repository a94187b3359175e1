//! Parsing on trial: how far does the parser get, with this repair or that?
//!
//! A trial need not read the whole file. Each run of statements that are known to be whole is replaced
//! by one `;`, and the trial ends soon after the error.

use std::cell::Cell;
use std::ops::Range;

use super::repair::{Kind, Piece};
use super::{Cost, Lexeme, Repair, Scene, candidates, lexeme};
use crate::diagnostic::Diagnostics;
use crate::source::{SourceFile, Sources, Syntax};
use crate::syntax::ast::Ast;
use crate::syntax::{Builder, Operators, Start, Stuck};

/// A repair that lets the parser get this many tokens past the error is as good as any.
const HORIZON: usize = 40;

/// A repair that does not get it this far is a poor one.
const LEAST_PROGRESS: usize = 3;

/// How much more a repair may cost than one that mends its statement, and still be tried.
const LEEWAY: Cost = 10;

/// How many tokens all trials together may read, beyond a few times the file. It keeps the time linear.
const ALLOWANCE: usize = 4_000_000;

/// What being stuck costs the parser, in tokens' worth of time.
const COST_OF_FAILING: usize = 60;

pub struct Trials<'a> {
    file: &'a SourceFile,
    start: Start,
    /// Kaleidoscope's operators, as they are after the settled statements.
    operators: Operators,
    /// Runs of whole statements before the error, in order.
    settled: Vec<Range<usize>>,
    tokens_left: usize,
}

struct Tried {
    repair: Repair,
    reach: usize,
    mends_statement: bool,
}

/// Whether the parser, stuck next at `reach`, has got clear of the mistake that a repair is for.
fn mends_statement(scene: &Scene, repair: &Repair, reach: usize) -> bool {
    let is_at_line_end = repair.range.end == scene.at && matches!(repair.pieces[..], [Piece::Trailing(_), ..]);
    let end = scene.statement_end(scene.at.saturating_sub(usize::from(is_at_line_end)));
    // In `a = 1 b = 2 c = 3` the next mistake is as clear as this one.
    let is_next_certain = || (scene.dialect().idioms)(&Scene { at: reach, ..*scene }).iter().any(Repair::is_certain);
    reach > scene.at + 1 && (reach > end || (repair.is_certain() && is_next_certain()))
}

struct Outcome {
    /// The last token that the parser asked for.
    reach: usize,
    stuck: Option<Stuck>,
    ast: Ast,
    operators: Operators,
}

impl<'a> Trials<'a> {
    pub fn new(file: &'a SourceFile, start: Start, operators: &Operators, length: usize) -> Self {
        Self { file, start, operators: operators.clone(), settled: Vec::new(), tokens_left: ALLOWANCE + 8 * length }
    }

    /// Where the parser is stuck, if it still is.
    pub fn next_error<'b>(&mut self, lexemes: &'b [Lexeme<'b>]) -> Option<Scene<'b>>
    where
        'a: 'b,
    {
        let Outcome { reach, stuck, ast, operators } = self.parse(lexemes, lexemes.len(), [].into_iter(), 0);
        // Finding the error and splicing in its repair each pass over the whole file, though quickly.
        self.tokens_left = self.tokens_left.saturating_sub(lexemes.len() / 32);
        self.operators = operators;
        let scene = Scene::new(self.file, lexemes, reach, stuck?);
        // The statement before the error's line stays open, since a repair may give it an `else`.
        let first_in_doubt = scene.line_start(reach.saturating_sub(candidates::FURTHEST_BACK));
        self.settle(lexemes, &ast, first_in_doubt.saturating_sub(1));
        Some(scene)
    }

    fn settle(&mut self, lexemes: &[Lexeme], ast: &Ast, limit: usize) {
        let index_at = |offset: u32| lexemes.partition_point(|lexeme| lexeme.span.start < offset);
        let is_written = |index: usize| lexemes.get(index).is_some_and(|lexeme| lexeme.span.start < lexeme.span.end);
        // A made-up token has no width, so it is unclear which statement it is part of.
        let is_clear =
            |run: &Range<usize>| !run.is_empty() && run.end <= limit && is_written(run.start) && is_written(run.end);
        let found = ast.stmts.values().map(|stmt| index_at(stmt.span.start)..index_at(stmt.span.end)).filter(is_clear);
        let mut runs: Vec<_> = found.chain(self.settled.drain(..)).collect();
        runs.sort_by_key(|run| run.start);
        for run in runs {
            match self.settled.last_mut() {
                Some(last) if run.start <= last.end || self.file.syntax == Syntax::Kaleidoscope => {
                    last.end = last.end.max(run.end);
                }
                _ => self.settled.push(run),
            }
        }
    }

    /// Takes note that the tokens from `index` on are about to change.
    pub fn forget_from(&mut self, index: usize) {
        self.settled.retain(|run| run.end <= index);
    }

    pub fn best_repair(&mut self, scene: &Scene) -> Option<Repair> {
        let small = self.furthest(scene, candidates::small(scene), None);
        let is_enough =
            |best: &Tried| best.mends_statement || best.reach >= scene.lexemes.len().min(scene.at + LEAST_PROGRESS);
        let best = if small.as_ref().is_some_and(is_enough) {
            small
        } else {
            self.furthest(scene, candidates::drastic(scene), small)
        };
        best.map(|best| best.repair)
    }

    fn furthest(&mut self, scene: &Scene, mut repairs: Vec<Repair>, mut best: Option<Tried>) -> Option<Tried> {
        let horizon = (scene.at + HORIZON).min(scene.lexemes.len() + 1);
        repairs.sort_by_key(|repair| repair.cost);
        for repair in repairs {
            // The next statement may have a mistake of its own, and a wild repair that hides it is no better.
            let is_beaten = |best: &Tried| {
                best.reach == horizon || (best.mends_statement && repair.cost > best.repair.cost + LEEWAY)
            };
            if best.as_ref().is_some_and(is_beaten) {
                break;
            }
            if self.tokens_left == 0 {
                return None;
            }
            let reach = self.reach(scene, &repair).min(horizon);
            if reach > best.as_ref().map_or(scene.at, |best| best.reach) {
                best = Some(Tried { reach, mends_statement: mends_statement(scene, &repair, reach), repair });
            }
        }
        best
    }

    /// Whether what a repair has made up could be any value, and need not be a name.
    pub fn takes_value(&mut self, scene: &Scene, repair: &Repair) -> bool {
        let as_number = |piece: &Piece| match piece {
            Piece::Leading(_) => Piece::Leading("0"),
            _ => Piece::Trailing("0"),
        };
        let pieces = repair.pieces.iter().map(as_number).collect();
        let number = Repair { range: repair.range.clone(), pieces, cost: 0, kind: Kind::Skip };
        repair.is_placeholder() && self.reach(scene, &number) >= self.reach(scene, repair)
    }

    /// The token at which the parser is stuck after a repair, or one past the end if it is not.
    fn reach(&mut self, scene: &Scene, repair: &Repair) -> usize {
        let (lexemes, Range { start, end }) = (scene.lexemes, repair.range.clone());
        let limit = lexemes.len().min(scene.at.max(end) + HORIZON + 1);
        let replacement = repair.replacement(self.file, lexemes);
        let rest = (end + 1..limit).map(|index| (index, lexemes[index]));
        // Braces that are never closed are another mistake, to be mended in their turn.
        let unclosed = candidates::open_braces_after(scene, repair);
        let closer = (limit, Lexeme::new(self.file.syntax, "}", scene.gap_before(limit)));
        let closers = std::iter::repeat_n(closer, if limit == lexemes.len() { unclosed.max(0) as usize } else { 0 });
        let tail = replacement.into_iter().map(|lexeme| (end, lexeme)).chain(rest).chain(closers);
        let outcome = self.parse(lexemes, start, tail, limit);
        match outcome.stuck {
            None => limit + 1,
            Some(_) if outcome.reach == end && end > scene.at + 1 => scene.at,
            Some(_) => outcome.reach,
        }
    }

    /// Parses the first `length` tokens and then `tail`, whose tokens come with their indices.
    fn parse<'b>(
        &mut self,
        lexemes: &[Lexeme<'b>],
        length: usize,
        tail: impl Iterator<Item = (usize, Lexeme<'b>)>,
        end: usize,
    ) -> Outcome {
        let (reach, read) = (Cell::new(0), Cell::new(COST_OF_FAILING));
        let mut tokens = self.abridged(lexemes, length).chain(tail);
        let watched = std::iter::from_fn(|| {
            let next = tokens.next();
            reach.set(next.map_or(end.max(length), |(index, _)| index));
            read.set(read.get() + 1);
            next.map(|(_, lexeme)| lexeme)
        });
        let (mut ast, mut operators) = (Ast::default(), self.operators.clone());
        let mut builder = Builder { ast: &mut ast, file: self.file, diagnostics: &mut Diagnostics::default() };
        let stuck = lexeme::parse(&mut builder, self.start, &mut operators, watched).err();
        drop(tokens);
        self.tokens_left = self.tokens_left.saturating_sub(read.get());
        Outcome { reach: reach.get(), stuck, ast, operators }
    }

    /// The first `length` tokens, with a `;` for each settled run.
    fn abridged<'b>(&self, lexemes: &[Lexeme<'b>], length: usize) -> impl Iterator<Item = (usize, Lexeme<'b>)> {
        let (mut next, mut runs) = (0, self.settled.iter().take_while(move |run| run.end <= length).peekable());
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
