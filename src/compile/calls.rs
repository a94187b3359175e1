//! Finding each call again in the machine code, with all the calls that it was inlined at.
//!
//! Once a unit is optimised, each call is pointed at a symbol of its own that spells out its sites and its callee,
//! such as `toy.call.7:12,3:toy.median`. The relocation against that symbol shows where the call ended up. Merging
//! notes the return address, and points the call at its real callee. So traces cost no instruction, and no DWARF.

use std::io::Write;

use rustc_hash::FxHashMap;

use crate::llvm::{CallLocation, VerifiedModule};
use crate::options::DebugInfo;
use crate::plan::{Plan, Sites};

const PREFIX: &str = "toy.call.";

/// What a call's symbol says.
pub struct Label<'a> {
    /// Innermost first.
    pub sites: Vec<u32>,
    pub callee: &'a [u8],
}

impl<'a> Label<'a> {
    /// `None` for any other symbol.
    pub fn parse(symbol: &'a [u8]) -> Option<Self> {
        let mut parts = symbol.strip_prefix(PREFIX.as_bytes())?.splitn(3, |&byte| byte == b':').skip(1);
        let (sites, callee) = (str::from_utf8(parts.next()?).ok()?, parts.next()?);
        Some(Self { sites: sites.split_terminator(',').map(|site| site.parse().ok()).collect::<Option<_>>()?, callee })
    }
}

pub fn label_calls(module: &mut VerifiedModule, plan: &Plan, sites: &Sites) {
    let by_position = (plan.options.debug_info != DebugInfo::None).then(|| sites_by_position(plan, sites));
    let site_at = |&CallLocation { file, line, column }: &CallLocation| match &by_position {
        Some(sites) => sites.get(&(file.to_vec(), line, column)).copied(),
        None => line.checked_sub(1),
    };
    let mut count = 0;
    module.rename_callees(|callee, locations| {
        count += 1;
        let mut symbol = format!("{PREFIX}{count}:").into_bytes();
        for site in locations.iter().filter_map(site_at) {
            write!(symbol, "{site},").expect("memory can be written");
        }
        symbol.push(b':');
        symbol.extend(callee);
        symbol
    });
}

/// With `-g`, locations are real ones. LLVM drops a column that does not fit 16 bits.
fn sites_by_position(plan: &Plan, sites: &Sites) -> FxHashMap<(Vec<u8>, u32, u32), u32> {
    let mut found = FxHashMap::default();
    for (index, frame) in (0..).zip(&sites.frames).filter(|(_, frame)| frame.function.is_some() && !frame.starts_trace)
    {
        let file = plan.sources.file_of(frame.span);
        let position = file.position(frame.span.start);
        let column = u16::try_from(position.column).unwrap_or(0);
        found.entry((file.name().as_bytes().to_vec(), position.line, column.into())).or_insert(index);
    }
    found
}
