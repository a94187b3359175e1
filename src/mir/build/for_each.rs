//! `for` over a collection. The collection is in use for the whole loop, so its elements stay where they are.
//!
//! ```text
//! for (const T& x : a) body      for (long i = 0; i < len(a); i++) { const T& x = a[i]; body }
//! ```

use super::aliasing::{Change, Extent, Root};
use super::builder::{Builder, Operand};
use super::lists::MapEntry;
use super::paths::{Loans, MissingKey};
use crate::mir::{Access, Scalar, Value};
use crate::operator::Comparison;
use crate::typed::*;

impl Builder<'_> {
    pub fn build_for_each(&mut self, each: &ForEach) {
        let (ty, extent) = (self.body[each.collection].ty, Extent::Loop(each.exprs.clone()));
        let collection = self.within(extent, |builder| builder.build_collection(each));
        let root = match self.root_of(each.collection) {
            Root::Temporary if each.is_writable => Root::Local(each.element),
            root => root,
        };
        self.variables.aliases.extend(each.key.into_iter().chain([each.element]).map(|local| (local, root)));
        let Some(key) = each.key else {
            let view = self.view(&collection, ty);
            return self.count_up_to(view.lengths[0], |builder, index| {
                let element = builder.element(&view, index, builder.element_of(ty));
                builder.build_pass(each, &[(each.element, element)]);
            });
        };
        self.for_each_entry(collection.address(), ty, |builder, entry| {
            builder
                .build_pass(each, &[(key, Operand::Memory(entry.key)), (each.element, Operand::Memory(entry.value))]);
        });
    }

    fn build_collection(&mut self, each: &ForEach) -> Operand {
        let ty = self.body[each.collection].ty;
        if !each.is_writable
            && let Some(chosen) = self.lend_choice(each.collection)
        {
            return Operand::Memory(chosen.address());
        }
        if ty == Type::String || !self.is_place(each.collection) {
            return self.build_value(each.collection);
        }
        let path = self.within(Extent::Unknown, |builder| builder.plan_path(each.collection));
        let can_be_resized = self.types.is_container(ty) || path.is_through_container();
        let needs_loans = can_be_resized && self.may_change(each.collection, Change::Resize, &self.extent);
        let missing = if each.is_writable { MissingKey::Make } else { MissingKey::Fail };
        let place = self.follow(&path, missing, if needs_loans { Loans::Taken } else { Loans::None });
        if needs_loans && self.types.is_container(ty) {
            self.lend(place.address());
        }
        self.borrow(each.collection);
        place
    }

    /// Builds the body, with the loop's references bound.
    fn build_pass(&mut self, each: &ForEach, references: &[(LocalId, Operand)]) {
        let body = self.body;
        let mut statements = match &body[each.body].kind {
            StmtKind::Block(statements) => &statements[..],
            _ => std::slice::from_ref(&each.body),
        };
        self.look_for_interrupt();
        self.in_block(body[each.body].span, |builder| {
            let is_hidden = |local: LocalId| {
                let declares = |&it: &StmtId| matches!(body[it].kind, StmtKind::Declare(own, _) if body[own].span == body[local].span);
                statements.iter().take(2).any(declares)
            };
            for (local, operand) in references {
                if is_hidden(*local) {
                    builder.locals.insert(*local, operand.clone());
                } else {
                    builder.bind(*local, operand.clone(), None);
                }
            }
            for _ in references {
                let Some((&first, rest)) = statements.split_first() else { break };
                if !builder.share_element(first, each) {
                    builder.build_statement(first);
                }
                statements = if builder.is_live() { rest } else { &[] };
            }
            builder.build_statements(statements);
        });
    }

    /// Makes `T x = element` stand for the element itself, if neither changes during the pass. Tells whether it has.
    fn share_element(&mut self, statement: StmtId, each: &ForEach) -> bool {
        let StmtKind::Declare(local, Some(value)) = self.body[statement].kind else { return false };
        let ExprKind::Local(element) = self.body[value].kind else { return false };
        let is_shared = (element == each.element || Some(element) == each.key)
            && self.owns(value)
            && self.body[local].changes == Changes::Never
            && !self.body[local].is_reference
            && (Some(element) == each.key || !self.may_change(value, Change::Any, &Extent::Loop(each.exprs.clone())));
        if is_shared {
            // It is as good as a temporary: nothing can write it.
            self.variables.aliases.insert(local, Root::Temporary);
            self.bind(local, self.locals[element].clone(), None);
        }
        is_shared
    }

    /// Visits the entries of a map that are not erased, in order.
    pub fn for_each_entry(&mut self, map: Value, ty: Type, visit: impl FnOnce(&mut Self, MapEntry)) {
        let (entries, oldest) = (self.list_view(map), self.map_field(map, ty, 2));
        self.count_between(oldest, entries.lengths[0], |builder, index| {
            let entry = builder.map_entry(&entries, index, ty);
            let hash = builder.mir.load(entry.hash, Scalar::Number(Number::UnsignedInt), Access::Untyped);
            let is_present = builder.mir.compare_to_zero(Comparison::NotEqual, hash);
            builder.when(is_present, "entry", |builder| visit(builder, entry));
        });
    }
}
