//! The way to a place: from a variable, through fields, elements and keys.
//!
//! A step into a struct or an array is taken at once. From the first list or map on, steps wait, because later code
//! may move the elements. In `nodes[i].left = parse()`, `i` is evaluated, then `parse()`, and then the element is found.

use super::aliasing::{Change, Extent};
use super::builder::{Builder, Operand, View};
use super::moves::Event;
use crate::mir::{Access, Glue, Instance, Scalar, Symbol, Value};
use crate::operator::Comparison;
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

pub struct Path {
    /// The place itself.
    pub expr: ExprId,
    /// As far as the way is known.
    pub base: Operand,
    steps: Vec<Step>,
}

impl Path {
    pub fn is_through_container(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Whether a key is the only step that waits, but for fields.
    pub fn is_one_key(&self) -> bool {
        self.has_key() && self.steps.iter().filter(|step| !matches!(step.operands, Operands::Field(_))).count() == 1
    }

    pub fn has_key(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.operands, Operands::Key(_)))
    }
}

#[derive(Clone, Copy)]
struct Step {
    /// The part that it leads to.
    expr: ExprId,
    operands: Operands,
}

#[derive(Clone, Copy)]
enum Operands {
    Field(u32),
    Index(Value),
    /// The key's address.
    Key(Value),
    /// Also a list's view as an array, with neither end.
    Slice(Option<Value>, Option<Value>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingKey {
    Fail,
    Make,
    /// Its value is read as zero, and no key is made.
    Zero,
}

/// Whether the containers on the way are in use until the innermost scope ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Loans {
    None,
    Taken,
}

impl Builder<'_> {
    /// Finds a place without reading it. A variable that has no memory stands for itself.
    pub fn build_place(&mut self, expr: ExprId, missing: MissingKey, loans: Loans) -> Operand {
        let path = self.plan_path(expr);
        self.follow(&path, missing, loans)
    }

    /// The loans that keep a place where it is for as long as the current extent.
    pub fn loans_for(&self, path: &Path) -> Loans {
        if path.is_through_container() && self.may_change(path.expr, Change::Resize, &self.extent) {
            return Loans::Taken;
        }
        Loans::None
    }

    /// Evaluates the indices and keys of a place, from left to right.
    pub fn plan_path(&mut self, expr: ExprId) -> Path {
        let base = self.build_variable(self.body.root(expr));
        self.plan_path_from(base, expr)
    }

    /// The same for a place that is neither written nor moved from, and so may be part of a choice that is lent.
    pub fn plan_path_to_read(&mut self, expr: ExprId) -> Path {
        // A loop's extent is only its body, so it misses a change in an index, as in `for (char x : (c ? a : b)[pop(a)])`.
        if !matches!(self.extent, Extent::Loop(_))
            && let Some(chosen) = self.lend_choice(self.body.root(expr))
        {
            return self.plan_path_from(Operand::Memory(chosen.address()), expr);
        }
        self.plan_path(expr)
    }

    /// `base` is where the root of the place is.
    pub fn plan_path_from(&mut self, base: Operand, expr: ExprId) -> Path {
        let Some(whole) = self.body.whole(expr) else { return Path { expr, base, steps: Vec::new() } };
        let (mut path, ty) = (with_room(|| self.plan_path_from(base, whole)), self.body[whole].ty);
        path.expr = expr;
        let waits = path.is_through_container()
            || (self.types.is_container(ty) && !matches!(self.body[expr].kind, ExprKind::Field(..)));
        if !waits && ty == Type::String {
            path.base = self.hold(path.base, whole);
        }
        let step = Step { expr, operands: self.build_operands(expr) };
        if waits {
            path.steps.push(step);
        } else {
            path.base = self.take_step(path.base, step, MissingKey::Fail, Loans::None);
        }
        path
    }

    fn build_variable(&mut self, expr: ExprId) -> Operand {
        match self.body[expr].kind {
            ExprKind::Local(local) => self.locals[local].clone(),
            ExprKind::Global(global) => self.global_place(global, self.body[expr].span),
            // The value of `a[i] = p` lies in the list, which a later index could move.
            _ if matches!(self.body[expr].ty, Type::Struct(_)) && !self.owns(expr) => {
                Operand::Memory(self.build_temporary(expr))
            }
            _ => self.build_value(expr),
        }
    }

    fn build_operands(&mut self, expr: ExprId) -> Operands {
        match self.body[expr].kind {
            ExprKind::Field(_, index) => Operands::Field(index),
            ExprKind::Index(_, index) => Operands::Index(self.build_number(index)),
            ExprKind::Lookup(_, key) => Operands::Key(self.build_key(key)),
            ExprKind::Slice { from, to, .. } => {
                let [from, to] = [from, to].map(|end| end.map(|end| self.build_number(end)));
                Operands::Slice(from, to)
            }
            ExprKind::Convert(_) => Operands::Slice(None, None),
            _ => unreachable!("nothing else is a part of something"),
        }
    }

