//! The parts of a file that an editor can fold away.

use std::ops::Range;

use super::View;
use crate::source::{Span, Syntax};
use crate::syntax::ast::StmtKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Code,
    Comment,
    Imports,
}

impl View {
    /// In order. Each has several lines, and its first stays in sight.
    pub fn folds(&self) -> Vec<(Range<usize>, FoldKind)> {
        let statements = self.analysis.files[0].statements.iter().map(|&statement| &self.analysis.ast()[statement]);
        let imports = statements.clone().filter(|stmt| matches!(stmt.kind, StmtKind::Import(_))).map(|stmt| stmt.span);
        let comments = self.lexemes.comments.iter().map(|comment| comment.span).filter(|&span| self.starts_line(span));
        let code = match self.file().syntax {
            Syntax::Toy => self.bracketed(),
            Syntax::Kaleidoscope => statements.map(|stmt| stmt.span).collect(),
        };
        let kinds =
            [(code, FoldKind::Code), (self.runs(comments), FoldKind::Comment), (self.runs(imports), FoldKind::Imports)];
        let all = kinds.into_iter().flat_map(|(spans, kind)| spans.into_iter().map(move |span| (span, kind)));
        let long = all.filter(|(span, _)| self.line(span.start) < self.line(span.end));
        let mut folds: Vec<_> = long.map(|(span, kind)| (self.range(span), kind)).collect();
        folds.sort_by_key(|(range, _)| range.start);
        folds
    }

    /// From each opening bracket to the line before its partner's, so that a `} else {` stays in sight.
    fn bracketed(&self) -> Vec<Span> {
        let (file, code) = (self.file(), &self.lexemes.code);
        let spans = code.iter().filter_map(|open| {
            let close = code[open.partner?].span.start;
            let line = file.lines().line(self.line(close))?;
            let end = file.span_of(0..usize::from(line.start()).checked_sub(1)?).end;
            (open.span.start < end && open.span.start < close).then(|| Span::new(open.span.start, end))
        });
        spans.collect()
    }

    /// Joins the spans that are on neighbouring lines.
    fn runs(&self, spans: impl Iterator<Item = Span>) -> Vec<Span> {
        let spans: Vec<_> = spans.collect();
        let runs = spans.chunk_by(|above, below| self.line(below.start) <= self.line(above.end) + 1);
        runs.map(|run| run[0].to(run[run.len() - 1])).collect()
    }

    fn line(&self, offset: u32) -> u32 {
        self.file().lines().line_col((offset - self.file().span().start).into()).line
    }

    fn starts_line(&self, span: Span) -> bool {
        let previous = self.lexemes.code[..self.lexemes.count_before(span.start)].last();
        previous.is_none_or(|previous| self.line(previous.span.end) < self.line(span.start))
    }
}
