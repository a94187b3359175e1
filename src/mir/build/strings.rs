//! Strings that are made at run time.
//!
//! A string is an address and a length. Its bytes end in a 0, and follow two words: how many strings share them,
//! and how many there is room for. A literal's count is 0 and a frozen string's is negative; neither is ever changed.

use super::aliasing::{Change, Extent};
use super::builder::{Builder, Operand, View};
use super::paths::{Loans, MissingKey, Path};
use crate::mir::{Access, External, Glue, Op, Overflow, Scalar, Symbol, Value};
use crate::operator::Arithmetic;
use crate::stack::with_room;
use crate::typed::*;

/// The bytes before a string's own.
pub const STRING_HEADER: i64 = 16;

/// One operand of `+`.
#[derive(Clone, Copy)]
pub enum Piece {
    Bytes { start: Value, length: Value },
    Char(Value),
}

impl Builder<'_> {
    pub fn literal(&mut self, text: &[u8]) -> Operand {
        Operand::String {
            start: self.mir.symbol(Symbol::String(text.into())),
            length: self.mir.long(text.len() as i64),
        }
    }

    /// Bytes that are only read, and so need not be a whole string.
    pub fn bytes(&mut self, text: &[u8]) -> [Value; 2] {
        [self.mir.symbol(Symbol::Text(text.into())), self.mir.long(text.len() as i64)]
    }

    /// The bytes of a string, or those of a `char` array or a `list<char>` up to its first 0.
    pub fn text(&mut self, operand: &Operand, ty: Type) -> [Value; 2] {
        let view = self.view(operand, ty);
        if ty == Type::String {
            return [view.start, view.lengths[0]];
        }
        let start = self.or_empty(view.start);
        let length = self.call_runtime_with(Runtime::TextLength, &[start, view.lengths[0]]);
        [start, self.mir.convert(length, Number::Long)]
    }

    /// A temporary string with the text of a `char` array, which is lent no longer than that takes.
    fn build_text_copy(&mut self, array: ExprId) -> Operand {
        let copy = self.new_temporary(Type::String, self.body[array].span);
        self.scoped(|builder| builder.build_joined(array, copy));
        Operand::Memory(copy)
    }

    /// The operands of a chain of `+`, from left to right.
    fn joined(&self, expr: ExprId) -> Vec<ExprId> {
        let (mut operands, mut waiting) = (Vec::new(), vec![expr]);
        while let Some(expr) = waiting.pop() {
            match self.body[expr].kind {
                ExprKind::Concat(left, right) => waiting.extend([right, left]),
                _ => operands.push(expr),
            }
        }
        operands
    }

    /// Makes a string of a chain of `+`, in memory that holds none.
    pub fn build_joined(&mut self, expr: ExprId, address: Value) {
        let pieces = self.build_pieces(&self.joined(expr), None);
        self.new_string(address, &pieces);
    }

    /// The `target` is found after the operands, and before their bytes are read.
    fn build_pieces(&mut self, operands: &[ExprId], target: Option<&Path>) -> Vec<Piece> {
        let (mut pieces, makes_key) = (Vec::new(), target.is_some_and(Path::has_key));
        for (index, &expr) in operands.iter().enumerate() {
            let later = &operands[index + 1..];
            let ty = self.body[expr].ty;
            // A later operand may write to an array, or move it.
            let is_at_risk = ty.is_array() && (makes_key || later.iter().any(|&it| self.has_effect(it)));
            let (operand, ty) = if is_at_risk {
                (self.build_text_copy(expr), Type::String)
            } else {
                (self.build_for_reading(expr), ty)
            };
            pieces.push(match operand {
                Operand::Number(character) => Piece::Char(self.mir.convert(character, Number::Char)),
                _ => {
                    let [start, length] = self.text(&operand, ty);
                    Piece::Bytes { start, length }
                }
            });
        }
        pieces
    }

    /// An operand that is only compared or joined. A slice of a string that stays as it is then needs no string of
    /// its own, and has neither a header nor a final 0.
    pub fn build_for_reading(&mut self, expr: ExprId) -> Operand {
        match self.body[expr] {
            Expr { kind: ExprKind::Slice { array, from, to }, ty: Type::String, span }
                if self.is_place(array) && !self.may_change(array, Change::Any, &self.extent) =>
            {
                let view = self.located(span, |builder| builder.build_bytes_between(array, [from, to]));
                Operand::String { start: view.start, length: view.lengths[0] }
            }
            _ => self.lend_choice(expr).map_or_else(|| self.build_value(expr), |it| Operand::Memory(it.address())),
        }
    }

    /// Makes a string in memory that holds none.
    pub fn new_string(&mut self, address: Value, pieces: &[Piece]) {
        let length = self.total_length(pieces);
        let start = self.allocate_string(address, length);
        self.write_pieces(start, pieces);
    }

    /// The same, but it gives the address for the bytes.
    pub fn allocate_string(&mut self, address: Value, length: Value) -> Value {
        let start = self.call_runtime_with(Runtime::AllocateString, &[length]);
        let start = self.mir.compute(Op::Convert(start), Scalar::Address);
        self.store(address, &Operand::String { start, length }, Type::String, Access::Untyped);
        start
    }

    /// None of the pieces may lie in the string's own bytes, unless another string shares those.
    pub fn append(&mut self, string: Value, pieces: &[Piece]) {
        let added = self.total_length(pieces);
        let end = self.call_runtime_with(Runtime::Lengthen, &[string, added]);
        let end = self.mir.compute(Op::Convert(end), Scalar::Address);
        self.write_pieces(end, pieces);
    }

    fn length_of(&mut self, piece: Piece) -> Value {
        if let Piece::Bytes { length, .. } = piece { length } else { self.mir.long(1) }
    }

    fn total_length(&mut self, pieces: &[Piece]) -> Value {
        let mut total = self.mir.long(0);
        for &piece in pieces {
            let length = self.length_of(piece);
            total = self.mir.arithmetic(Arithmetic::Add, Overflow::Impossible, total, length);
        }
        total
    }

    fn write_pieces(&mut self, mut next: Value, pieces: &[Piece]) {
        for &piece in pieces {
            let size = self.length_of(piece);
            match piece {
                Piece::Bytes { start, .. } => {
                    _ = self.mir.push(Op::Copy { to: next, from: start, size, align: 1 }, None)
                }
                Piece::Char(character) => self.mir.store(next, character, Access::Untyped),
            }
            next = self.advance(&View::new(next, [size]), size, None, Type::CHAR);
        }
    }

    /// `target += value`, which takes time only in what is added.
    pub fn build_append(&mut self, target: ExprId, value: ExprId) -> Operand {
        let (path, mut old) = (self.plan_path(target), None);
        if self.has_effect(value) {
            // The old value is read before the right side runs.
            let place = self.follow(&path, MissingKey::Zero, Loans::None);
            if self.may_change(target, Change::Any, &Extent::Expr(value)) {
                let copy = self.new_temporary(Type::String, self.body[target].span);
                self.copy_value(copy, &place, Type::String);
                old = Some(copy);
            }
        }
        self.append_at(&path, old, &self.joined(value))
    }

    /// Whether a value may be its target with more after it, as in `a[i] = a[j] + x` or `s = c ? s + x : s`.
    pub fn may_extend(&self, target: ExprId, value: ExprId) -> bool {
        match self.body[value].kind {
            ExprKind::Conditional { then, otherwise, .. } => {
                with_room(|| self.may_extend(target, then) || self.may_extend(target, otherwise))
            }
            ExprKind::Concat(..) => {
                let first = self.joined(value)[0];
                self.body[first].ty == Type::String
                    && self.is_place(first)
                    && self.root_of(first) == self.root_of(target)
            }
            _ => false,
        }
    }

    /// Assigns such a value, as quickly as `+=` if the two strings turn out to be one. Gives the target's address.
    pub fn extend(&mut self, target: &Path, value: ExprId) -> Value {
        match self.body[value].kind {
            ExprKind::Conditional { test, then, otherwise } => {
                let extend = |builder: &mut Self, arm| [builder.extend(target, arm)];
                let [address] = self.choose(test, [then, otherwise], extend);
                address
            }
            _ if self.may_extend(target.expr, value) => {
                let operands = self.joined(value);
                let old = self.build_temporary(operands[0]);
                self.append_at(target, Some(old), &operands[1..]).address()
            }
            _ => self.replace(target, value).address(),
        }
    }

    /// Appends to a place, which first takes the string in the temporary `old`.
    fn append_at(&mut self, path: &Path, old: Option<Value>, added: &[ExprId]) -> Operand {
        let pieces = self.build_pieces(added, Some(path));
        let place = self.follow(path, MissingKey::Make, Loans::None);
        if let Some(old) = old {
            // If nothing has changed it, this leaves the bytes unshared again.
            let none = self.mir.zero(Scalar::Address);
            self.call_glue(Glue::Drop, Type::String, &[place.address(), none]);
            self.move_temporary(place.address(), old, Type::String);
        }
        self.append(place.address(), &pieces);
        place
    }

    /// `s[from:to]`, as a new string.
    pub fn build_substring(&mut self, string: ExprId, ends: [Option<ExprId>; 2], address: Value) {
        let view = self.build_bytes_between(string, ends);
        self.new_string(address, &[Piece::Bytes { start: view.start, length: view.lengths[0] }]);
    }

    fn build_bytes_between(&mut self, string: ExprId, ends: [Option<ExprId>; 2]) -> View {
        let view = self.build_view(string);
        let ends = ends.map(|end| end.map(|end| self.build_number(end)));
        self.slice(view, ends, Type::CHAR, self.mir.site.span)
    }

    /// Copies text from C into memory that holds no string.
    pub fn string_from_c(&mut self, address: Value, text: Value) {
        let start = self.or_empty(text);
        let length = self.call_external(External::Strlen, vec![start]);
        self.new_string(address, &[Piece::Bytes { start, length }]);
    }
}