    /// A key in memory that stays as it is while the map changes.
    pub fn build_key(&mut self, key: ExprId) -> Value {
        if !self.owns(key) || !self.is_place(key) || self.may_change(key, Change::Any, &self.extent) {
            return self.build_temporary(key);
        }
        self.borrow(key);
        let operand = self.build_place(key, MissingKey::Fail, Loans::None);
        self.in_memory(&operand, self.body[key].ty)
    }

    pub fn is_place(&self, expr: ExprId) -> bool {
        matches!(self.body[expr].kind, ExprKind::Local(_) | ExprKind::Global(_)) || self.body.whole(expr).is_some()
    }

    /// Takes the steps that have waited.
    pub fn follow(&mut self, path: &Path, missing: MissingKey, loans: Loans) -> Operand {
        self.note(path.expr, Event::Use);
        path.steps.iter().fold(path.base.clone(), |place, &step| self.take_step(place, step, missing, loans))
    }

    fn take_step(
        &mut self,
        place: Operand,
        Step { expr, operands }: Step,
        missing: MissingKey,
        loans: Loans,
    ) -> Operand {
        let (whole, span) = (self.body[self.body.whole(expr).expect("it is a part")].ty, self.body[expr].span);
        let part = match operands {
            Operands::Field(index) => {
                let Type::Struct(id) = whole else { unreachable!("only structs have fields") };
                return Operand::Memory(self.mir.offset(place.address(), self.types[id].fields[index as usize].offset));
            }
            Operands::Index(index) => {
                let view = self.view(&place, whole);
                self.checked_element(&view, index, whole, span)
            }
            Operands::Slice(from, to) => {
                let view = self.view(&place, whole);
                Operand::Array(self.slice(view, [from, to], self.body[expr].ty, span))
            }
            Operands::Key(key) => {
                Operand::Memory(self.located(span, |builder| builder.look_up(place.address(), key, whole, missing)))
            }
        };
        if loans == Loans::Taken && self.types.is_container(whole) {
            self.lend(place.address());
        }
        part
    }

    /// The address of a key's value.
    pub fn look_up(&mut self, map: Value, key: Value, ty: Type, missing: MissingKey) -> Value {
        let functions = *self.types.as_map(ty).expect("it is a map");
        let function = if missing == MissingKey::Make { functions.make } else { functions.find };
        let mut index = self.call(Instance::Source(function), vec![map, key]);
        let is_missing = self.mir.compare_to_zero(Comparison::Less, index);
        match missing {
            MissingKey::Make => {}
            MissingKey::Fail => self.when(is_missing, "missing", |builder| builder.fail_for_key(key, functions.key)),
            MissingKey::Zero => {
                let first = self.mir.long(0);
                index = self.mir.select(is_missing, first, index);
            }
        }
        let entries = self.list_view(map);
        let value = self.map_entry(&entries, index, ty).value;
        if missing != MissingKey::Zero {
            return value;
        }
        let zero = self.new_temporary(functions.value, self.mir.site.span);
        self.store_zero(zero, functions.value);
        self.mir.select(is_missing, zero, value)
    }

    fn fail_for_key(&mut self, key: Value, ty: Type) {
        self.scoped(|builder| {
            let text = builder.new_temporary(Type::String, builder.mir.site.span);
            builder.store_zero(text, Type::String);
            builder.call_glue(Glue::Show, ty, &[text, key]);
            let shown = builder.load(text, Type::String, Access::Untyped);
            builder.fail(Runtime::FailKey, &builder.view_values(&shown), builder.mir.site.span);
        });
    }

    /// A global array of run-time size is an address and its lengths, all zero until it is declared.
    fn global_place(&mut self, global: GlobalId, span: Span) -> Operand {
        self.check_ready(global, span);
        let (&Global { ty, ref contents, .. }, address) =
            (&self.program[global], self.mir.symbol(Symbol::Global(global)));
        if self.types.fixed_layout(ty).is_none() {
            return Operand::Array(self.global_view(address, ty));
        }
        if matches!(contents, Contents::External) && self.types.owns_memory(ty) {
            return self.located(span, |builder| builder.import(&Operand::Memory(address), ty));
        }
        Operand::Memory(address)
    }

    pub fn global_view(&mut self, address: Value, ty: Type) -> View {
        let mut view = View::new(self.mir.load(address, Scalar::Address, Access::Start), []);
        for (word, array) in (1..).zip(self.types.dimensions(ty)) {
            view.lengths.push(match array.length {
                Some(length) if word > 1 => self.mir.long(length as i64),
                _ => {
                    let address = self.mir.offset(address, word * 8);
                    self.mir.load(address, Scalar::LONG, Access::Length)
                }
            });
        }
        view
    }
}
