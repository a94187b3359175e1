//! Programs that use lists, strings and maps, beside their twins in C++.

use crate::bench::{Bench, Sample, job};
use crate::inputs::{self, Program};
use crate::table::{at_least, at_most, geometric_mean, memory, row, table, time};

const MOST_MEMORY: f64 = 1.5;
const LEAST_BUILD_SPEED: f64 = 5.0;

pub fn against_cpp(bench: &Bench) {
    let columns = ["Program", "C++", "Time", "C++'s peak", "Memory", "`clang++`", "Builds as fast"];
    table("Running, peak memory, and compiling and linking, against `clang++ -O2`, which has no checks.", &columns);
    let ratios: Vec<_> = inputs::twins(bench).iter().map(|program| compare(bench, program)).collect();
    let [running, peak, building] = [0, 1, 2].map(|n| geometric_mean(ratios.iter().map(|ratio| ratio[n])));
    let verdicts = [at_most(running, 0.8), at_most(peak, MOST_MEMORY), at_least(building, LEAST_BUILD_SPEED)];
    row("Geometric mean", &verdicts.map(|verdict| [String::new(), verdict]).concat());
}

fn compare(bench: &Bench, Program { name, output }: &Program) -> [f64; 3] {
    let [cpp_build, toy_build] = bench.race([
        job(format!("clang++-22 -O2 -std=c++20 -ffp-contract=off {name}.cpp -o {name}_cpp")),
        job(format!("toyc build {name}.toy -o {name}_toy")),
    ]);
    let runs = if cpp_build.printed.is_some() && toy_build.printed.is_some() {
        bench.race(["cpp", "toy"].map(|suffix| job(format!("./{name}_{suffix}")).weighed()))
    } else {
        [Sample::missing(name), Sample::missing(name)]
    };
    for run in &runs {
        bench.verify(run, |printed| printed == output);
    }
    let [cpp, toy] = runs;
    let running = toy.seconds / cpp.seconds;
    let peak = toy.mebibytes / cpp.mebibytes;
    let building = cpp_build.seconds / toy_build.seconds;
    let cells = [
        time(cpp.seconds),
        at_most(running, 1.2),
        memory(cpp.mebibytes),
        at_most(peak, MOST_MEMORY),
        time(cpp_build.seconds),
        at_least(building, LEAST_BUILD_SPEED),
    ];
    row(name, &cells);
    [running, peak, building]
}
