//! Values that own memory: strings, lists, maps, and whatever holds one.
//!
//! Each lives in a variable or a temporary, whose scope drops it. All zero bytes are an empty value, so a move is a
//! copy of the bytes that leaves zeros behind. An operand only ever borrows.

use super::aliasing::{Change, Root};
use super::builder::{Builder, Operand};
use super::memory::Lifetime;
use super::moves::Event;
use super::paths::{Loans, MissingKey, Path};
use super::scopes::Action;
use crate::mir::{Access, Glue, Op, Symbol, Value};
use crate::source::Span;
use crate::typed::*;

impl Builder<'_> {
    pub fn owns(&self, expr: ExprId) -> bool {
        self.types.owns_memory(self.body[expr].ty)
    }

    /// Has the innermost scope drop the value that is about to be made at an address.
    pub fn drop_later(&mut self, address: Value, ty: Type) {
        if self.types.owns_memory(ty) {
            // An error may come before the value is whole.
            if self.context.options.product.recovers() {
                self.store_zero(address, ty);
            }
            self.defer(Action::Drop(ty), address);
        }
    }

    /// Memory for a value that lasts to the end of the innermost scope.
    pub fn new_temporary(&mut self, ty: Type, span: Span) -> Value {
        let (address, _) = self.reserve(ty, Lifetime::Temporary, span);
        self.drop_later(address, ty);
        address
    }

    /// Moves a temporary's value to memory that holds none.
    pub fn move_temporary(&mut self, to: Value, temporary: Value, ty: Type) {
        self.store(to, &Operand::Memory(temporary), ty, Access::Untyped);
        if self.types.owns_memory(ty) {
            self.cancel_drop(temporary);
        }
    }

    /// Moves a value to memory that holds none, and leaves an empty one.
    pub fn move_value(&mut self, to: Value, from: Value, ty: Type) {
        self.store(to, &Operand::Memory(from), ty, Access::Untyped);
        self.store_zero(from, ty);
    }

    /// Makes an independent copy in memory that holds no value.
    pub fn copy_value(&mut self, to: Value, operand: &Operand, ty: Type) {
        if self.types.holds_container(ty) {
            self.call_glue(Glue::Copy, ty, &[to, operand.address()]);
            return;
        }
        self.store(to, operand, ty, Access::Untyped);
        let is_literal = match *operand {
            Operand::String { start, .. } => matches!(self.mir[start].op, Op::Symbol(Symbol::String(_))),
            _ => false,
        };
        if self.types.owns_memory(ty) && !is_literal {
            self.call_glue(Glue::Retain, ty, &[to]);
        }
    }

    pub fn move_or_copy(&mut self, to: Value, from: Value, ty: Type, may_move: Value) {
        let copy = |builder: &mut Self| builder.copy_value(to, &Operand::Memory(from), ty);
        match self.mir.as_integer(may_move) {
            Some(0) => copy(self),
            Some(_) => self.move_value(to, from, ty),
            None => self.either(may_move, ["move", "copy"], |builder| builder.move_value(to, from, ty), copy),
        }
    }

    /// Moves or copies the value at a place to memory that holds none.
    pub fn build_transfer(&mut self, place: ExprId, to: Value) {
        let ty = self.body[place].ty;
        if let Some(Operand::Offered { address, may_move }) = self.lend_part_of_choice(place) {
            return self.move_or_copy(to, address, ty, may_move);
        }
        match self.build_place(place, MissingKey::Fail, Loans::None) {
            Operand::Memory(from) => {
                let may_move = self.may_move(place, 0);
                self.move_or_copy(to, from, ty, may_move);
            }
            operand => self.copy_value(to, &operand, ty),
        }
    }

    /// Reads a place that owns memory, for as long as the current extent. If it could change meanwhile, that is a copy.
    pub fn hold(&mut self, place: Operand, expr: ExprId) -> Operand {
        let Expr { ty, span, .. } = self.body[expr];
        let Operand::Memory(mut address) = place else { return place };
        if self.may_change(expr, Change::Any, &self.extent) {
            address = self.new_temporary(ty, span);
            self.copy_value(address, &place, ty);
        } else {
            self.borrow(expr);
        }
        self.load(address, ty, Access::Untyped)
    }

    /// Stops the program if a list or a map directly in a value is in use.
    pub fn require_unused(&mut self, address: Value, ty: Type) {
        if self.types.is_container(ty) {
            let failure = if matches!(ty, Type::List(_)) { Runtime::FailListInUse } else { Runtime::FailMapInUse };
            self.require_no_loans(address, failure);
        } else if self.types.holds_container(ty) {
            self.call_glue(Glue::RequireUnused, ty, &[address]);
        }
    }

    /// `target = value`. The old value takes the new one's place in its temporary, and is dropped with that.
    pub fn replace(&mut self, path: &Path, value: ExprId) -> Operand {
        let (target, ty) = (path.expr, self.body[path.expr].ty);
        let new = self.build_temporary(value);
        let place = if self.body.whole(target).is_none() {
            self.note(target, Event::Overwrite);
            path.base.clone()
        } else {
            self.follow(path, MissingKey::Make, Loans::None)
        };
        let address = place.address();
        self.require_unused(address, ty);
        self.exchange(address, new, ty);
        if let Root::Global(global) = self.root_of(target) {
            self.freeze_if_constant(global);
        }
        place
    }

    /// Swaps the bytes of two values.
    pub fn exchange(&mut self, first: Value, second: Value, ty: Type) {
        self.scoped(|builder| {
            let (kept, _) = builder.reserve(ty, Lifetime::Temporary, builder.mir.site.span);
            for (to, from) in [(kept, first), (first, second), (second, kept)] {
                builder.store(to, &Operand::Memory(from), ty, Access::Untyped);
            }
        });
    }

    /// Threads may share a `const` global, so using one must write nothing. See `Glue::Freeze`.
    pub fn freeze_if_constant(&mut self, global: GlobalId) {
        let Global { ty, is_const, .. } = self.program[global];
        if is_const && !self.context.is_single_threaded() {
            let address = self.mir.symbol(Symbol::Global(global));
            self.call_glue(Glue::Freeze, ty, &[address]);
        }
    }
}
