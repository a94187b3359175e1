//! Measures the repair of syntax errors: damages one token of a valid program, and looks at the errors.
//!
//! `MUTANTS=N` sets how many are made, `SEED=N` picks another set, and `SHOW=1` prints those that miss.

use std::io::Write;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use toyc::diagnostic::render;
use toyc::source::{Sources, Syntax};

use crate::{analyze, programs_in};

const FOLDERS: [&str; 6] = ["beyond", "c", "faults", "first", "kaleidoscope", "programs"];
const GOAL: f64 = 90.0;

struct Program {
    path: PathBuf,
    text: String,
    tokens: Vec<Range<usize>>,
}

struct Mutant<'a> {
    program: &'a Program,
    text: String,
    damaged_lines: RangeInclusive<usize>,
}

/// An error's line, and its message.
type Error = (usize, String);

fn valid_programs(syntax: Syntax) -> Vec<Program> {
    let paths = FOLDERS.iter().flat_map(|folder| programs_in(&format!("tests/cases/{folder}")));
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).ok().filter(|text| !text.starts_with('\u{feff}'))?;
        let mut sources = Sources::default();
        let id = sources.add(path.clone(), text.clone(), syntax);
        let tokens = toyc::syntax::tokens(&sources[id]).into_iter().map(|(_, span)| sources[id].range_of(span));
        let tokens: Vec<_> = tokens.filter(|range| !range.is_empty()).collect();
        (tokens.len() > 1 && !analyze(&path, &text).has_errors()).then_some(Program { path, text, tokens })
    };
    paths.filter(|path| Syntax::of_path(path) == Some(syntax)).filter_map(read).collect()
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn mutants(programs: &[Program], count: u64) -> impl Iterator<Item = Mutant<'_>> {
    let mut random = fastrand::Rng::with_seed(setting("SEED", 1));
    (0..setting("MUTANTS", count)).map(move |_| mutate(&programs[random.usize(..programs.len())], &mut random))
}

/// Deletes a token, inserts a copy of any token of the program, or swaps two neighbours.
fn mutate<'a>(program: &'a Program, random: &mut fastrand::Rng) -> Mutant<'a> {
    let Program { text, tokens, .. } = program;
    let mut any = |leaving: usize| random.usize(..tokens.len() - leaving);
    let (at, other, first) = (tokens[any(0)].clone(), tokens[any(0)].clone(), any(1));
    let (left, right) = (tokens[first].clone(), tokens[first + 1].clone());
    let (range, new) = match random.u8(..3) {
        0 => (at, String::new()),
        1 => (at.start..at.start, text[other].into()),
        _ => {
            (left.start..right.end, format!("{} {}{}", &text[right.clone()], &text[left.end..right.start], &text[left]))
        }
    };
    // Spaces keep the tokens apart, but must not change the indentation.
    let (before, after) = (&text[..range.start], &text[range.end..]);
    let space = if before.is_empty() || before.ends_with(char::is_whitespace) { "" } else { " " };
    let rest = if new.is_empty() { after.trim_start_matches(' ').into() } else { format!("{new} {after}") };
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    Mutant { program, text: format!("{before}{space}{rest}"), damaged_lines: line(range.start)..=line(range.end) }
}

fn toyc_errors(mutant: &Mutant) -> Vec<Error> {
    let analysis = analyze(&mutant.program.path, &mutant.text);
    let errors = analysis.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    // Drawing them shows that every span is a sound one.
    render::human(
        &mut codespan_reporting::term::termcolor::NoColor::new(Vec::new()),
        analysis.sources(),
        &analysis.diagnostics,
    )
    .unwrap();
    let line = |span| analysis.sources().file_of(span).position(span.start).line as usize;
    errors.map(|error| (line(error.span()), error.message.clone())).collect()
}

fn clang_errors(text: &str) -> Vec<Error> {
    let headers = ["stdio.h", "stdlib.h", "string.h", "math.h", "stdbool.h", "limits.h", "ctype.h", "assert.h"];
    let mut clang = Command::new("clang-22");
    clang.args(["-fsyntax-only", "-w", "-ferror-limit=0", "-fno-caret-diagnostics", "-xc", "-"]);
    clang.args(headers.iter().flat_map(|header| ["-include", header]));
    let mut child = clang.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("clang-22 is installed");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let report = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    let errors = report.lines().filter_map(|line| line.split_once(" error: "));
    errors.map(|(place, message)| (place.split(':').nth(1).unwrap().parse().unwrap(), message.into())).collect()
}

