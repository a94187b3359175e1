//! Damages the test programs at random, and takes each mutant from text to verified IR. It may be
//! refused, but nothing may panic, hang or make an invalid module. No mutant is run.
//!
//! `TOYC_MUTANTS=500 cargo test --test robustness` tries that many for each program.

use std::ops::Range;
use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;
use toyc::analysis::Analysis;
use toyc::compile::Compilation;
use toyc::load::{Disk, Input};
use toyc::options::{Level, Options, Product};
use toyc::plan::Division;
use toyc::source::{Sources, Syntax};
use toyc::{check, syntax};

/// Thousands of times what a mutant needs, so that only a hang reaches it.
const PATIENCE: Duration = Duration::from_secs(120);

/// Words that can stand for one another. Such a mutant tends to parse, and so reaches the later stages.
const ALIKE: [&str; 6] = [
    "void bool char short int long unsigned float double string",
    "+ - * / % << >> & | ^ < == != && || = += /= <<= ,",
    "0 1 2 64 2147483647 4294967296 9223372036854775807 1e308 0.5f 'a' \"\" true",
    "break continue return",
    "const static extern",
    "len min abs swap assert printf strlen sizeof main",
];

type Mutation = fn(&mut Input, &mut Rng);

fn programs() -> Vec<Input> {
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).sort_by_file_name();
    let read =
        |path: &Path| Some(Input { syntax: Syntax::of_path(path)?, bytes: fs::read(path).unwrap(), path: path.into() });
    files.into_iter().filter_map(|entry| read(entry.unwrap().path())).collect()
}

/// Where two of the program's tokens are, which may be the same one.
fn two_tokens(program: &Input, random: &mut Rng) -> [Range<usize>; 2] {
    let mut sources = Sources::default();
    let file = sources.add(program.path.clone(), String::from_utf8(program.bytes.clone()).unwrap(), program.syntax);
    let tokens = syntax::tokens(&sources[file]);
    [(); 2].map(|()| random.choice(&tokens).map_or(0..0, |&(_, span)| sources[file].range_of(span)))
}

/// Deletes a token, or puts another before it or in its place.
fn move_token(program: &mut Input, random: &mut Rng) {
    let [victim, other] = two_tokens(program, random);
    let other = [b" ", &program.bytes[other], b" "].concat();
    match random.u8(0..3) {
        0 => program.bytes.splice(victim, Vec::new()),
        1 => program.bytes.splice(victim.start..victim.start, other),
        _ => program.bytes.splice(victim, other),
    };
}

/// Replaces a token by one of its own kind.
fn substitute_token(program: &mut Input, random: &mut Rng) {
    loop {
        let [victim, other] = two_tokens(program, random);
        let [old, other] =
            [victim.clone(), other].map(|range| String::from_utf8_lossy(&program.bytes[range]).into_owned());
        let is_name = |word: &str| word.starts_with(char::is_alphabetic);
        let kind = ALIKE.iter().map(|kind| kind.split(' ').collect::<Vec<_>>()).find(|kind| kind.contains(&&*old));
        let new = match kind {
            Some(kind) => random.choice(kind).unwrap(),
            None if is_name(&old) == is_name(&other) && (is_name(&old) || old == other) => &other,
            None => continue,
        };
        program.bytes.splice(victim, new.bytes());
        return;
    }
}

/// Overwrites, deletes or copies some bytes, or cuts the file short.
fn damage_bytes(program: &mut Input, random: &mut Rng) {
    let bytes = &mut program.bytes;
    let start = random.usize(..=bytes.len());
    let run = start..bytes.len().min(start + random.usize(..12));
    match random.u8(0..5) {
        0 => bytes.insert(start, random.u8(..)),
        1 => bytes[run].fill_with(|| random.u8(b' '..=b'~')),
        2 => drop(bytes.drain(run)),
        3 => drop(bytes.splice(start..start, bytes[run].repeat(3))),
        _ => bytes.truncate(start),
    }
}

/// Tells whether the program got as far as IR.
fn compiles(program: Input) -> bool {
    let analysis = Analysis::of(vec![program], &Disk, check::Options::default());
    for diagnostic in &analysis.diagnostics {
        // This panics unless the span is a whole number of characters of one file.
        analysis.sources().slice(diagnostic.span());
    }
    if analysis.has_errors() {
        return false;
    }
    for level in [Level::O0, Level::O2] {
        let plan = Compilation::plan(&analysis, Options::new(Product::Object, level), Division::Listing);
        Compilation::of_plan(plan).unwrap().readable(None).unwrap_or_else(|error| panic!("{error}"));
    }
    true
}

/// `compiles` on a thread of its own, so that a panic or a hang can be shown with its cause.
fn survives(mutant: &Input) -> bool {
    let (sender, receiver) = mpsc::channel();
    let program = mutant.clone();
    thread::spawn(move || sender.send(compiles(program)));
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|failure| {
        panic!("{failure:?} on this mutant of {}:\n{}", mutant.path.display(), String::from_utf8_lossy(&mutant.bytes))
    })
}

fn try_mutants(mutation: Mutation) {
    let count = env::var("TOYC_MUTANTS").map_or(2, |count| count.parse().expect("TOYC_MUTANTS is a number"));
    let mut outcomes = Vec::new();
    for program in programs() {
        // Each program has its own seed, so that adding one leaves the others' mutants as they were.
        let mut random = Rng::with_seed(program.bytes.len() as u64);
        for _ in 0..count {
            let mut mutant = program.clone();
            (0..random.u8(1..=2)).for_each(|_| mutation(&mut mutant, &mut random));
            outcomes.push(survives(&mutant));
        }
    }
    assert!(outcomes.contains(&true) && outcomes.contains(&false), "the mutants all went the same way");
}

#[test]
fn moved_tokens() {
    try_mutants(move_token);
}

#[test]
fn substituted_tokens() {
    try_mutants(substitute_token);
}

#[test]
fn damaged_bytes() {
    try_mutants(damage_bytes);
}
