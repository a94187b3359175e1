//! Writes a layout out as text.

use super::layout::{Gap, Layout, Margin};
use crate::syntax::vocabulary::Class;

/// Lines are not lined up under anything further right than this.
const FURTHEST_ALIGNMENT: usize = 80;

/// Indentation stops growing here, so that the result is never quadratically long.
const DEEPEST_INDENT: usize = 200;

/// Where a piece was written.
#[derive(Clone, Copy, Default)]
struct Place {
    /// That of its line.
    indent: usize,
    column: usize,
}

struct Printer<'a> {
    layout: &'a Layout<'a>,
    margins: Vec<Margin>,
    places: Vec<Place>,
    here: Place,
    /// The first piece, from the current one on, that is not a comment.
    next_code: usize,
    text: String,
}

pub fn print(layout: &Layout) -> String {
    let (margins, here) = (layout.margins(), Place::default());
    let mut printer = Printer { layout, margins, places: Vec::new(), here, next_code: 0, text: String::new() };
    for piece in 0..layout.pieces.len() {
        printer.piece(piece);
    }
    printer.line_ends(layout.pieces.len());
    if !printer.text.is_empty() && !printer.text.ends_with('\n') {
        printer.text.push('\n');
    }
    printer.text
}

impl<'a> Printer<'a> {
    fn piece(&mut self, piece: usize) {
        self.next_code = self.layout.code_from(self.next_code.max(piece));
        if self.layout.pieces[piece].starts_line {
            self.start_line(piece);
        } else {
            self.write(self.gap(piece));
        }
        self.places.push(self.here);
        match self.layout.pieces[piece].class {
            Class::Comment => self.write(&self.comment(piece)),
            _ => self.write(self.layout.text(piece)),
        }
    }

    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.here.column = match text.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.here.column + text.chars().count(),
        };
    }

    /// Copies the line ends that stood before a piece.
    fn line_ends(&mut self, piece: usize) {
        self.text.extend(self.layout.space_before(piece).matches(['\r', '\n']));
    }

    fn start_line(&mut self, piece: usize) {
        self.line_ends(piece);
        let not_past = self.layout.pieces.get(self.next_code).and_then(|code| code.not_past);
        let indent = self.indent(piece).min(not_past.map_or(DEEPEST_INDENT, |earlier| self.places[earlier].indent));
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.here = Place { indent, column: indent };
    }

    /// A comment lines up with the code below it. Before a closing bracket it belongs to the code above,
    /// and so it does before a `case` or `else` if the author set it further in.
    fn indent(&self, piece: usize) -> usize {
        let own = self.resolve(self.margins[piece]);
        let Some(code) = self.layout.pieces.get(self.next_code) else { return own };
        if matches!(code.class, Class::Close(_)) && code.starts_line {
            return own;
        }
        let is_further_in = code.starts_line && self.old_indent(piece).len() > self.old_indent(self.next_code).len();
        let below = self.resolve(self.margins[self.next_code]);
        if is_further_in { own.max(below) } else { below }
    }

    fn resolve(&self, margin: Margin) -> usize {
        match margin {
            Margin::Zero => 0,
            Margin::Line(anchor, more) => self.places[anchor].indent + more,
            Margin::Column(anchor, more) => match self.places[anchor] {
                Place { column, .. } if column < FURTHEST_ALIGNMENT => column + more,
                Place { indent, .. } => indent + self.layout.step,
            },
        }
    }

    fn old_indent(&self, piece: usize) -> &str {
        self.layout.space_before(piece).rsplit('\n').next().unwrap_or_default()
    }

    /// The later lines of a comment move with its first, unless one of them stands further left.
    fn comment(&self, piece: usize) -> String {
        let (text, old) = (self.layout.text(piece).trim_end(), self.old_indent(piece));
        let is_blank = |line: &str| line.trim().is_empty();
        let can_move = text.lines().skip(1).all(|line| line.starts_with(old) || is_blank(line));
        if !self.layout.pieces[piece].starts_line || !can_move {
            return text.into();
        }
        let moved = |(index, line): (usize, &str)| match index == 0 || is_blank(line) {
            true => line.into(),
            false => " ".repeat(self.here.indent) + &line[old.len()..],
        };
        text.split_inclusive('\n').enumerate().map(moved).collect()
    }

    fn gap(&self, piece: usize) -> &'a str {
        match (self.layout.pieces[piece].gap, self.layout.space_before(piece)) {
            (Gap::None, _) | (Gap::AsWritten, "") => "",
            (Gap::Space | Gap::AsWritten, _) => " ",
            (Gap::Verbatim, written) => written,
        }
    }
}
