//! MIR, IR and assembly in one form: functions made of rows, and the data that they use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Line, Lines};
use super::stages::{is_from_library, source_name};
use crate::llvm::{FunctionListing, InstructionListing};
use crate::mir::{self, Instance};
use crate::plan::Plan;

/// What one pane shows.
pub struct Code {
    pub functions: Vec<Function>,
    pub data: Vec<Row>,
}

pub struct Function {
    pub name: String,
    /// The first is its heading.
    pub rows: Vec<Row>,
}

pub struct Row {
    pub text: String,
    pub line: Option<Line>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Heading,
    Label,
    Phi,
    Check,
    Plain,
}

impl Row {
    pub fn new(kind: Kind, text: impl Into<String>, line: Option<Line>) -> Self {
        Self { text: text.into(), line, kind }
    }
}

impl Function {
    pub fn line(&self) -> Option<Line> {
        self.rows.first()?.line
    }

    pub fn lines(&self) -> FxHashSet<Line> {
        self.rows.iter().filter_map(|row| row.line).collect()
    }
}

pub fn mir(plan: &Plan, lines: &Lines) -> Code {
    let list = |&instance: &Instance| {
        let (Instance::Source(id) | Instance::LargeFrame(id) | Instance::Specialized(id, _)) = instance else {
            return None;
        };
        let (function, first_line) = (&plan.mir[instance], lines.at(plan.program[id].span));
        let body = function.body.as_ref().filter(|_| lines.is_whole() || first_line.is_some())?;
        let row = |printed: mir::print::Line| {
            let line = || lines.at(lines.shown_span(body, printed.site?)?);
            match printed.part {
                mir::print::Part::Header => Row::new(Kind::Heading, &printed.text, first_line),
                mir::print::Part::Label => Row::new(Kind::Label, &printed.text, line()),
                mir::print::Part::Check => Row::new(Kind::Check, &printed.text, line()),
                mir::print::Part::Other => Row::new(Kind::Plain, &printed.text, line()),
            }
        };
        let rows = mir::print::lines(function, plan.program, plan.sources).into_iter().map(row).collect();
        Some(Function { name: source_name(&plan.symbol(instance)), rows })
    };
    let own = plan.units[0].functions.iter().filter(|&&instance| !is_from_library(instance, plan));
    Code { functions: own.filter_map(list).collect(), data: Vec::new() }
}

pub fn ir(function: &FunctionListing, lines: &Lines) -> Function {
    let mut rows = vec![Row::new(Kind::Heading, &function.header, lines.of_function(function))];
    for (block, instructions) in function.blocks.iter().zip(instructions(function, lines)) {
        rows.push(Row::new(Kind::Label, format!("{}:", block.label), None));
        rows.extend(
            instructions.into_iter().map(|row| Row { text: format!("  {}", row.text.replace('\n', "\n  ")), ..row }),
        );
    }
    rows.push(Row::new(Kind::Plain, "}", None));
    Function { name: source_name(&function.name), rows }
}

/// Each block's instructions. Passes make some with no place in the source. Such a phi goes with the code that works
/// out its value, and anything else with the code after it, or else with the function's first line.
pub fn instructions(function: &FunctionListing, lines: &Lines) -> Vec<Vec<Row>> {
    let own_line = |it: &InstructionListing| lines.named(&it.source_file, it.source_line);
    let all = function.blocks.iter().flat_map(|block| &block.instructions);
    let values: FxHashMap<_, _> = all.filter_map(|it| Some((it.text.split_once(" = ")?.0, own_line(it)?))).collect();
    let mut blocks = Vec::new();
    for (index, block) in function.blocks.iter().enumerate() {
        let (mut rows, mut next_line) = (Vec::new(), None);
        for instruction in block.instructions.iter().rev() {
            let value_line = || instruction.incoming.iter().find_map(|(value, _)| values.get(&**value).copied());
            let line = match instruction.source_line {
                Some(_) => own_line(instruction),
                None if index == 0 => lines.of_function(function),
                None => value_line().or(next_line).or_else(|| lines.of_function(function)),
            };
            next_line = own_line(instruction).or(next_line);
            let kind = if instruction.incoming.is_empty() { Kind::Plain } else { Kind::Phi };
            rows.push(Row::new(kind, &instruction.text, line));
        }
        rows.reverse();
        blocks.push(rows);
    }
    blocks
}
