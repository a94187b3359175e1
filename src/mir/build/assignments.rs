//! Assignments, updates and swaps.

use super::aliasing::Extent;
use super::builder::{Builder, Operand};
use super::moves::Event;
use super::paths::{Loans, MissingKey};
use crate::mir::{Access, Value};
use crate::typed::*;

impl Builder<'_> {
    /// `target = value`, or `target += value` for a string.
    pub fn build_assignment(&mut self, id: ExprId) -> Operand {
        match self.body[id].kind {
            ExprKind::Assign(target, value) if !self.owns(target) => self.build_plain_assignment(target, value),
            ExprKind::Assign(target, value) => self.change_owner(id, target, |it| {
                let path = it.plan_path(target);
                if it.may_extend(target, value) {
                    Operand::Memory(it.extend(&path, value))
                } else {
                    it.replace(&path, value)
                }
            }),
            ExprKind::Append(target, value) => self.change_owner(id, target, |it| it.build_append(target, value)),
            _ => unreachable!("it is an assignment"),
        }
    }

    /// If the assignment's value is used, it is a copy, since the place may change again before that use.
    fn change_owner(&mut self, id: ExprId, target: ExprId, change: impl FnOnce(&mut Self) -> Operand) -> Operand {
        let Expr { ty, span, .. } = self.body[target];
        let copy = (self.discarded != Some(id)).then(|| self.new_temporary(ty, span));
        self.scoped(|builder| {
            let place = builder.within(Extent::Expr(id), change);
            if let Some(copy) = copy {
                builder.copy_value(copy, &Operand::Memory(place.address()), ty);
            }
        });
        copy.map_or(Operand::Nothing, |copy| self.load(copy, ty, Access::Untyped))
    }

    fn build_plain_assignment(&mut self, target: ExprId, value: ExprId) -> Operand {
        let (is_aggregate, path) = (self.body[target].ty.is_aggregate(), self.plan_path(target));
        // Making a key may move the struct that is read.
        let operand = if is_aggregate && path.has_key() {
            Operand::Memory(self.build_temporary(value))
        } else {
            self.build_value(value)
        };
        let place = self.follow(&path, MissingKey::Make, Loans::None);
        self.write(&place, target, &operand);
        if is_aggregate { place } else { operand }
    }

    pub fn build_update(&mut self, Update { place: target, op, value, operation, gives }: Update) -> Value {
        let path = self.plan_path(target);
        let stays = !path.is_through_container() || !self.has_effect(value);
        // If nothing can come between, `m[k] += v` looks the key up once.
        let mut right = (stays && path.is_one_key()).then(|| self.build_number(value));
        let missing = if right.is_some() { MissingKey::Make } else { MissingKey::Zero };
        let mut place = self.follow(&path, missing, Loans::None);
        let Operand::Number(old) = self.read(&place, target) else { unreachable!("only numbers are updated") };
        let left = self.convert(old, operation);
        let right = *right.get_or_insert_with(|| self.build_number(value));
        let result = self.arithmetic(op, left, right);
        let new = self.convert(result, self.mir.number_of(old));
        if !stays || (path.has_key() && missing == MissingKey::Zero) {
            place = self.follow(&path, MissingKey::Make, Loans::None);
        }
        // So the right side is not the last use of the target's variable.
        self.note(target, Event::Use);
        self.write(&place, target, &Operand::Number(new));
        if gives == Gives::OldValue { old } else { new }
    }

    pub fn build_swap(&mut self, exprs: [ExprId; 2]) -> Operand {
        let ty = self.body[exprs[0]].ty;
        let paths = exprs.map(|expr| self.plan_path(expr));
        for path in paths.iter().filter(|path| path.has_key()) {
            self.follow(path, MissingKey::Make, Loans::None);
        }
        // The loans show whether one lies inside the other.
        let loans = if self.types.holds_container(ty) { Loans::Taken } else { Loans::None };
        let places = paths.each_ref().map(|path| self.follow(path, MissingKey::Fail, loans));
        if ty.scalar().is_none() {
            for place in &places {
                self.require_unused(place.address(), ty);
            }
            self.exchange(places[0].address(), places[1].address(), ty);
            return Operand::Nothing;
        }
        let [first, second] = [0, 1].map(|side| self.read(&places[side], exprs[side]));
        self.write(&places[0], exprs[0], &second);
        self.write(&places[1], exprs[1], &first);
        Operand::Nothing
    }
}
