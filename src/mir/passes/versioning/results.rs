//! A value that is used after its loop now comes from either path. Both store it in a slot, and each use loads it.

use la_arena::ArenaMap;

use crate::mir::passes::copy::Copies;
use crate::mir::{Access, BlockId, Body, Instruction, Loop, Op, Site, Value};

pub fn join(body: &mut Body, versioned: &[(&Loop, Copies)]) {
    let mut homes = ArenaMap::<Value, _>::default();
    for version @ (_, copies) in versioned {
        homes.extend(copies.values.keys().map(|&value| (value, version)));
    }
    let mut slots = ArenaMap::<Value, Value>::default();
    for block in body.order.clone() {
        let mut code = Vec::new();
        let mut reload = |body: &mut Body, code: &mut Vec<Value>, value: Value, site: Site| {
            let Some((_, copies)) = homes.get(value).filter(|(home, _)| !home.contains(block)) else { return value };
            let (ty, slot) = (body.type_of(value), *slots.entry(value).or_insert_with(|| body.new_slot_for(value)));
            slots.insert(copies.values[&value], slot);
            let load = body.instructions.alloc(Instruction { op: Op::Load(slot, Access::Untyped), ty: Some(ty), site });
            code.push(load);
            load
        };
        for value in std::mem::take(&mut body[block].code) {
            let Instruction { mut op, site, .. } = body[value].clone();
            op.map_operands(|operand| reload(body, &mut code, operand, site));
            body[value].op = op;
            code.push(value);
        }
        let (mut exit, site) = (body[block].exit.clone(), body[block].exit_site);
        exit.map_operands(|operand| reload(body, &mut code, operand, site));
        (body[block].code, body[block].exit) = (code, exit);
    }
    for block in body.order.clone() {
        store_results(body, block, &slots);
    }
}

fn store_results(body: &mut Body, block: BlockId, slots: &ArenaMap<Value, Value>) {
    let site = body[block].exit_site;
    for value in [&body[block].phis[..], &body[block].code].concat() {
        if let Some(&address) = slots.get(value) {
            let op = Op::Store { address, value, access: Access::Untyped };
            let store = body.instructions.alloc(Instruction { op, ty: None, site });
            body[block].code.push(store);
        }
    }
}
