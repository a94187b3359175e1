//! Designators that name a member again. As in C, the later value replaces all of that member.
//!
//! `{.i = {"hello", 3}, .i.name = "b"}` becomes `{.i.x = 3, .i.name = "b"}`.

use std::collections::BTreeMap;

use super::BodyChecker;
use super::initializers::member;
use crate::diagnostic::{Code, Diagnostic};
use crate::typed::*;

/// Each number that is zeroed takes a node, so there must be a limit.
const MOST_ZEROED_BYTES: u64 = 1 << 20;

impl BodyChecker<'_> {
    /// Leaves out what later parts replace. The rest stay in the order in which they were written.
    pub(super) fn apply_overrides(&mut self, parts: Vec<Part>) -> Vec<Part> {
        // Each part has its position in the list. Those in `disjoint` are by offset, and can still be replaced.
        let mut disjoint: BTreeMap<u64, (usize, Part)> = BTreeMap::new();
        let mut kept = Vec::new();
        let mut overwrites_value = false;
        for (position, part) in parts.into_iter().enumerate() {
            let end = self.end_of(part);
            if end == part.offset {
                kept.push((position, part));
                continue;
            }
            while let Some((_, &(earlier_position, earlier))) = disjoint.range(..end).next_back()
                && self.end_of(earlier) > part.offset
            {
                disjoint.remove(&earlier.offset);
                if earlier.offset >= part.offset && self.end_of(earlier) <= end {
                    continue;
                }
                if let Some(pieces) = self.split(earlier) {
                    let pieces = pieces.into_iter().filter(|&piece| self.end_of(piece) > piece.offset);
                    disjoint.extend(pieces.map(|piece| (piece.offset, (earlier_position, piece))));
                } else {
                    self.refuse_if_both_own_memory(earlier, part);
                    kept.push((earlier_position, earlier));
                    overwrites_value = true;
                }
            }
            if overwrites_value && self.type_of(part.value).is_aggregate() {
                kept.extend(self.zeros_under(part).into_iter().map(|zero| (position, zero)));
            }
            disjoint.insert(part.offset, (position, part));
        }
        kept.extend(disjoint.into_values());
        kept.sort_by_key(|&(position, _)| position);
        kept.into_iter().map(|(_, part)| part).collect()
    }

    /// What the earlier part holds there would never be freed.
    fn refuse_if_both_own_memory(&mut self, earlier: Part, later: Part) {
        if [earlier, later].iter().all(|part| self.cx.program.types.owns_memory(self.type_of(part.value))) {
            let message = "a string, list or map cannot replace part of a value that is not a constant";
            let error = Diagnostic::new(Code::BadInitializer, self.body[later.value].span, message);
            self.cx.report(error.also(self.body[earlier.value].span, "the value").help("assign the field afterwards"));
        }
    }

    fn end_of(&self, part: Part) -> u64 {
        part.offset.saturating_add(
            self.cx.program.types.fixed_layout(self.type_of(part.value)).map_or(0, |layout| layout.size),
        )
    }

    /// Takes braces, a text or a constant apart. A struct that is computed at run time cannot be.
    fn split(&mut self, part: Part) -> Option<Vec<Part>> {
        let Expr { ref kind, ty, span } = self.body[part.value];
        let data = match *kind {
            ExprKind::Aggregate(ref pieces) => {
                return Some(
                    pieces.iter().map(|piece| Part { offset: part.offset + piece.offset, ..*piece }).collect(),
                );
            }
            ExprKind::Constant(Constant::Text(text)) => {
                let ty = self.cx.program.types.as_array(ty)?.element;
                let number = ty.number()?;
                let byte =
                    |(offset, &byte): (u64, &u8)| Datum { offset, ty, value: Constant::wrapping(number, byte.into()) };
                (0..).zip(&self.cx.program[text]).map(byte).collect()
            }
            ExprKind::Constant(_) => return None,
            _ => self.constant_data(part.value)?,
        };
        let piece = |datum: Datum| Part {
            offset: part.offset + datum.offset,
            value: self.constant(datum.value, datum.ty, span),
        };
        Some(data.into_iter().map(piece).collect())
    }

    /// A zero for each number and string where a part goes, for what its own braces leave out.
    fn zeros_under(&mut self, part: Part) -> Vec<Part> {
        let Expr { ty, span, .. } = self.body[part.value];
        if self.end_of(part) - part.offset > MOST_ZEROED_BYTES {
            self.cx.error(Code::PastLimit, span, "this is too big to replace part of a value that is not a constant");
            return Vec::new();
        }
        let (mut zeros, mut waiting) = (Vec::new(), vec![(ty, part.offset)]);
        while let Some((ty, offset)) = waiting.pop() {
            if self.cx.program.types.layout(ty).size == 0 {
                continue;
            }
            if self.cx.program.types.is_container(ty) {
                continue;
            }
            if ty.is_aggregate() {
                let members = (0..).map_while(|index| member(&self.cx.program.types, ty, index));
                waiting.extend(members.map(|(ty, inner)| (ty, offset + inner)));
            } else {
                zeros.push(Part { offset, value: self.zero(ty, span) });
            }
        }
        zeros
    }
}
