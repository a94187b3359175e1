//! Whether a value could change while it is borrowed. If it cannot, it needs no copy, no hold and no loan.
//!
//! ```text
//! for (string name : names) count += len(name)     nothing here writes `names`, so `name` is the element itself
//! show(names[0], names)                            `show` might push, so `names` is lent for the call
//! ```

use la_arena::IdxRange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::{Builder, Operand};
use super::readiness::function_in;
use crate::options::Product;
use crate::typed::*;

/// A longer expression is taken to change everything, so that each question takes a bounded time.
const MOST_EXPRS: usize = 1000;
/// The same for a function that writes more globals.
const MOST_GLOBALS: usize = 32;

/// The variable that a place is part of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Local(LocalId),
    Global(GlobalId),
    /// Something of this type that the caller chose: its own variable, or a global, or a part of either.
    Outside(Type),
    /// Nothing else can name it.
    Temporary,
    Unknown,
}

/// The code during which something stays borrowed.
#[derive(Clone)]
pub enum Extent {
    Expr(ExprId),
    /// The body of a `for` over a collection.
    Loop(IdxRange<Expr>),
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Any,
    /// One that can move the elements of a list or a map.
    Resize,
}

/// What the whole program does to the globals that own memory.
pub struct GlobalUses {
    /// Those that each function may write, itself or through others. `None` stands for all of them.
    writes: FxHashMap<FunctionId, Option<Vec<GlobalId>>>,
    /// Those that some function names, other than the top-level code.
    pub shared: FxHashSet<GlobalId>,
}

impl GlobalUses {
    /// `is_open` tells whether C may know of a function to call back.
    pub fn of(program: &Program, product: Product, is_open: bool) -> Self {
        let mut uses = Self { writes: FxHashMap::default(), shared: FxHashSet::default() };
        let mut callers = FxHashMap::<FunctionId, Vec<FunctionId>>::default();
        for id in functions_that_may_write(program, product) {
            let function = &program[id];
            let is_foreign = function.body.is_none() && function.origin != Origin::Prelude;
            if (is_foreign && is_open) || product.host_function(id).is_some() {
                uses.add(id, None);
            }
            let Some(body) = &function.body else { continue };
            for (_, expr) in body.exprs.iter() {
                match expr.kind {
                    ExprKind::Call(callee, _) | ExprKind::Function(callee) => {
                        callers.entry(callee).or_default().push(id)
                    }
                    ExprKind::Global(global) if Some(id) != program.entry => _ = uses.shared.insert(global),
                    _ => {}
                }
            }
            let written = body.exprs.iter().flat_map(|(expr, _)| written_by(program, body, expr));
            for place in written.chain(body.stmts.values().filter_map(|stmt| bound_writably(body, stmt))) {
                match body[body.root(place)].kind {
                    ExprKind::Global(global) if program.types.owns_memory(program[global].ty) => {
                        uses.add(id, Some(&[global]));
                    }
                    ExprKind::Conditional { .. } | ExprKind::Comma(..) => _ = uses.add(id, None),
                    _ => {}
                }
            }
        }
        let mut changed: Vec<_> = uses.writes.keys().copied().collect();
        while let Some(callee) = changed.pop() {
            let writes = uses.writes[&callee].clone();
            changed.extend(callers.get(&callee).into_iter().flatten().filter(|&&it| uses.add(it, writes.as_deref())));
        }
        uses
    }

    /// Records that a function may write some globals, or with `None` any. Tells whether its set has grown.
    fn add(&mut self, function: FunctionId, globals: Option<&[GlobalId]>) -> bool {
        let entry = self.writes.entry(function).or_insert(Some(Vec::new()));
        let Some(known) = entry else { return false };
        let count = known.len();
        known.extend(globals.into_iter().flatten());
        known.sort();
        known.dedup();
        let has_grown = known.len() > count;
        if globals.is_none() || known.len() > MOST_GLOBALS {
            *entry = None;
        }
        has_grown || entry.is_none()
    }

    fn written_by(&self, function: FunctionId) -> Option<&[GlobalId]> {
        self.writes.get(&function).map_or(Some(&[]), Option::as_deref)
    }
}

/// In the REPL, only those that the entry can reach, since it has all the earlier entries' too. What generated code
/// calls by itself, as for a map or a constant, writes no global.
fn functions_that_may_write(program: &Program, product: Product) -> Vec<FunctionId> {
    if !matches!(product, Product::ReplEntry(_)) {
        return program.functions.iter().map(|(id, _)| id).collect();
    }
    let (mut reached, mut waiting) = (FxHashSet::default(), Vec::from_iter(program.entry));
    while let Some(function) = waiting.pop() {
        if reached.insert(function) {
            waiting.extend(program[function].body.iter().flat_map(|body| body.exprs.values()).filter_map(function_in));
        }
    }
    reached.into_iter().collect()
}

