//! `c ? a : b` on lists and maps. Where it is only read, it lends the one that is chosen, and copies neither.

use super::aliasing::{Change, Extent, Root};
use super::builder::{Builder, Operand};
use super::paths::{Loans, MissingKey};
use crate::mir::Value;
use crate::stack::with_room;
use crate::typed::*;

impl Builder<'_> {
    /// Builds each arm in a scope of its own, and joins the values that they give.
    pub fn choose<const N: usize>(
        &mut self,
        test: ExprId,
        arms: [ExprId; 2],
        mut build: impl FnMut(&mut Self, ExprId) -> [Value; N],
    ) -> [Value; N] {
        let [first, second, end] = ["then", "else", "join"].map(|name| self.mir.new_block(name));
        self.build_branch(test, first, second);
        let mut phis = None;
        for (block, arm) in [first, second].into_iter().zip(arms) {
            self.mir.start(block);
            let values = with_room(|| self.scoped(|builder| build(builder, arm)));
            let types = values.map(|value| self.mir.type_of(value));
            phis.get_or_insert_with(|| types.map(|ty| self.mir.new_phi(end, ty)));
            self.mir.jump(end, values);
        }
        self.mir.start(end);
        phis.expect("there are two arms")
    }

    /// Lends a choice between places that stay as they are for the current extent. Nothing may write to the result
    /// unless it may move it. `None` for any other expression.
    pub fn lend_choice(&mut self, expr: ExprId) -> Option<Operand> {
        let Expr { ref kind, ty, .. } = self.body[expr];
        if !matches!(kind, ExprKind::Conditional { .. }) || ty.is_array() || !self.types.holds_container(ty) {
            return None;
        }
        let (mut places, mut waiting) = (Vec::new(), vec![expr]);
        while let Some(arm) = waiting.pop() {
            match self.body[arm].kind {
                ExprKind::Conditional { then, otherwise, .. } => waiting.extend([then, otherwise]),
                _ if self.is_lasting(arm) => places.push(arm),
                _ => return None,
            }
        }
        let [address, may_move] = self.within(Extent::Expr(expr), |builder| builder.find_chosen(expr));
        for place in places {
            self.borrow(place);
        }
        Some(Operand::Offered { address, may_move })
    }

    /// The same for such a choice or any part of it.
    pub fn lend_part_of_choice(&mut self, part: ExprId) -> Option<Operand> {
        let Operand::Offered { address, may_move } = self.lend_choice(self.body.root(part))? else { return None };
        let path = self.plan_path_from(Operand::Memory(address), part);
        Some(Operand::Offered { address: self.follow(&path, MissingKey::Fail, Loans::None).address(), may_move })
    }

    /// A place in a temporary would end with its arm.
    fn is_lasting(&self, arm: ExprId) -> bool {
        let is_in_variable = matches!(self.body[self.body.root(arm)].kind, ExprKind::Local(_) | ExprKind::Global(_));
        is_in_variable && self.root_of(arm) != Root::Unknown && !self.may_change(arm, Change::Any, &self.extent)
    }

    /// The address of the place that is chosen, and whether its value may be taken.
    fn find_chosen(&mut self, expr: ExprId) -> [Value; 2] {
        if let ExprKind::Conditional { test, then, otherwise } = self.body[expr].kind {
            return self.choose(test, [then, otherwise], Self::find_chosen);
        }
        let address = self.build_place(expr, MissingKey::Fail, Loans::None).address();
        [address, self.may_move(expr, 0)]
    }
}