#[derive(Default)]
struct Score {
    refused: u32,
    with_one_error: u32,
    near_the_damage: u32,
}

impl Score {
    /// Counts a refused mutant, and tells whether it met both goals.
    fn add(&mut self, mutant: &Mutant, errors: &[Error]) -> bool {
        let lines = &mutant.damaged_lines;
        let is_near = (lines.start() - 1..=lines.end() + 1).contains(&errors[0].0);
        self.refused += 1;
        self.with_one_error += u32::from(errors.len() == 1);
        self.near_the_damage += u32::from(is_near);
        errors.len() == 1 && is_near
    }

    fn shares(&self, name: &str) -> [f64; 2] {
        let shares =
            [self.with_one_error, self.near_the_damage].map(|count| 100.0 * f64::from(count) / f64::from(self.refused));
        println!("{name}: {} refused, {:.1}% with one error, {:.1}% within a line", self.refused, shares[0], shares[1]);
        shares
    }
}

fn meets_the_goal(syntax: Syntax) {
    let (programs, mut score) = (valid_programs(syntax), Score::default());
    for mutant in mutants(&programs, 300) {
        let errors = toyc_errors(&mutant);
        if !errors.is_empty() && !score.add(&mutant, &errors) && setting("SHOW", 0) == 1 {
            let line = *mutant.damaged_lines.start();
            let [was, is] =
                [&mutant.program.text, &mutant.text].map(|text| text.lines().nth(line - 1).unwrap_or("").trim());
            println!(
                "{}:{line}\n  - {was}\n  + {is}\n    {errors:?}",
                mutant.program.path.file_name().unwrap().display()
            );
        }
    }
    let shares = score.shares(&format!("{syntax:?}, {} programs", programs.len()));
    assert!(shares.iter().all(|&share| share >= GOAL), "{shares:?}");
}

#[test]
fn toy_repairs() {
    meets_the_goal(Syntax::Toy);
}

#[test]
fn kaleidoscope_repairs() {
    meets_the_goal(Syntax::Kaleidoscope);
}

/// Several mistakes at once, and text that is no token, must still end in errors that can be drawn.
#[test]
fn heavy_damage_is_survived() {
    #[rustfmt::skip]
    const SCRAPS: [&str; 24] = [
        "{", "}", "(", ")", "[", ";", "\n", "\"", "'", "/*", "//", "#", "“", "’", "é", "\u{a0}", "≤", "\\", "\r\n", " def ",
        " else ", " binary", " struct ", "=",
    ];
    let mut random = fastrand::Rng::with_seed(setting("SEED", 1));
    for syntax in [Syntax::Toy, Syntax::Kaleidoscope] {
        let programs = valid_programs(syntax);
        for mut mutant in mutants(&programs, 100) {
            for _ in 0..random.usize(1..6) {
                let boundaries: Vec<_> =
                    (0..=mutant.text.len()).filter(|&at| mutant.text.is_char_boundary(at)).collect();
                let start = random.usize(..boundaries.len());
                let length = if random.u8(..20) == 0 { usize::MAX / 2 } else { random.usize(..8) };
                let range = boundaries[start]..boundaries[(start + length).min(boundaries.len() - 1)];
                mutant.text.replace_range(range, SCRAPS[random.usize(..SCRAPS.len())]);
            }
            assert!(std::panic::catch_unwind(|| toyc_errors(&mutant)).is_ok(), "{}", mutant.text);
        }
    }
}

#[test]
#[ignore = "needs clang-22"]
fn toy_repairs_better_than_clang() {
    let mut programs = valid_programs(Syntax::Toy);
    programs.retain(|program| clang_errors(&program.text).is_empty());
    let (mut toyc, mut clang) = (Score::default(), Score::default());
    for mutant in mutants(&programs, 300) {
        let (ours, theirs) = (toyc_errors(&mutant), clang_errors(&mutant.text));
        if !ours.is_empty() && !theirs.is_empty() {
            toyc.add(&mutant, &ours);
            clang.add(&mutant, &theirs);
        }
    }
    let (ours, theirs) = (toyc.shares(&format!("toyc, {} programs", programs.len())), clang.shares("clang"));
    // Both are so nearly always within a line that a few mutants decide which is ahead there.
    assert!(ours[0] > theirs[0] && ours[1] > theirs[1] - 2.0, "{ours:?} against {theirs:?}");
}
