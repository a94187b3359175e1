//! Lists, which are the one growable buffer, and what generated code knows of a map.
//!
//! A list is four words: where its elements are, how many there are, how many there is room for, and how many loans
//! point into it. `runtime/memory.toy` allocates.

use super::builder::{Builder, Operand, View};
use super::paths::{Loans, MissingKey};
use super::scopes::Action;
use crate::mir::{Access, End, External, Glue, Op, Overflow, Scalar, Value};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::*;

const LENGTH: u64 = 8;
const CAPACITY: u64 = 16;
/// It is negative in a frozen list, whose loans are not counted.
pub const LOANS: u64 = 24;

/// The addresses of the parts of one of a map's entries. Its hash is 0 if it was erased.
pub struct MapEntry {
    pub key: Value,
    pub value: Value,
    pub hash: Value,
}

impl Builder<'_> {
    pub fn list_view(&mut self, list: Value) -> View {
        let (start, length) = (self.mir.load(list, Scalar::Address, Access::Start), self.mir.offset(list, LENGTH));
        View::new(start, [self.mir.load(length, Scalar::LONG, Access::Length)])
    }

    pub fn set_length(&mut self, list: Value, length: Value) {
        let address = self.mir.offset(list, LENGTH);
        self.mir.store(address, length, Access::Length);
    }

    pub fn load_count(&mut self, base: Value, offset: u64) -> Value {
        let address = self.mir.offset(base, offset);
        self.mir.load(address, Scalar::LONG, Access::Count)
    }

    pub fn store_count(&mut self, base: Value, offset: u64, count: Value) {
        let address = self.mir.offset(base, offset);
        self.mir.store(address, count, Access::Count);
    }

    pub fn plus(&mut self, value: Value, amount: i64) -> Value {
        let amount = self.mir.long(amount);
        self.mir.arithmetic(Arithmetic::Add, Overflow::Impossible, value, amount)
    }

    /// The bytes in so many elements, which are in memory or have room there.
    pub fn bytes_in(&mut self, count: Value, element: Type) -> Value {
        let size = self.mir.long(self.types.layout(element).size as i64);
        self.mir.arithmetic(Arithmetic::Multiply, Overflow::Impossible, count, size)
    }

    pub fn allocated_bytes(&mut self, list: Value, element: Type) -> Value {
        let capacity = self.load_count(list, CAPACITY);
        self.bytes_in(capacity, element)
    }

    /// Marks a list, or a map, as in use until the innermost scope ends.
    pub fn lend(&mut self, list: Value) {
        self.count_loan(list, 1);
        self.defer(Action::EndLoan, list);
    }

    pub fn count_loan(&mut self, list: Value, change: i64) {
        let loans = self.load_count(list, LOANS);
        let is_counted = if self.context.is_single_threaded() {
            self.mir.bool(true)
        } else {
            self.mir.compare_to_zero(Comparison::GreaterOrEqual, loans)
        };
        self.when(is_counted, "loan", |builder| {
            let loans = builder.plus(loans, change);
            builder.store_count(list, LOANS, loans);
        });
    }

    pub fn require_no_loans(&mut self, list: Value, failure: Runtime) {
        let loans = self.load_count(list, LOANS);
        let is_unused = self.mir.compare_to_zero(Comparison::LessOrEqual, loans);
        self.require(is_unused, failure, &[], self.mir.site.span);
    }

    /// Makes room for so many elements. A list that is full at least doubles, so that pushes take amortised time.
    fn make_room(&mut self, list: Value, needed: Value, element: Type) {
        let capacity = self.load_count(list, CAPACITY);
        let is_full = self.mir.compare(Comparison::Greater, needed, capacity);
        self.when(is_full, "grow", |builder| {
            let doubled = builder.mir.wrapping(Arithmetic::Add, capacity, capacity);
            let wanted = builder.mir.min_max(Comparison::Greater, needed, doubled);
            let size = builder.mir.long(builder.types.layout(element).size as i64);
            let start = builder.mir.load(list, Scalar::Address, Access::Start);
            let start = builder.call_runtime_with(Runtime::GrowList, &[start, capacity, wanted, size]);
            let start = builder.mir.compute(Op::Convert(start), Scalar::Address);
            builder.mir.store(list, start, Access::Start);
            builder.store_count(list, CAPACITY, wanted);
        });
    }

    /// Makes a list of so many elements in memory that holds none. Those that own memory start empty.
    pub fn new_list(&mut self, list: Value, length: Value, ty: Type) -> View {
        let element = self.element_of(ty);
        self.store_zero(list, ty);
        self.make_room(list, length, element);
        self.set_length(list, length);
        let view = View::new(self.mir.load(list, Scalar::Address, Access::Start), [length]);
        if self.types.owns_memory(element) && self.context.options.product.recovers() {
            self.zero_elements(view.start, length, element);
        }
        view
    }

    pub fn element_of(&self, ty: Type) -> Type {
        self.types.element(ty).expect("it has elements")
    }

    fn zero_elements(&mut self, to: Value, count: Value, element: Type) {
        let (size, align) = (self.bytes_in(count, element), self.types.layout(element).align as u32);
        self.mir.push(Op::Zero { to, size, align }, None);
    }

    /// Makes a list that is a copy of some elements.
    pub fn copy_elements(&mut self, list: Value, source: &View, ty: Type) {
        let (element, copy) = (self.element_of(ty), self.new_list(list, source.lengths[0], ty));
        if !self.types.owns_memory(element) {
            let (size, align) = (self.bytes_in(source.lengths[0], element), self.types.layout(element).align as u32);
            self.mir.push(Op::Copy { to: copy.start, from: source.start, size, align }, None);
            return;
        }
        self.count_up_to(source.lengths[0], |builder, index| {
            let [to, from] = [&copy, source].map(|view| builder.element_address(view, index, element));
            builder.copy_value(to, &Operand::Memory(from), element);
        });
    }

    pub fn build_list(&mut self, elements: &[ExprId], list: Value, ty: Type) {
        let length = self.mir.long(elements.len() as i64);
        let view = self.new_list(list, length, ty);
        for (index, &element) in (0..).zip(elements) {
            let address = self.mir.offset(view.start, index * self.types.layout(self.body[element].ty).size);
            self.build_into(element, address);
        }
    }

    pub fn build_map(&mut self, entries: &[[ExprId; 2]], map: Value, ty: Type) {
        self.store_zero(map, ty);
        for &[key, value] in entries {
            self.scoped(|builder| {
                let key = builder.build_key(key);
                let new = builder.build_temporary(value);
                let place = builder.look_up(map, key, ty, MissingKey::Make);
                builder.exchange(place, new, builder.body[value].ty);
            });
        }
    }

    /// `push`, `pop`, `insert`, `remove_at`, `resize` or `reserve`. An element that is removed goes to `result`.
    pub fn build_list_change(&mut self, intrinsic: Intrinsic, operands: &[ExprId], result: Option<Value>) {
        let (path, element) = (self.plan_path(operands[0]), self.element_of(self.body[operands[0]].ty));
        let takes_number = !matches!(intrinsic, Intrinsic::Push | Intrinsic::Pop);
        let number = takes_number.then(|| self.build_number(operands[1]));
        let new = match operands[1 + usize::from(takes_number)..] {
            [new] if element.scalar().is_some() => self.build_value(new),
            [new] => Operand::Memory(self.build_temporary(new)),
            _ => Operand::Nothing,
        };
        let list = self.follow(&path, MissingKey::Make, Loans::None).address();
        self.require_no_loans(list, Runtime::FailListInUse);
        match (intrinsic, number, result) {
            (Intrinsic::Push | Intrinsic::Insert, index, _) => self.insert(list, index, &new, element),
            (Intrinsic::Pop | Intrinsic::RemoveAt, index, Some(result)) => self.remove(list, index, result, element),
            (Intrinsic::Resize, Some(length), _) => self.resize(list, length, element),
            (Intrinsic::Reserve, Some(length), _) => self.make_room(list, length, element),
            _ => unreachable!("{intrinsic:?} does not change a list"),
        }
    }

    /// With no index, at the end.
    fn insert(&mut self, list: Value, index: Option<Value>, new: &Operand, element: Type) {
        let (length, span) = (self.list_view(list).lengths[0], self.mir.site.span);
        if let Some(index) = index {
            self.check_bounds(End::Included, [index, length], Runtime::FailIndex, &[index, length], span);
        }
        let longer = self.plus(length, 1);
        self.make_room(list, longer, element);
        let view = View::new(self.mir.load(list, Scalar::Address, Access::Start), [longer]);
        let place = self.element_address(&view, index.unwrap_or(length), element);
        if let Some(index) = index {
            let next = self.mir.offset(place, self.types.layout(element).size);
            self.shift_elements(next, place, [index, length], element);
        }
        match *new {
            Operand::Memory(temporary) => self.move_temporary(place, temporary, element),
            _ => self.store(place, new, element, self.number_access(Access::Element, element)),
        }
        self.set_length(list, longer);
    }

    /// With no index, the last.
    fn remove(&mut self, list: Value, index: Option<Value>, result: Value, element: Type) {
        let (view, span) = (self.list_view(list), self.mir.site.span);
        let length = view.lengths[0];
        if let Some(index) = index {
            self.check_bounds(End::Excluded, [index, length], Runtime::FailIndex, &[index, length], span);
        } else {
            let has_one = self.mir.compare_to_zero(Comparison::Greater, length);
            self.check(has_one, Runtime::FailEmpty, &[], span);
        }
        let shorter = self.plus(length, -1);
        let place = self.element_address(&view, index.unwrap_or(shorter), element);
        let access = self.number_access(Access::Element, element);
        let removed =
            if element.scalar().is_some() { self.load(place, element, access) } else { Operand::Memory(place) };
        self.store(result, &removed, element, Access::Untyped);
        if let Some(index) = index {
            let next = self.mir.offset(place, self.types.layout(element).size);
            self.shift_elements(place, next, [index, shorter], element);
        }
        self.set_length(list, shorter);
    }

    /// Moves as many elements as lie between two indices.
    fn shift_elements(&mut self, to: Value, from: Value, [first, end]: [Value; 2], element: Type) {
        let count = self.mir.arithmetic(Arithmetic::Subtract, Overflow::Impossible, end, first);
        let bytes = self.bytes_in(count, element);
        self.call_external(External::Memmove, vec![to, from, bytes]);
    }

    fn resize(&mut self, list: Value, wanted: Value, element: Type) {
        let is_valid = self.mir.compare_to_zero(Comparison::GreaterOrEqual, wanted);
        self.check(is_valid, Runtime::FailSize, &[wanted], self.mir.site.span);
        self.make_room(list, wanted, element);
        let view = self.list_view(list);
        let length = view.lengths[0];
        let grows = self.mir.compare(Comparison::Greater, wanted, length);
        let between = |builder: &mut Self, first, end| {
            let count = builder.mir.arithmetic(Arithmetic::Subtract, Overflow::Impossible, end, first);
            (builder.advance(&view, first, None, element), count)
        };
        let grow = |builder: &mut Self| {
            let (start, count) = between(builder, length, wanted);
            builder.zero_elements(start, count, element);
        };
        let shrink = |builder: &mut Self| {
            if builder.types.owns_memory(element) {
                let ((start, count), none) = (between(builder, wanted, length), builder.mir.zero(Scalar::Address));
                builder.call_glue(Glue::DropElements, element, &[start, none, count]);
            }
        };
        self.either(grows, ["longer", "shorter"], grow, shrink);
        self.set_length(list, wanted);
    }

    /// A map's fields are the list of its entries, how many keys it has, and the first entry that may not be erased.
    pub fn map_field(&mut self, map: Value, ty: Type, index: u32) -> Value {
        let Type::Struct(id) = ty else { unreachable!("a map is a struct") };
        let address = self.mir.offset(map, self.types[id].fields[index as usize].offset);
        self.mir.load(address, Scalar::LONG, self.number_access(Access::Field(id, index), Type::LONG))
    }

    pub fn map_entry_type(&self, ty: Type) -> StructId {
        let Type::Struct(map) = ty else { unreachable!("a map is a struct") };
        let Type::Struct(entry) = self.element_of(self.types[map].fields[0].ty) else { unreachable!("so is an entry") };
        entry
    }

    pub fn map_entry(&mut self, entries: &View, index: Value, ty: Type) -> MapEntry {
        let id = self.map_entry_type(ty);
        let address = self.advance(entries, index, None, Type::Struct(id));
        let [key, value, hash] = [0, 1, 2].map(|field| self.mir.offset(address, self.types[id].fields[field].offset));
        MapEntry { key, value, hash }
    }
}
