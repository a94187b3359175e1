//! The functions that the compiler writes for a type. `mir::Glue` lists them.
//!
//! This file has those that manage memory. For `struct Node { string name; list<Node> children }`:
//!
//! ```text
//! drop<Node>(node)          drop<string>(node.name); drop<list<Node>>(node.children)
//! copy<Node>(to, from)      to.name = from.name; retain<string>(to.name); copy<list<Node>>(to.children, from.children)
//! ```

mod compare;
mod show;

use super::aliasing::can_contain;
use super::builder::{Builder, Operand, View};
use super::lists::LOANS;
use super::strings::{Piece, STRING_HEADER};
use crate::mir::{Access, Glue, Instance, Op, Scalar, Symbol, Value};
use crate::operator::Comparison;
use crate::typed::*;

impl Builder<'_> {
    pub fn call_glue(&mut self, glue: Glue, ty: Type, arguments: &[Value]) -> Value {
        self.call(Instance::Glue(glue, ty), arguments.into())
    }

    pub fn build_glue(&mut self, glue: Glue, ty: Type) {
        let parameters = self.mir.parameters.clone();
        // Data can be nested deeper than the stack. Dropping it takes care of that in its own way.
        if self.signature.takes_site && self.context.options.product.recovers() && self.is_recursive(ty) {
            self.check_stack(0, self.mir.site.span);
        }
        let result = self.scoped(|builder| builder.glue_body(glue, ty, &parameters));
        self.leave(result);
    }

    fn glue_body(&mut self, glue: Glue, ty: Type, parameters: &[Value]) -> Option<Value> {
        let (subject, second) = (parameters[0], parameters[parameters.len().min(2) - 1]);
        match glue {
            Glue::Drop => self.drop(subject, second, ty),
            Glue::DropElements => {
                let view = View::new(subject, [parameters[2]]);
                self.for_each_element(&view, ty, |builder, element| {
                    _ = builder.call_glue(Glue::Drop, ty, &[element, second])
                });
            }
            Glue::EndLoan => self.count_loan(subject, -1),
            Glue::Copy => self.copy(subject, second, ty),
            Glue::RequireUnused => {
                self.for_each_part(subject, ty, Holds::Containers, |builder, part, ty| {
                    builder.require_unused(part, ty)
                });
            }
            Glue::Retain | Glue::Import | Glue::Freeze | Glue::Thaw => self.change_strings(glue, subject, ty),
            Glue::Equal | Glue::Compare => return Some(self.compare_parts(glue, [subject, second], ty)),
            Glue::Hash => return Some(self.hash_parts(subject, ty, second)),
            Glue::Show | Glue::ShowExactly => self.show_parts(subject, second, ty, glue),
        }
        None
    }

    /// Whether it is a list whose elements can hold such a list.
    fn is_recursive(&self, ty: Type) -> bool {
        matches!(ty, Type::List(id) if can_contain(self.types, self.types[id].element, ty))
    }

    /// Visits the fields of a struct, or the elements of an array or a list, that hold at least `least`.
    fn for_each_part(&mut self, address: Value, ty: Type, least: Holds, mut visit: impl FnMut(&mut Self, Value, Type)) {
        let types = self.types;
        if let Type::Struct(id) = ty {
            for field in types[id].fields.iter().filter(|field| types.holds(field.ty) >= least) {
                let part = self.mir.offset(address, field.offset);
                visit(self, part, field.ty);
            }
            return;
        }
        let (view, element) = (self.view(&Operand::Memory(address), ty), self.element_of(ty));
        if types.holds(element) >= least {
            self.for_each_element(&view, element, |builder, part| visit(builder, part, element));
        }
    }

    /// `element` has a fixed size.
    pub fn for_each_element(&mut self, view: &View, element: Type, visit: impl FnOnce(&mut Self, Value)) {
        self.count_up_to(view.lengths[0], |builder, index| {
            let address = builder.element_address(view, index, element);
            visit(builder, address);
        });
    }

    /// The address of a string's count of references, and that count. It is null for a string that was never set.
    fn with_count(&mut self, string: Value, build: impl FnOnce(&mut Self, Value, Value)) {
        let start = self.mir.load(string, Scalar::Address, Access::Start);
        let exists = self.mir.compare_to_zero(Comparison::NotEqual, start);
        self.when(exists, "exists", |builder| {
            let header = builder.mir.compute(Op::Offset(start, -STRING_HEADER), Scalar::Address);
            let count = builder.load_count(header, 0);
            build(builder, header, count);
        });
    }

    /// `nesting` is null, or the prelude's record of how deep in a recursive type this is.
    fn drop(&mut self, address: Value, nesting: Value, ty: Type) {
        match ty {
            Type::String => self.with_count(address, |builder, header, count| {
                let one = builder.mir.long(1);
                let is_shared = builder.mir.compare(Comparison::Greater, count, one);
                let share_less = |builder: &mut Self| {
                    let count = builder.plus(count, -1);
                    builder.store_count(header, 0, count);
                };
                builder.either(is_shared, ["shared", "alone"], share_less, |builder| {
                    let is_last = builder.mir.compare(Comparison::Equal, count, one);
                    builder
                        .when(is_last, "last", |builder| _ = builder.call_runtime_with(Runtime::FreeString, &[header]));
                });
            }),
            Type::List(id) => self.drop_list(address, nesting, ty, self.types[id].element),
            Type::Struct(_) | Type::Array(_) => self.for_each_part(address, ty, Holds::Strings, |builder, part, ty| {
                builder.call_glue(Glue::Drop, ty, &[part, nesting]);
            }),
            Type::Error | Type::Void | Type::Number(_) | Type::Enum(..) | Type::Function(_) | Type::Handle(_) => {
                unreachable!("it owns no memory")
            }
        }
    }

    fn drop_list(&mut self, list: Value, nesting: Value, ty: Type, element: Type) {
        let View { start, lengths } = self.list_view(list);
        let exists = self.mir.compare_to_zero(Comparison::NotEqual, start);
        self.when(exists, "exists", |builder| {
            let bytes = builder.allocated_bytes(list, element);
            if builder.is_recursive(ty) {
                let drop_elements = builder.mir.symbol(Symbol::Function(Instance::Glue(Glue::DropElements, element)));
                builder.call_runtime_with(Runtime::DropNested, &[drop_elements, start, nesting, lengths[0], bytes]);
                return;
            }
            if builder.types.owns_memory(element) {
                builder.call_glue(Glue::DropElements, element, &[start, nesting, lengths[0]]);
            }
            builder.call_runtime_with(Runtime::GiveBlock, &[start, bytes]);
        });
    }

    /// A part at a time, so that after an error `to` holds only what it owns.
    fn copy(&mut self, to: Value, from: Value, ty: Type) {
        let copy_part = |builder: &mut Self, offset, ty| {
            let [to, from] = [to, from].map(|whole| builder.mir.offset(whole, offset));
            builder.copy_value(to, &Operand::Memory(from), ty);
        };
        match ty {
            Type::List(_) => {
                let source = self.list_view(from);
                self.copy_elements(to, &source, ty);
            }
            Type::Struct(id) => self.types[id].fields.iter().for_each(|field| copy_part(self, field.offset, field.ty)),
            Type::Array(_) => {
                let (element, views) = (self.element_of(ty), [to, from].map(|it| self.view(&Operand::Memory(it), ty)));
                self.count_up_to(views[0].lengths[0], |builder, index| {
                    let [to, from] = views.each_ref().map(|view| builder.element_address(view, index, element));
                    builder.copy_value(to, &Operand::Memory(from), element);
                });
            }
            Type::String
            | Type::Error
            | Type::Void
            | Type::Number(_)
            | Type::Enum(..)
            | Type::Function(_)
            | Type::Handle(_) => unreachable!("it holds no container"),
        }
    }

    /// Does the same to each string in a value, and marks the lists of a value that is frozen.
    fn change_strings(&mut self, glue: Glue, address: Value, ty: Type) {
        if ty != Type::String {
            if let (Glue::Freeze, Type::List(_)) = (glue, ty) {
                let frozen = self.mir.long(-1);
                self.store_count(address, LOANS, frozen);
            }
            return self.for_each_part(address, ty, Holds::Strings, |builder, part, ty| {
                _ = builder.call_glue(glue, ty, &[part])
            });
        }
        match glue {
            Glue::Import => {
                let [start, length] = self.text(&Operand::Memory(address), ty);
                self.new_string(address, &[Piece::Bytes { start, length }]);
            }
            Glue::Freeze => _ = self.call_runtime_with(Runtime::FreezeString, &[address]),
            _ => self.with_count(address, |builder, header, count| {
                let (applies, change) =
                    if glue == Glue::Retain { (Comparison::Greater, 1) } else { (Comparison::Less, 2) };
                let applies = builder.mir.compare_to_zero(applies, count);
                builder.when(applies, "counted", |builder| {
                    let count = builder.plus(count, change);
                    builder.store_count(header, 0, count);
                });
            }),
        }
    }
}
