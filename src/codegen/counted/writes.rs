//! What a loop can change, and so what it is sure to leave alone.

use la_arena::IdxRange;

use crate::codegen::alias::{Sight, may_overlap};
use crate::typed::*;

pub struct Writes<'a> {
    body: &'a Body,
    sight: Sight,
    places: Vec<ExprId>,
    /// Whether a call might change anything but the function's own numbers.
    has_call: bool,
}

/// The variable that a place is part of.
#[derive(PartialEq)]
enum Root {
    Own(LocalId),
    Global(GlobalId),
    /// The caller's, so it may be a global or another parameter too.
    Borrowed,
    Unknown,
}

impl<'a> Writes<'a> {
    pub fn of(exprs: &IdxRange<Expr>, body: &'a Body, program: &Program, sight: Sight) -> Self {
        let places = exprs.clone().flat_map(|expr| program.written_places(body, expr)).collect();
        let has_call = exprs.clone().any(|expr| match &body[expr].kind {
            ExprKind::Call(function, arguments) => {
                program[*function].origin != Origin::Prelude || arguments.iter().any(|&it| body[it].ty.is_array())
            }
            ExprKind::Print(print) => matches!(print.sink, Sink::Buffer { .. }),
            _ => false,
        });
        Self { body, sight, places, has_call }
    }

    /// Whether anything can change the number at `read`, but for a write to the place `except`.
    pub fn may_change(&self, read: ExprId, except: Option<ExprId>) -> bool {
        (self.has_call && self.body.own_variable(read).is_none())
            || self.places.iter().any(|&written| Some(written) != except && self.may_reach(written, read))
    }

    fn may_reach(&self, written: ExprId, read: ExprId) -> bool {
        use Root::*;
        let sight = match (self.root(written), self.root(read)) {
            (Unknown, _) | (_, Unknown) | (Borrowed, Borrowed | Global(_)) | (Global(_), Borrowed) => self.sight,
            (first, second) if first == second => Sight::WholeProgram,
            _ => return false,
        };
        may_overlap(self.body, [written, read], sight)
    }

    fn root(&self, mut place: ExprId) -> Root {
        loop {
            place = match self.body[place].kind {
                ExprKind::Index(whole, _) | ExprKind::Field(whole, _) => whole,
                ExprKind::Local(local) if self.body[local].is_reference => return Root::Borrowed,
                ExprKind::Local(local) => return Root::Own(local),
                ExprKind::Global(global) => return Root::Global(global),
                _ => return Root::Unknown,
            }
        }
    }
}
