//! Run-time checks, and the table of the sites that they report.
//!
//! ```text
//! check i < n else fail_index(i, n)    becomes    if (!(i < n)) fail_index(i, n, &sites[2])
//! ```
//!
//! A function's table has a row of three `int`s for each site: how far on the file's name is, the line and the column.

use rustc_hash::FxHashMap;

use super::function::Translator;
use super::unit::Unit;
use crate::llvm::{Cast, Value};
use crate::mir::{Body, Function, Instance, Op, Overflow};
use crate::source::{FileId, Span};
use crate::typed::Runtime;

const ROW: usize = 12;

pub struct SiteTable<'m> {
    address: Option<Value<'m>>,
    rows: FxHashMap<u32, usize>,
}

impl<'m> SiteTable<'m> {
    pub fn new(unit: &Unit<'m>, function: &Function, body: &Body) -> Self {
        let (mut rows, mut spans) = (FxHashMap::default(), Vec::new());
        for instruction in body.code().map(|value| &body[value]) {
            if matches!(instruction.op, Op::Check(_) | Op::Arithmetic(_, Overflow::Checked, ..) | Op::Site) && (instruction.site.span != Span::default() || !function.signature.takes_site) {
                rows.entry(instruction.site.span.start).or_insert_with(|| {
                    spans.push(instruction.site.span);
                    spans.len() - 1
                });
            }
        }
        let table = || unit.read_only(".sites", unit.module.const_bytes(&encode(unit, &spans)), 4);
        Self { address: (!spans.is_empty()).then(table), rows }
    }
}

fn encode(unit: &Unit, spans: &[Span]) -> Vec<u8> {
    let (sources, mut rows, mut names) = (unit.plan.sources, Vec::new(), Vec::new());
    let mut name_offsets = FxHashMap::<FileId, usize>::default();
    for &span in spans {
        let file = sources.file_id(span);
        let name = *name_offsets.entry(file).or_insert_with(|| {
            let offset = spans.len() * ROW + names.len();
            names.extend(sources[file].name().bytes().chain([0]));
            offset
        });
        let position = sources[file].position(span.start);
        rows.extend(
            [(name - rows.len()) as u32, position.line, position.column].into_iter().flat_map(u32::to_le_bytes),
        );
    }
    [rows, names].concat()
}

/// The value of a condition that stops the program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FailsIf {
    True,
    False,
}

impl<'m> Translator<'m, '_> {
    pub fn site_address(&mut self, span: Span) -> Value<'m> {
        if let (true, Some(&passed)) = (span == Span::default() && self.function.signature.takes_site, self.body.parameters.last()) {
 return self.value(passed);
}
        let table = self.sites.address.expect("the function has sites");
        self.builder.byte_offset(table, (self.sites.rows[&span.start] * ROW) as u64)
    }

    /// A branch to a cold block, which calls one of the prelude's functions.
    pub fn check(&mut self, test: Value<'m>, fails_if: FailsIf, failure: Runtime, details: &[Value<'m>], span: Span) {
        let function = self.builder.function();
        let (fails, passes) = (function.append_block(failure.name()), function.append_block("ok"));
        match fails_if {
            FailsIf::True => self.builder.cond_br(test, fails, passes),
            FailsIf::False => self.builder.cond_br(test, passes, fails),
        }
        self.builder.position_at_end(fails);
        let callee = self.unit.callee(Instance::runtime(self.unit.plan.program, failure));
        let row = self.site_address(span);
        let mut site = self.builder.cast(Cast::PtrToInt, row, self.unit.module.int_type(64));
        // The prelude's `Site` is a struct, which AArch64 passes as an array of registers.
        if let Some(&array) = callee.prototype.signature.params.last().filter(|ty| !ty.is_int()) {
            site = self.bundle(array, &[site]);
        }
        self.builder.call_function(callee.function, &[details, &[site]].concat());
        self.builder.unreachable();
        self.cold.push(fails);
        self.builder.position_at_end(passes);
    }
}
