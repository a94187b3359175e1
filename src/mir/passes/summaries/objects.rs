//! Which pieces of memory may be one and the same, or be copied one to another. They form classes, by union-find.
//!
//! ```text
//! sum(rain); sum(snow)        `rain`, `snow` and the parameter of `sum` are one class
//! strcpy(name, "x")           `name` is in the class of all that is unknown
//! ```

use rustc_hash::FxHashMap;

use super::Cell;
use crate::mir::{Body, Element, External, Instance, Op, Symbol, Value};
use crate::typed::GlobalId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Object {
    /// What code that is not seen may write, and what is reached by an address that was stored or chosen.
    Unknown,
    Global(GlobalId),
    Parameter(Instance, u32),
    /// A slot or an allocation.
    Local(Instance, Value),
}

impl Object {
    pub fn at(function: Instance, body: &Body, mut address: Value) -> Self {
        while let Op::Offset(whole, _) | Op::Element(Element { array: whole, .. }) = body[address].op {
            address = whole;
        }
        match body[address].op {
            Op::Symbol(Symbol::Global(global)) => Self::Global(global),
            Op::Parameter(index) => Self::Parameter(function, index),
            Op::Slot(..) => Self::Local(function, address),
            Op::Call(ref call) if call.callee == Instance::External(External::Calloc) => Self::Local(function, address),
            _ => Self::Unknown,
        }
    }
}

#[derive(Default)]
pub struct Objects {
    parents: FxHashMap<Object, Object>,
    /// How many others each class has. The smaller joins the larger, so that the paths stay short.
    sizes: FxHashMap<Object, usize>,
}

impl Objects {
    fn class(&self, mut object: Object) -> Object {
        while let Some(&parent) = self.parents.get(&object) {
            object = parent;
        }
        object
    }

    pub fn join(&mut self, first: Object, second: Object) {
        let size = |class| self.sizes.get(&class).map_or(1, |others| others + 1);
        let mut classes = [first, second].map(|object| self.class(object));
        classes.sort_by_key(|&class| (class == Object::Unknown, size(class)));
        let ([smaller, larger], moved) = (classes, size(classes[0]));
        if smaller != larger {
            self.parents.insert(smaller, larger);
            *self.sizes.entry(larger).or_default() += moved;
        }
    }

    /// The one name of a cell.
    pub fn resolve(&self, cell: Cell) -> Cell {
        match cell {
            Cell::Memory(object, number) => Cell::Memory(self.class(object), number),
            Cell::Parameter(..) | Cell::Result(_) => cell,
        }
    }
}
