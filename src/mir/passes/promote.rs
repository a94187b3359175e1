//! Turns a slot that is only loaded and stored whole into values, with a phi where two of them meet.
//!
//! ```text
//!          store 1 to %x                           branch %c, then, end(1)
//!          branch %c, then, end          then:     jump end(2)
//! then:    store 2 to %x                 end(%x):  return %x
//!          jump end
//! end:     %0 = load %x
//!          return %0
//! ```

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::scoped::ScopedMap;
use super::simplify::live_values;
use crate::mir::{Access, BlockId, Body, Cfg, Instruction, Op, Scalar, Value};

/// Many variables that change in the arms of one `switch` would need arguments by the square of their number. So
/// a body gets at most this many for each of its instructions, and its other slots stay in memory.
const ARGUMENTS_PER_INSTRUCTION: usize = 16;

/// How a slot is used.
#[derive(Default)]
struct Variable {
    ty: Option<Scalar>,
    /// Its address is used, or it is seen as two types.
    needs_memory: bool,
    /// A debugger reads it, so its stores stay.
    is_described: bool,
    stores: Vec<BlockId>,
    /// The block of a store that comes before every other use. No phi is needed outside what that dominates.
    declaration: Option<BlockId>,
}

pub fn run(body: &mut Body) {
    let cfg = Cfg::of(body);
    let mut variables = find_variables(body, &cfg);
    if variables.values().all(|variable| variable.needs_memory) {
        return;
    }
    let phis = place_phis(body, &cfg, &mut variables);
    rename(body, &cfg, &variables, &phis);
    if variables.values().any(|variable| variable.is_described) {
        shadow_phis(body, &variables, &phis);
    }
}

fn find_variables(body: &Body, cfg: &Cfg) -> ArenaMap<Value, Variable> {
    let mut variables = ArenaMap::<Value, Variable>::default();
    let is_slot = |value: Value| matches!(body[value].op, Op::Slot(..));
    let mut escaped = Vec::new();
    for &block in &body.order {
        for &value in &body[block].code {
            let (slot, ty, is_store) = match body[value].op {
                Op::Load(address, access) if is_slot(address) && access != Access::Volatile => {
                    (address, body.type_of(value), false)
                }
                Op::Store { address, value, access } if is_slot(address) && access != Access::Volatile => {
                    escaped.extend(is_slot(value).then_some(value));
                    (address, body.type_of(value), true)
                }
                Op::Describe(ref described) if is_slot(described.address) => {
                    variables.entry(described.address).or_default().is_described = true;
                    continue;
                }
                ref other => {
                    other.for_each_operand(|operand| escaped.extend(is_slot(operand).then_some(operand)));
                    continue;
                }
            };
            let variable = variables.entry(slot).or_default();
            if variable.ty.is_none() && is_store {
                variable.declaration = Some(block);
            }
            variable.declaration.take_if(|declaration| !cfg.dominates(*declaration, block));
            variable.needs_memory |= *variable.ty.get_or_insert(ty) != ty;
            if is_store && variable.stores.last() != Some(&block) {
                variable.stores.push(block);
            }
        }
        body[block].exit.for_each_operand(|operand| escaped.extend(is_slot(operand).then_some(operand)));
    }
    for slot in escaped {
        variables.entry(slot).or_default().needs_memory = true;
    }
    variables
}

/// For each block, the first blocks on the paths from it that it does not strictly dominate.
fn dominance_frontiers(body: &Body, cfg: &Cfg) -> ArenaMap<BlockId, SmallVec<[BlockId; 2]>> {
    let mut frontiers = ArenaMap::<BlockId, SmallVec<_>>::default();
    for &join in &body.order {
        for &predecessor in cfg.predecessors(join) {
            let above = std::iter::successors(Some(predecessor), |&block| cfg.dominator(block));
            for block in above.take_while(|&block| Some(block) != cfg.dominator(join)) {
                let frontier = frontiers.entry(block).or_default();
                if frontier.last() == Some(&join) {
                    break;
                }
                frontier.push(join);
            }
        }
    }
    frontiers
}

