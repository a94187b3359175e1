//! Globals, texts and constants. Those of the run-time support are left out, as its functions are.

use rustc_hash::FxHashMap;

use super::code::{Function, Kind, Row};
use super::lines::{Line, Lines};
use super::stages::is_runtime_support;
use crate::plan::{Plan, SITES_SYMBOL};

/// An initial value can be of any size.
const MOST_ROWS: usize = 12;
const MOST_LETTERS: usize = 300;

pub struct Datum {
    pub symbol: String,
    pub rows: Vec<String>,
}

/// The symbols of the globals on the page, and where each is declared.
pub type Declared = FxHashMap<String, Line>;

pub fn declared(plan: &Plan, lines: &Lines) -> Declared {
    plan.globals.iter().filter_map(|&id| Some((plan.global_symbol(id), lines.at(plan.program[id].span)?))).collect()
}

/// Each is a line such as `@name = global i32 3, align 4`.
pub fn of_ir(module: &str) -> Vec<Datum> {
    let datum = |text: &str| {
        let symbol = text.strip_prefix('@')?.split_once(" = ")?.0.trim_matches('"').into();
        Some(Datum { symbol, rows: vec![text.rsplit_once(", !dbg !").map_or(text, |(start, _)| start).into()] })
    };
    module.lines().filter_map(datum).collect()
}

/// The data that the user declared, which go with that line, and those that the functions use, with the first use.
pub fn rows(data: Vec<Datum>, declared: &Declared, functions: &[Function]) -> Vec<Row> {
    let mut uses = FxHashMap::default();
    for row in functions.iter().flat_map(|function| &function.rows[1..]) {
        for word in row.text.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '_' | '.')) {
            let line: &mut Option<Line> = uses.entry(word).or_default();
            *line = line.or(row.line);
        }
    }
    let mut rows = Vec::new();
    for Datum { symbol, rows: texts } in data {
        let name = symbol.strip_prefix(".L").unwrap_or(&symbol);
        let line = declared.get(name).map(|&line| Some(line)).or_else(|| uses.get(&*symbol).copied());
        let Some(line) = line.filter(|_| !is_runtime_support(name) && name != SITES_SYMBOL) else { continue };
        rows.extend(texts.iter().take(MOST_ROWS).map(|text| Row::new(Kind::Plain, shortened(text), line)));
        if texts.len() > MOST_ROWS {
            rows.push(Row::new(Kind::Plain, "  ...", line));
        }
    }
    rows
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(MOST_LETTERS).map_or(text.into(), |(end, _)| format!("{} ...", &text[..end]))
}
