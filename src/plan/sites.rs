//! The sites of faults and calls, and the table that says where in the source they are.
//!
//! Code knows a site only by its index in the unit, so an edit that moves code leaves its object as it was.
//! The table is made when units are merged, and `runtime/trace.toy` reads it. It is made of `int`s, and an
//! offset counts from the `int` that holds it.
//!
//! | Part | Holds |
//! |---|---|
//! | header | the offsets of the first call, and of the end of the calls |
//! | site | the offset of its function, the line and the column |
//! | function | the offsets of its file's name, its own name and the header; and its name again, if its sites start traces |
//! | chain | the offset of each site that one machine call stands for, innermost first, and then 0 |
//! | call | the offset of a return address, and how far its chain is from the header |

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Division, Plan, Unit};
use crate::mir::{Body, External, Indirect, Instance, Op, Purity, Scope, Site, Value};
use crate::options::{Level, Product};
use crate::source::{FileId, Position, Span};
use crate::typed::{FunctionId, Origin, Runtime};

/// What a unit's code calls its own first site.
pub const SITES_SYMBOL: &str = "toy.sites";
pub const SITE_BYTES: usize = 12;
pub const HEADER_BYTES: usize = 8;

/// A place in one function of the source.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame {
    pub span: Span,
    /// `None` if traces leave it out.
    pub function: Option<FunctionId>,
    /// Whether it is a check that nothing can have inlined. Then its call needs no row, as the site says it all.
    pub starts_trace: bool,
}

/// The sites of one unit.
#[derive(Default)]
pub struct Sites {
    pub frames: Vec<Frame>,
    /// Each instruction has a frame of its own, and then one for each call that it is inlined at.
    indices: FxHashMap<(Instance, Value), Range<u32>>,
}

impl Sites {
    /// `None` if the instruction can neither fail nor lead to a fault.
    pub fn of(&self, function: Instance, instruction: Value) -> Option<Range<u32>> {
        self.indices.get(&(function, instruction)).cloned()
    }
}

impl Plan<'_> {
    /// Whether a fault can say which calls led to it. A listing is spared the means.
    pub fn traces_calls(&self) -> bool {
        // A later entry may fail below this one's calls.
        let may_fail = matches!(self.options.product, Product::ReplEntry(_))
            || self.mir.index_of(Instance::runtime(self.program, Runtime::Stop)).is_some();
        self.division == Division::Parallel && may_fail
    }

    /// Whether units use the table that merging makes. A listing has its own.
    pub fn shares_sites(&self) -> bool {
        self.division == Division::Parallel
    }

    pub fn sites(&self, unit: &Unit) -> Sites {
        let (mut sites, traces_calls) = (Sites::default(), self.traces_calls());
        for (function, body) in self.definitions(unit) {
            for value in body.code() {
                let has_site = match &body[value].op {
                    Op::Call(call) => traces_calls && self.may_reach_toy(call.callee),
                    op => op.purity() == Purity::MayFault || *op == Op::Site,
                };
                if has_site {
                    let first = sites.frames.len() as u32;
                    self.add_frames(function, body, value, &mut sites.frames);
                    if let [only] = &mut sites.frames[first as usize..] {
                        only.starts_trace = unit.level == Level::O0 && body[value].op.purity() == Purity::MayFault;
                    }
                    sites.indices.insert((function, value), first..sites.frames.len() as u32);
                }
            }
        }
        sites
    }

    /// The program's own C functions may call back, and so may the host's.
    fn may_reach_toy(&self, callee: Instance) -> bool {
        match callee {
            Instance::External(function) => function == External::HostCall,
            Instance::Kernel(..) | Instance::Indirect(Indirect::Words) => false,
            Instance::Glue(..) => self.mir[callee].signature.takes_site,
            Instance::Thunk(..) | Instance::ThunkForC(_) | Instance::Indirect(_) => true,
            _ => !self.is_runtime(callee) || callee.source().is_some_and(|id| self.program[id].body.is_some()),
        }
    }

    fn add_frames(&self, instance: Instance, body: &Body, value: Value, frames: &mut Vec<Frame>) {
        let mut callee = if let Op::Call(call) = &body[value].op { call.callee.source() } else { None };
        let tests_stack = matches!(&body[value].op, Op::Check(check) if check.failure == Runtime::FailStack);
        let mut next = Some(body[value].site);
        while let Some(site) = next {
            let (function, call) = enclosing_function(body, site);
            let is_stub = call.is_none() && matches!(instance, Instance::Export(_) | Instance::HostEntry(_));
            let shown = function.filter(|&function| !is_stub && !tests_stack && self.is_shown(function, callee));
            frames.push(Frame { span: site.span, function: shown, starts_trace: false });
            (next, callee) = (call, function);
        }
    }

    /// The user wrote neither built-in code, nor the call that starts `main`.
    fn is_shown(&self, function: FunctionId, callee: Option<FunctionId>) -> bool {
        match self.program[function].origin {
            Origin::Prelude | Origin::Library => false,
            Origin::Toy | Origin::Kaleidoscope => true,
            Origin::TopLevel => {
                let is_main = |callee: FunctionId| &*self.program[callee].name == "main";
                matches!(self.options.product, Product::ReplEntry(_)) || !callee.is_some_and(is_main)
            }
        }
    }
}

