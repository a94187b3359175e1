//! The library's items, and the bodies that are checked only if they are reached: its own, and those of instances.

use rustc_hash::FxHashMap;

use super::{InstanceId, ItemId, Node};
use crate::check::scopes::{Namespace, Resolution};
use crate::check::{Context, Purpose};
use crate::load::ParsedFile;
use crate::source::{FileId, Span};
use crate::syntax::ast::{self, Name};
use crate::typed::*;

#[derive(Default)]
pub struct Bodies {
    deferred: FxHashMap<FunctionId, Deferred>,
    reached: Vec<FunctionId>,
    /// Those that the latest batch checked. If it is not kept they may have errors, to be reported again.
    recent: Vec<(FunctionId, Deferred)>,
    /// The maps that lack their functions, each with what asked for it.
    maps: Vec<(StructId, Span, Option<InstanceId>)>,
}

impl Bodies {
    pub(super) fn keep_batch(&mut self) {
        self.recent.clear();
    }

    pub(super) fn forget_batch(&mut self) {
        self.deferred.extend(self.recent.drain(..));
    }
}

#[derive(Clone, Copy)]
struct Deferred {
    written: ast::FunctionId,
    file: FileId,
    instance: Option<InstanceId>,
}

impl Context<'_> {
    pub fn collect_library(&mut self, files: &[ParsedFile]) {
        let first = self.items.all.len();
        for file in files {
            for &statement in &file.statements {
                self.in_file(file.id).collect(statement);
            }
        }
        if self.purpose == Purpose::Edit {
            let new = self.items.all.iter().skip(first).filter(|(_, item)| item.linkage == Linkage::Public);
            for (item, span) in new.map(|(id, item)| (id, item.primary.span)).collect::<Vec<_>>() {
                if let Resolution::Generic(generic) = self.resolve(item, span) {
                    self.check_generic(generic);
                }
            }
        }
    }

    /// Of the library's functions that share a name, the one for a number of arguments. Anything else stays as it is.
    pub fn overload(&mut self, found: (Resolution, Span), name: Name, count: usize) -> (Resolution, Span) {
        let Some(items @ [first, _, ..]) = self.items.library.get(&(Namespace::Value, name.symbol)).map(Vec::as_slice)
        else {
            return found;
        };
        if self.items.all[*first].primary.span != found.1 {
            return found;
        }
        let distance = |&item: &ItemId| match self.items.all[item].primary.node {
            Node::Function(id) => self.ast[id].parameters.len().abs_diff(count),
            _ => usize::MAX,
        };
        let nearest = items.iter().copied().min_by_key(distance).expect("there are several");
        self.refer_to(Resolution::Item(nearest), name.span, name)
    }

    pub fn is_from_library(&self, function: FunctionId) -> bool {
        let span = self.program[function].span;
        self.sources.is_built_in(span) && !self.sources.is_in_prelude(span)
    }

    /// A function of a loaded file, or its instance for some types, which is about to be called.
    pub fn library_function(&mut self, name: &str, types: &[Type], span: Span) -> Option<FunctionId> {
        let symbol = self.ast.symbols.get(name).expect("the library has it");
        let item = self.items.library[&(Namespace::Value, symbol)][0];
        let resolution =
            if types.is_empty() { self.resolve(item, span) } else { self.instantiate(item, types.into(), span) };
        let Resolution::Function(function) = resolution else { return None };
        self.reach(function);
        Some(function)
    }

    /// The prelude's `stdin`, whatever the program means by that name.
    pub fn standard_input(&mut self, span: Span) -> GlobalId {
        let symbol = self.ast.symbols.get("stdin").expect("the prelude has it");
        let item = self.items.prelude[&(FileId::PRELUDE, (Namespace::Value, symbol))];
        let Resolution::Global(global) = self.resolve(item, span) else { unreachable!("it is a variable") };
        global
    }

    /// Whether it is the prelude's `String`.
    pub fn is_string_layout(&self, ty: Type) -> bool {
        ty == self.program.runtime_parameter(Runtime::Lengthen, 0)
    }

    pub(super) fn defer_body(
        &mut self,
        function: FunctionId,
        written: ast::FunctionId,
        file: FileId,
        instance: Option<InstanceId>,
    ) {
        self.items.bodies.deferred.insert(function, Deferred { written, file, instance });
    }

    /// Notes that a function is called or passed.
    pub fn reach(&mut self, function: FunctionId) {
        if self.items.bodies.deferred.contains_key(&function) {
            self.items.bodies.reached.push(function);
        }
    }

    /// Goes depth first, so that a generic which never ends soon meets the limit on depth.
    pub fn check_reached_bodies(&mut self) {
        let mut waiting = Vec::new();
        loop {
            waiting.extend(self.items.bodies.reached.drain(..).rev());
            if let Some(function) = waiting.pop() {
                self.check_deferred_body(function);
            } else if let Some((map, span, instance)) = self.items.bodies.maps.pop() {
                self.in_instance(self.file, instance).give_map_its_functions(map, span);
            } else {
                return;
            }
        }
    }

    pub(super) fn check_deferred_body(&mut self, function: FunctionId) {
        let Some(deferred) = self.items.bodies.deferred.remove(&function) else { return };
        self.items.bodies.recent.push((function, deferred));
        let Deferred { written, file, instance } = deferred;
        match instance {
            Some(instance) => self.with_arguments(instance, |cx| cx.check_body(function, written)),
            None => self.in_instance(file, None).check_body(function, written),
        }
    }

    pub fn is_map(&self, generic: ItemId) -> bool {
        let primary = self.items.all[generic].primary;
        self.sources[primary.file].is_library && self.sources.slice(primary.span) == "map"
    }

    pub(super) fn add_map(&mut self, id: StructId, key: Type, value: Type, span: Span) {
        self.program.types[id].key_and_value = Some((key, value));
        self.items.bodies.maps.push((id, span, self.instance));
    }

    fn give_map_its_functions(&mut self, id: StructId, span: Span) {
        let (key, value) = self.program.types[id].key_and_value.expect("it is a map");
        let functions =
            ["map_find", "map_make", "map_equal"].map(|name| self.library_function(name, &[key, value], span));
        if let [Some(find), Some(make), Some(equal)] = functions {
            self.program.types.maps.insert(id, Map { key, value, find, make, equal });
        }
    }
}