/// The places that one expression writes, itself or through its arguments.
fn written_by(program: &Program, body: &Body, expr: ExprId) -> Vec<ExprId> {
    let mut places: Vec<_> = program.written_places(body, expr).collect();
    match &body[expr].kind {
        ExprKind::Call(_, arguments) | ExprKind::CallParameter(_, arguments) => {
            let is_written = |index| program.parameter_of(body, expr, index).is_none_or(FunctionParameter::is_writable);
            let arrays =
                arguments.iter().enumerate().filter(|&(index, &it)| body[it].ty.is_array() && is_written(index));
            places.extend(arrays.map(|(_, &array)| array));
        }
        ExprKind::Print(print) => {
            if let Sink::Buffer { array, .. } = print.sink {
                places.push(array);
            }
        }
        _ => {}
    }
    places
}

/// The place that a statement makes a writable reference to.
fn bound_writably(body: &Body, stmt: &Stmt) -> Option<ExprId> {
    match stmt.kind {
        StmtKind::Declare(local, place) if body[local].is_reference && !body[local].is_const => place,
        StmtKind::ForEach(ref each) if each.is_writable => Some(each.collection),
        StmtKind::Evaluate(_)
        | StmtKind::Declare(..)
        | StmtKind::Allocate { .. }
        | StmtKind::Block(_)
        | StmtKind::If { .. }
        | StmtKind::Loop(_)
        | StmtKind::ForEach(_)
        | StmtKind::Switch(_)
        | StmtKind::Case(_)
        | StmtKind::Break
        | StmtKind::Continue
        | StmtKind::Return(_) => None,
    }
}

/// Whether a value of one type can be, or lie inside, a value of the other.
pub fn can_contain(types: &Types, whole: Type, part: Type) -> bool {
    let (part, mut seen, mut waiting) = (types.innermost(part), FxHashSet::default(), vec![whole]);
    while let Some(ty) = waiting.pop() {
        match types.innermost(ty) {
            ty if ty == part => return true,
            Type::Struct(id) if seen.insert(id) => waiting.extend(types[id].fields.iter().map(|field| field.ty)),
            Type::List(id) => waiting.push(types[id].element),
            Type::Error
            | Type::Void
            | Type::Number(_)
            | Type::Enum(..)
            | Type::String
            | Type::Struct(_)
            | Type::Array(_)
            | Type::Function(_)
            | Type::Handle(_) => {}
        }
    }
    false
}

