//! The page: three columns of panes, with the style sheet and the script inside it.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use rayon::prelude::*;

use super::lines::{Lines, MOST_BYTES, MOST_LINES};
use super::{Stages, drawing, rows};
use crate::analysis::Analysis;
use crate::diagnostic::render::printable;
use crate::llvm::FunctionListing;

/// One line of source can make any amount of code.
const MOST_ROWS: usize = 30_000;

/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

struct Pane {
    id: &'static str,
    title: &'static str,
    /// What a newcomer should know about it.
    about: String,
    rows: Vec<Markup>,
    is_open: bool,
}

fn pane(id: &'static str, title: &'static str, about: &str, rows: Vec<Markup>) -> Pane {
    Pane { id, title, about: about.into(), rows, is_open: true }
}

/// `stages` is `None` for a program with errors.
pub fn page(analysis: &Analysis, stages: Option<&Stages>) -> String {
    let lines = Lines::of(analysis);
    let mut columns = vec![syntax_panes(analysis, &lines), Vec::new()];
    if !analysis.diagnostics.is_empty() {
        let about = if stages.is_some() { "" } else { "errors stop the compiler before it writes any IR" };
        columns[1].push(pane("diagnostics", "Diagnostics", about, rows::diagnostics(analysis, &lines)));
    }
    if let Some(stages) = stages {
        columns[1].extend(code_panes(stages, &lines));
        columns.push(graph_panes(stages, &lines).into());
    }
    document(&printable(&lines.files[0].file.name()), &columns, lines.is_whole()).into_string()
}

fn syntax_panes(analysis: &Analysis, lines: &Lines) -> Vec<Pane> {
    let (mut source, mut tokens, mut tree) = (Vec::new(), Vec::new(), Vec::new());
    for shown in &lines.files {
        if lines.files.len() > 1 {
            let heading = html! { p.heading { (printable(&shown.file.name())) } };
            [&mut source, &mut tokens, &mut tree].into_iter().for_each(|rows| rows.push(heading.clone()));
        }
        let source_lines = rows::source_lines(shown);
        source.extend(source_lines.iter().map(rows::source));
        tokens.extend(source_lines.iter().filter_map(rows::tokens));
        tree.extend(rows::tree(analysis, shown));
    }
    vec![
        pane("source", "Source", "", source),
        pane("tokens", "Tokens", "the words that the lexer found", tokens),
        pane("tree", "Tree", "how the parser grouped them", tree),
    ]
}

fn code_panes(stages: &Stages, lines: &Lines) -> [Pane; 3] {
    let ir = |functions: &[FunctionListing]| functions.iter().flat_map(|function| rows::ir(function, lines)).collect();
    let assembly = stages.assembly.iter().flat_map(|function| rows::assembly(function)).collect();
    [
        pane("ir", "IR", "as toyc wrote it", ir(&stages.written)),
        pane("optimised", "Optimised IR", &format!("after LLVM's {}", stages.option), ir(&stages.optimised)),
        pane("assembly", "Assembly", "made from the optimised IR", assembly),
    ]
}

fn graph_panes(stages: &Stages, lines: &Lines) -> [Pane; 2] {
    let figures = |functions: &[FunctionListing]| {
        let mut rows = 0;
        let fits = |function: &&FunctionListing| {
            rows += function.blocks.iter().map(|block| block.instructions.len()).sum::<usize>();
            rows <= MOST_ROWS
        };
        let count = functions.iter().take_while(fits).count();
        let mut figures: Vec<_> = functions[..count].par_iter().map(|it| drawing::figure(it, lines)).collect();
        figures.extend((count < functions.len()).then(left_out));
        figures
    };
    let about = "a box is a basic block; an edge says what each phi becomes";
    let optimised = pane("optimised-graph", "Optimised graph", about, figures(&stages.optimised));
    [pane("graph", "Graph", about, figures(&stages.written)), Pane { is_open: false, ..optimised }]
}

fn left_out() -> Markup {
    html! { p.note { "The rest is too long for this page. " code { "toyc emit" } " prints all of it." } }
}

fn document(name: &str, columns: &[Vec<Pane>], is_whole: bool) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { (name) " · toyc explore" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                (header(name, columns))
                main { @for column in columns { div.column { @for pane in column { (section(pane)) } } } }
                (footer(is_whole))
                // The arrowhead of every edge.
                svg #shapes aria-hidden="true" {
                    marker #arrow viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto-start-reverse" {
                        polygon points="0,0 8,4 0,8" {}
                    }
                }
                script { (PreEscaped(include_str!("page.js"))) }
            }
        }
    }
}

fn header(name: &str, columns: &[Vec<Pane>]) -> Markup {
    html! {
        header {
            h1 { (name) }
            nav aria-label="Panes" {
                @for (index, pane) in columns.iter().flatten().enumerate() {
                    button aria-controls=(pane.id) aria-pressed=(pane.is_open) { kbd { (index + 1) } " " (pane.title) }
                }
            }
            button #theme { "Light / dark" }
        }
    }
}

fn section(pane: &Pane) -> Markup {
    html! {
        section id=(pane.id) hidden[!pane.is_open] {
            h2 { (pane.title) " " small { (pane.about) } span.count {} }
            div.rows tabindex="0" role="group" aria-label=(pane.title) {
                @for row in pane.rows.iter().take(MOST_ROWS) { (row) }
                @if pane.rows.len() > MOST_ROWS { (left_out()) }
                @if pane.rows.is_empty() { p.note { "Nothing." } }
            }
        }
    }
}

fn footer(is_whole: bool) -> Markup {
    html! {
        footer {
            span {
                "Point at any row to see all that came from its line, and click to hold it. "
                kbd { "Tab" } " picks a pane, " kbd { "↑" } kbd { "↓" } " a row, and " kbd { "Esc" } " lets go."
            }
            @if !is_whole {
                strong { "Only the start of this program is shown: at most " (MOST_LINES) " lines or " (MOST_BYTES / 1000) " kB." }
            }
            output {}
        }
    }
}
