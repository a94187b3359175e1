//! Zeroes a large local array only as far as the function gets in it.
//!
//! ```text
//! int digits[4096]         zero digits[0:32]; ready = 32
//! digits[i] = 1            if (i >= ready) { zero digits[ready:2 * i]; ready = 2 * i }
//!                          digits[i] = 1
//! ```
//!
//! A versioned loop needs no test, as its guard has announced the last element that it gets to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DEEPEST_NEST;
use super::counting::CountingLoop;
use crate::mir::{Access, Body, Cfg, Element, Heat, Op, Purity, Scalar, Value, Writer};
use crate::operator::{Arithmetic, Comparison};
use crate::typed::{Number, Types};

/// Less than this is zeroed sooner than the tests would take.
const LARGE: i128 = 2048;
/// About this much is zeroed at once.
const FIRST_BYTES: u64 = 128;

struct Array {
    zero: Value,
    length: u64,
    item_size: u64,
}

/// The arrays that could be zeroed only as far as they are used, if guards announced how far their loops get.
pub fn candidates(body: &Body, types: &Types) -> FxHashSet<Value> {
    suitable_arrays(body, |_| true, types).into_keys().collect()
}

/// Tells whether it has changed anything. If so, there are new slots to promote.
pub fn run(body: &mut Body, announced: &FxHashSet<Value>, types: &Types) -> bool {
    let arrays = suitable_arrays(body, |value| announced.contains(&value), types);
    if arrays.is_empty() {
        return false;
    }
    let mut ready_slots = FxHashMap::default();
    Writer::rewrite(body, |mir, value| {
        match mir[value].op {
            Op::Zero { to, align, .. } if arrays.contains_key(&to) => {
                let (ready, items) = (mir.new_slot(Number::Long), FIRST_BYTES.div_ceil(arrays[&to].item_size));
                let (items, size) = (mir.long(items as i64), mir.long((items * arrays[&to].item_size) as i64));
                mir.store(ready, items, Access::Variable);
                mir[value].op = Op::Zero { to, size, align };
                ready_slots.insert(to, ready);
            }
            Op::Element(element) if arrays.contains_key(&element.array) && !announced.contains(&value) => {
                zero_up_to(mir, element, &arrays[&element.array], ready_slots[&element.array]);
            }
            _ => {}
        }
        mir.keep(value);
    });
    true
}

fn zeroed_array(body: &Body, zero: Value, types: &Types) -> Option<(Value, Array)> {
    let Op::Zero { to, size, .. } = body[zero].op else { return None };
    let Op::Slot(ty, 1) = body[to].op else { return None };
    let length = types.dimensions(ty).next()?.length?;
    let size = body.as_integer(size).filter(|&size| size >= LARGE && size == types.layout(ty).size.into())? as u64;
    Some((to, Array { zero, length, item_size: size / length }))
}

/// An array must be used only by way of its elements, and not in a loop that a test would keep from vectors.
fn suitable_arrays(body: &Body, is_announced: impl Fn(Value) -> bool, types: &Types) -> FxHashMap<Value, Array> {
    let mut arrays: FxHashMap<_, _> = body.code().filter_map(|value| zeroed_array(body, value, types)).collect();
    if arrays.is_empty() || body.loop_depth() > DEEPEST_NEST {
        return FxHashMap::default();
    }
    let (cfg, mut in_plain_loops) = (Cfg::of(body), FxHashSet::default());
    let is_obstacle =
        |value: Value| body[value].op.purity() == Purity::MayFault || matches!(body[value].op, Op::Call(_));
    for natural in cfg.loops(body) {
        if natural.is_innermost(&cfg)
            && CountingLoop::of(body, &cfg, &natural).is_some()
            && !natural.code(body).any(is_obstacle)
        {
            in_plain_loops.extend(natural.code(body).filter(|&value| !is_announced(value)));
        }
    }
    // A slice has no length, nor has an announcement. Only the announcement is never used.
    let (mut used, mut zeroed) = (FxHashSet::default(), FxHashSet::default());
    body.for_each_use(|value| _ = used.insert(value));
    for &block in &body.order {
        for &value in &body[block].code {
            match body[value].op {
                Op::Zero { to, .. } if arrays.get(&to).is_some_and(|it| it.zero == value) => _ = zeroed.insert(to),
                Op::Store { address, value, .. } if zeroed.contains(&address) => _ = arrays.remove(&value),
                Op::Element(Element { array, length, .. })
                    if zeroed.contains(&array)
                        && (length.is_some() || !used.contains(&value))
                        && !in_plain_loops.contains(&value) => {}
                ref other => other.for_each_operand(|operand| _ = arrays.remove(&operand)),
            }
        }
        body[block].exit.for_each_operand(|operand| _ = arrays.remove(&operand));
    }
    arrays
}

/// An announced index may be out of bounds.
fn zero_up_to(mir: &mut Writer, element: Element, array: &Array, slot: Value) {
    let [more, after] = ["zero", "zeroed"].map(|name| mir.new_block(name));
    let (index, ready) = (mir.convert(element.index, Number::Long), mir.load(slot, Scalar::LONG, Access::Variable));
    let is_beyond = mir.compare(Comparison::GreaterOrEqual, index, ready);
    mir.branch(is_beyond, more, after);
    mir.start(more);
    mir[more].heat = Heat::Cold;
    let (length, item_size) = (mir.long(array.length as i64), mir.long(array.item_size as i64));
    let index = mir.min_max(Comparison::Less, index, length);
    let twice = mir.wrapping(Arithmetic::Add, index, index);
    let end = mir.min_max(Comparison::Less, twice, length);
    let items = mir.wrapping(Arithmetic::Subtract, end, ready);
    let size = mir.wrapping(Arithmetic::Multiply, items, item_size);
    let to = mir.compute(Op::Element(Element { index: ready, length: None, ..element }), Scalar::Address);
    mir.push(Op::Zero { to, size, align: 1 }, None);
    mir.store(slot, end, Access::Variable);
    mir.fall_into(after);
}
