//! How fast the compiled programs are.

use crate::bench::{Bench, job};
use crate::inputs::{self, Program};
use crate::table::{at_least, at_most, geometric_mean, ratio, row, table, time};

pub fn toy(bench: &Bench) {
    let columns = ["Program", "clang", "`build`", "`build --unchecked`", "`run`", "gcc"];
    table("Time as a share of `clang -O2`'s build, which has no checks. `run` includes compiling.", &columns);
    let shares: Vec<_> = inputs::programs(bench, "toy").iter().map(|program| toy_program(bench, program)).collect();
    let [built, unchecked, run, gcc] = [0, 1, 2, 3].map(|n| geometric_mean(shares.iter().map(|share| share[n])));
    row("Geometric mean", &[String::new(), at_most(built, 1.0), ratio(unchecked), at_most(run, 0.9), ratio(gcc)]);
}

fn toy_program(bench: &Bench, Program { name, output }: &Program) -> [f64; 4] {
    // Without an executable, the race meets the compiler's failure again and leaves a gap.
    let built = |suffix, compiler: String| {
        let build = job(format!("{compiler} -o {name}_{suffix}"));
        if bench.once(&build).printed.is_some() { job(format!("./{name}_{suffix}")) } else { build }
    };
    let samples = bench.race([
        built("clang", format!("clang-22 -O2 -ffp-contract=off {name}.c -lm")),
        built("toyc", format!("toyc build {name}.toy")),
        built("unchecked", format!("toyc build --unchecked {name}.toy")),
        job(format!("toyc run {name}.toy")),
        built("gcc", format!("gcc -O2 -ffp-contract=off {name}.c -lm")),
    ]);
    samples.iter().for_each(|sample| bench.verify(sample, |printed| printed == output));
    let [clang, others @ ..] = samples.map(|sample| sample.seconds);
    let shares @ [built, unchecked, run, gcc] = others.map(|seconds| seconds / clang);
    row(name, &[time(clang), at_most(built, 1.3), ratio(unchecked), ratio(run), ratio(gcc)]);
    shares
}

pub fn kaleidoscope(bench: &Bench) {
    let columns = ["Program", "toyc", "Tutorial", "As fast"];
    table("`run`, against the JIT of the LLVM tutorial's chapter 7. Both include compiling.", &columns);
    let programs = inputs::programs(bench, "ks");
    let mean = geometric_mean(programs.iter().map(|program| kaleidoscope_program(bench, program)));
    row("Geometric mean", &[String::new(), String::new(), at_least(mean, 2.0)]);
}

fn kaleidoscope_program(bench: &Bench, Program { name, output }: &Program) -> f64 {
    let [toyc, tutorial] =
        bench.race([job(format!("toyc run {name}.ks")), job(format!("$KALEIDOSCOPE_REFERENCE < {name}.ks"))]);
    bench.verify(&toyc, |printed| printed == output);
    // The tutorial prints prompts and IR in between.
    bench.verify(&tutorial, |printed| output.lines().all(|line| printed.contains(line)));
    let speed = tutorial.seconds / toyc.seconds;
    row(name, &[time(toyc.seconds), time(tutorial.seconds), at_least(speed, 1.0)]);
    speed
}
