//! How long compiling takes with the cache on.

use crate::bench::{Bench, job};
use crate::inputs;
use crate::table::{at_least, at_most, row, table, time};

const EDITS: usize = 5;

pub fn after_an_edit(bench: &Bench) {
    let caption = "`build -c` on 100,000 lines, after editing one function and adding a line at the top.";
    table(caption, &["Level", "Cold", "After the edit", "clang", "As fast"]);
    let name = inputs::generated(bench, 100_000, 1);
    let original = inputs::text_of(bench, &name);
    for (level, goal) in [("-O0", 6.0), ("-O2", 100.0)] {
        let build = job(format!("toyc build -c {level} edited.toy -o warm.o")).cached();
        bench.write("edited.toy", &original);
        let cold = bench.once(&build).seconds;
        let mut best = f64::NAN;
        for edit in 1..=EDITS {
            bench.write("edited.toy", &edited(&original, edit));
            best = best.min(bench.once(&build).seconds);
        }
        bench.once(&job(format!("toyc build -c {level} edited.toy -o cold.o && cmp cold.o warm.o")));
        let clang = bench.once(&job(format!("clang-22 {level} -c {name}.c -o clang.o"))).seconds;
        row(level, &[time(cold), time(best), time(clang), at_least(clang / best, goal)]);
    }
    unchanged(bench);
}

/// Each edit is to a different function.
fn edited(original: &str, edit: usize) -> String {
    let (before, after) = original.split_at(original.len() * edit / (EDITS + 1));
    ["\n".repeat(edit), before.into(), after.replacen("% 10007", "% 10001", 1)].concat()
}

fn unchanged(bench: &Bench) {
    let name = inputs::small(bench);
    table("`run` of an unchanged program of 30 lines.", &["Program", "toyc", "tcc -run", "Of its time"]);
    let samples = bench.race([job(format!("toyc run {name}.toy")).cached(), job(format!("tcc -run {name}.c"))]);
    bench.verify_alike(&samples);
    let [toyc, tcc] = samples.map(|sample| sample.seconds);
    row(&name, &[time(toyc), time(tcc), at_most(toyc / tcc, 4.0)]);
}