/// Each block's new phis, each after its slot.
type Phis = ArenaMap<BlockId, Vec<(Value, Value)>>;

fn place_phis(body: &mut Body, cfg: &Cfg, variables: &mut ArenaMap<Value, Variable>) -> Phis {
    let (frontiers, mut phis) = (dominance_frontiers(body, cfg), Phis::default());
    let mut budget = ARGUMENTS_PER_INSTRUCTION * body.size();
    for (slot, variable) in variables.iter_mut() {
        variable.needs_memory |= budget == 0;
        let Some(ty) = variable.ty.filter(|_| !variable.needs_memory) else { continue };
        let is_in_scope = |join| variable.declaration.is_none_or(|it| it != join && cfg.dominates(it, join));
        let (mut waiting, mut joins) = (variable.stores.clone(), FxHashSet::default());
        while let Some(block) = waiting.pop() {
            for &join in frontiers.get(block).into_iter().flatten() {
                if is_in_scope(join) && joins.insert(join) {
                    let phi = body.new_phi(join, ty);
                    if let Some(name) = body.names.get(&slot) {
                        body.names.insert(phi, name.trim_end_matches(".addr").into());
                    }
                    phis.entry(join).or_default().push((slot, phi));
                    budget = budget.saturating_sub(cfg.predecessors(join).len());
                    waiting.push(join);
                }
            }
        }
    }
    phis
}

fn rename(body: &mut Body, cfg: &Cfg, variables: &ArenaMap<Value, Variable>, phis: &Phis) {
    let promoted = |slot: Value| variables.get(slot).filter(|variable| !variable.needs_memory);
    let (mut contents, mut loaded) = (ScopedMap::new(), ArenaMap::<Value, Value>::default());
    for &block in &cfg.preorder {
        contents.enter(cfg, block);
        for &(slot, phi) in phis.get(block).into_iter().flatten() {
            contents.insert(slot, phi);
        }
        let mut code = std::mem::take(&mut body[block].code);
        code.retain(|&value| {
            body[value].op.map_operands(|operand| loaded.get(operand).copied().unwrap_or(operand));
            match body[value].op {
                Op::Load(slot, _) if promoted(slot).is_some() => {
                    loaded.insert(value, contents.get(&slot).unwrap_or_else(|| body.zero(body.type_of(value))));
                    false
                }
                Op::Store { address, value, ref mut access } if promoted(address).is_some() => {
                    contents.insert(address, value);
                    *access = Access::Shadow;
                    variables[address].is_described
                }
                _ => true,
            }
        });
        let mut exit = body[block].exit.clone();
        exit.map_operands(|operand| loaded.get(operand).copied().unwrap_or(operand));
        for edge in exit.edges_mut() {
            for &(slot, phi) in phis.get(edge.to).into_iter().flatten() {
                edge.arguments.push(contents.get(&slot).unwrap_or_else(|| body.zero(body.type_of(phi))));
            }
        }
        (body[block].code, body[block].exit) = (code, exit);
    }
}

/// Stores a variable again where its values meet, so that a debugger is right even if an arm or a loop loses its stores.
fn shadow_phis(body: &mut Body, variables: &ArenaMap<Value, Variable>, phis: &Phis) {
    let live = live_values(body);
    for (block, phis) in phis.iter() {
        let site = body[block].code.first().map_or(body[block].exit_site, |&first| body[first].site);
        let mut stores = Vec::new();
        for &(address, value) in phis {
            if variables[address].is_described && live.contains_idx(value) {
                let op = Op::Store { address, value, access: Access::Shadow };
                stores.push(body.instructions.alloc(Instruction { op, ty: None, site }));
            }
        }
        body[block].code.splice(..0, stores);
    }
}