impl Builder<'_> {
    pub fn root_of(&self, place: ExprId) -> Root {
        let root = &self.body[self.body.root(place)];
        match root.kind {
            ExprKind::Local(local) => self.root_of_local(local),
            ExprKind::Global(global) => Root::Global(global),
            ExprKind::Assign(..) | ExprKind::Append(..) | ExprKind::Comma(..) => Root::Unknown,
            ExprKind::Conditional { .. } if root.ty.is_array() => Root::Unknown,
            ExprKind::Error
            | ExprKind::Constant(_)
            | ExprKind::Index(..)
            | ExprKind::Lookup(..)
            | ExprKind::Slice { .. }
            | ExprKind::Field(..)
            | ExprKind::Convert(_)
            | ExprKind::Unary(..)
            | ExprKind::Arithmetic(..)
            | ExprKind::Concat(..)
            | ExprKind::Compare(..)
            | ExprKind::Logical(..)
            | ExprKind::Conditional { .. }
            | ExprKind::Extreme(..)
            | ExprKind::Length(_)
            | ExprKind::SizeOf(_)
            | ExprKind::Aggregate(_)
            | ExprKind::List(_)
            | ExprKind::Map(_)
            | ExprKind::Function(_)
            | ExprKind::Null
            | ExprKind::Update(_)
            | ExprKind::Swap(..)
            | ExprKind::Call(..)
            | ExprKind::CallParameter(..)
            | ExprKind::Intrinsic(..)
            | ExprKind::Print(_)
            | ExprKind::Assert(..)
            | ExprKind::Site
            | ExprKind::ProgramArguments
            | ExprKind::Let { .. }
            | ExprKind::Repeat { .. } => Root::Temporary,
        }
    }

    fn root_of_local(&self, local: LocalId) -> Root {
        let Local { ty, is_reference, .. } = self.body[local];
        let own = if is_reference { Root::Outside(ty) } else { Root::Local(local) };
        self.variables.aliases.get(&local).copied().unwrap_or(own)
    }

    /// Whether any of the code in `extent` could change a place. Finding the place itself does not count.
    pub fn may_change(&self, place: ExprId, change: Change, extent: &Extent) -> bool {
        if self.root_of(place) == Root::Temporary {
            return false;
        }
        let changes = |expr| self.expr_may_change(expr, place, change);
        match extent {
            Extent::Expr(whole) => self.any_part(*whole, Some(place), changes),
            // References that the body declares are not bound yet, so nothing is known of them.
            Extent::Loop(exprs) => exprs.clone().any(changes),
            Extent::Unknown => true,
        }
    }

    /// Whether an expression may do more than give a value or stop the program.
    pub fn has_effect(&self, expr: ExprId) -> bool {
        self.any_part(expr, None, |part| match self.body[part].kind {
            ExprKind::Intrinsic(intrinsic, _) => intrinsic != Intrinsic::Hash,
            ExprKind::Call(..) | ExprKind::CallParameter(..) | ExprKind::Print(_) => true,
            _ => self.program.written_places(self.body, part).next().is_some(),
        })
    }

    fn any_part(&self, whole: ExprId, except: Option<ExprId>, test: impl Fn(ExprId) -> bool) -> bool {
        let (mut waiting, mut count) = (vec![whole], 0);
        while let Some(expr) = waiting.pop() {
            if Some(expr) == except {
                continue;
            }
            count += 1;
            if count + waiting.len() > MOST_EXPRS || test(expr) {
                return true;
            }
            self.body[expr].kind.for_each_operand(|operand| waiting.push(operand));
        }
        false
    }

    fn expr_may_change(&self, expr: ExprId, place: ExprId, change: Change) -> bool {
        let root = self.root_of(place);
        let through_function = match self.body[expr].kind {
            ExprKind::Call(function, _) | ExprKind::Function(function) => self.function_may_change(function, root),
            ExprKind::Local(local) if matches!(self.body[local].ty, Type::Function(_)) => {
                match self.locals.get(local) {
                    Some(&Operand::Function { known: Some(function), .. })
                        if self.program[function].captures.is_empty() =>
                    {
                        self.function_may_change(function, root)
                    }
                    _ => !matches!(root, Root::Local(_)),
                }
            }
            _ => false,
        };
        let is_relevant = |&written: &ExprId| written != place && (change == Change::Any || self.may_resize(written));
        let bound = self.is_bound_writably(expr).then_some(expr);
        let mut written = written_by(self.program, self.body, expr).into_iter().chain(bound).filter(is_relevant);
        through_function || written.any(|written| self.places_may_overlap(written, place))
    }

    /// Binding a writable reference counts as a write: it can make a key, and a nested function can use the reference.
    fn is_bound_writably(&self, place: ExprId) -> bool {
        let find_all = || self.body.stmts.values().filter_map(|stmt| bound_writably(self.body, stmt)).collect();
        self.variables.bound_writably.get_or_init(find_all).contains(&place)
    }

    /// Whether a call of a function could change a root other than through its arguments.
    pub fn function_may_change(&self, function: FunctionId, root: Root) -> bool {
        let is_own = matches!(root, Root::Local(_) | Root::Temporary);
        if !self.program[function].captures.is_empty() && (!is_own || self.is_captured(root)) {
            return true;
        }
        let overlaps = |&global: &GlobalId| self.roots_may_overlap(Root::Global(global), root);
        !is_own && self.context.global_uses().written_by(function).is_none_or(|globals| globals.iter().any(overlaps))
    }

    fn is_captured(&self, root: Root) -> bool {
        // A captured reference may stand for any variable.
        let is_captured = |local: &LocalId| self.body[*local].is_captured;
        matches!(root, Root::Local(local) if is_captured(&local)) || self.variables.aliases.keys().any(is_captured)
    }

    /// Whether writing a place can replace a container, or add a key to one.
    fn may_resize(&self, written: ExprId) -> bool {
        let mut path = std::iter::successors(Some(written), |&part| self.body.whole(part));
        self.types.holds_container(self.body[written].ty)
            || path.any(|it| matches!(self.body[it].kind, ExprKind::Lookup(..)))
    }

    fn places_may_overlap(&self, first: ExprId, second: ExprId) -> bool {
        let path = |place| {
            let mut path: Vec<_> = std::iter::successors(Some(place), |&part| self.body.whole(part)).collect();
            path.reverse();
            path.into_iter().map(|part| &self.body[part].kind)
        };
        // `s.first` and `s.second` are apart, whatever `s` is.
        for pair in path(first).zip(path(second)) {
            match pair {
                (ExprKind::Field(_, one), ExprKind::Field(_, other)) if one != other => return false,
                (ExprKind::Field(..), ExprKind::Field(..)) => {}
                (ExprKind::Local(one), ExprKind::Local(other)) if one == other => {}
                (ExprKind::Global(one), ExprKind::Global(other)) if one == other => {}
                _ => break,
            }
        }
        let root = |place| match self.body[self.body.root(place)].kind {
            ExprKind::Local(local) if self.body[local].is_reference && !self.locals.contains_idx(local) => {
                Root::Unknown
            }
            _ => self.root_of(place),
        };
        self.roots_may_overlap(root(first), root(second))
    }

    pub fn roots_may_overlap(&self, first: Root, second: Root) -> bool {
        let contains = |whole, part| can_contain(self.types, whole, part);
        match (first, second) {
            (Root::Temporary, _) | (_, Root::Temporary) => false,
            (Root::Unknown, _) | (_, Root::Unknown) => true,
            (Root::Outside(one), Root::Outside(other)) => contains(one, other) || contains(other, one),
            (Root::Outside(ty), Root::Global(global)) | (Root::Global(global), Root::Outside(ty)) => {
                contains(self.program[global].ty, ty)
            }
            (Root::Local(_) | Root::Global(_) | Root::Outside(_), _) => first == second,
        }
    }
}