/// The function of the source that a site is in, and the call that it is inlined at.
fn enclosing_function(body: &Body, mut site: Site) -> (Option<FunctionId>, Option<Site>) {
    loop {
        match body[site.scope] {
            Scope::Hidden => return (None, None),
            Scope::Function { function, call } => return (Some(function), call),
            Scope::Block(outer) => site = outer,
        }
    }
}

/// All of the table but its calls, which need relocations.
pub struct SiteTable {
    pub bytes: Vec<u8>,
    /// Where each unit's sites start.
    pub starts: Vec<usize>,
    /// For each site that traces show, the first with the same frame. So copies of a call count as one.
    originals: Vec<Option<usize>>,
}

impl SiteTable {
    pub fn new(plan: &Plan, units: &[&Sites]) -> Self {
        let count: usize = units.iter().map(|sites| sites.frames.len()).sum();
        let mut table =
            Self { bytes: vec![0; HEADER_BYTES + count * SITE_BYTES], starts: Vec::new(), originals: Vec::new() };
        let (mut functions, mut texts) = (FxHashMap::<(FileId, _, _), usize>::default(), FxHashMap::default());
        let mut originals = FxHashMap::with_capacity_and_hasher(count, Default::default());
        let mut row = HEADER_BYTES;
        for sites in units {
            table.starts.push(row);
            for &frame in &sites.frames {
                let file = plan.sources.file_id(frame.span);
                let function = *functions.entry((file, frame.function, frame.starts_trace)).or_insert_with(|| {
                    let name = frame.function.map_or("", |function| &plan.program[function].name);
                    table.add_function([&plan.sources[file].name(), name], frame, &mut texts)
                });
                let Position { line, column } = plan.sources[file].position(frame.span.start);
                let fields = [(function - row) as u32, line, column].map(u32::to_le_bytes);
                table.bytes[row..row + SITE_BYTES].copy_from_slice(fields.as_flattened());
                let is_in_chains = frame.function.is_some() && !frame.starts_trace;
                table.originals.push(is_in_chains.then(|| *originals.entry(frame).or_insert(row)));
                row += SITE_BYTES;
            }
        }
        table
    }

    fn add_function(&mut self, names: [&str; 2], frame: Frame, texts: &mut FxHashMap<String, usize>) -> usize {
        let [file, name] = names.map(|text| {
            *texts.entry(text.into()).or_insert_with(|| {
                let start = self.bytes.len();
                self.bytes.extend(text.bytes());
                self.bytes.resize((self.bytes.len() + 1).next_multiple_of(4), 0);
                start
            })
        });
        let start = self.bytes.len();
        for target in [file, name, 0] {
            push_offset(&mut self.bytes, target);
        }
        if frame.starts_trace && frame.function.is_some() {
            push_offset(&mut self.bytes, name);
        } else {
            self.bytes.extend([0; 4]);
        }
        start
    }

    /// Adds a chain of one unit's sites, and says where, unless traces show none of them.
    pub fn add_chain(&mut self, unit: usize, sites: &[u32]) -> Option<usize> {
        let (start, first) = (self.bytes.len(), (self.starts[unit] - HEADER_BYTES) / SITE_BYTES);
        for row in sites.iter().filter_map(|&site| self.originals[first + site as usize]) {
            push_offset(&mut self.bytes, row);
        }
        if self.bytes.len() == start {
            return None;
        }
        self.bytes.extend([0; 4]);
        Some(start)
    }
}

fn push_offset(bytes: &mut Vec<u8>, target: usize) {
    bytes.extend((target as i32 - bytes.len() as i32).to_le_bytes());
}
