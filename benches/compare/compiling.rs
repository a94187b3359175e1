//! How long compiling takes, and how that grows.

use crate::bench::{Bench, Sample, job};
use crate::inputs;
use crate::table::{at_least, at_most, memory, ratio, row, table, time};

const SEEDS: [u32; 3] = [1, 2, 3];

pub fn large_programs(bench: &Bench) {
    check(bench);
    let columns = ["Seed", "toyc", "`-j 1`", "tcc", "clang", "As fast", "With `-j 1`"];
    table("`build -c -O0` on 100,000 lines, against `clang -O0 -c`.", &columns);
    for seed in SEEDS {
        objects(bench, seed, 100_000, ["toyc build -O0", "toyc build -O0 -j 1", "tcc", "clang-22 -O0"], 2.5);
    }
    let columns = ["Seed", "toyc", "`-j 1`", "tcc", "clang", "gcc", "As fast", "With `-j 1`"];
    table("`build -c -O2` on 10,000 lines, against the faster of `clang -O2 -c` and `gcc -O2 -c`.", &columns);
    for seed in SEEDS {
        objects(bench, seed, 10_000, ["toyc build -O2", "toyc build -O2 -j 1", "tcc", "clang-22 -O2", "gcc -O2"], 3.5);
    }
}

fn check(bench: &Bench) {
    let columns = ["Seed", "toyc", "`-j 1`", "clang", "tcc -c", "As fast", "toyc's memory", "clang's", "Share"];
    table("`check` on 100,000 lines, against `clang -fsyntax-only`.", &columns);
    for seed in SEEDS {
        let name = inputs::generated(bench, 100_000, seed);
        let lines = [
            format!("toyc check {name}.toy"),
            format!("toyc check -j 1 {name}.toy"),
            format!("clang-22 -fsyntax-only {name}.c"),
            format!("tcc -c {name}.c -o tcc.o"),
        ];
        let samples = bench.race(lines.map(|line| job(line).weighed()));
        let [toyc, _, clang, _] = &samples;
        let speed = at_least(clang.seconds / toyc.seconds, 8.0);
        let share = at_most(toyc.mebibytes / clang.mebibytes, 0.5);
        let verdicts = vec![speed, memory(toyc.mebibytes), memory(clang.mebibytes), share];
        row(&seed.to_string(), &[times(&samples), verdicts].concat());
    }
}

/// The compilers are toyc, toyc on one thread, tcc, and then those that the goal is about.
fn objects<const N: usize>(bench: &Bench, seed: u32, lines: usize, compilers: [&str; N], goal: f64) {
    let name = inputs::generated(bench, lines, seed);
    let compile = |n: usize| job(format!("{} -c {name}.{} -o {n}.o", compilers[n], if n < 2 { "toy" } else { "c" }));
    let samples = bench.race::<N>(std::array::from_fn(compile));
    let built = (0..N).filter(|&n| samples[n].printed.is_some());
    bench.verify_alike(&built.map(|n| link_and_run(bench, &format!("{n}.o"))).collect::<Vec<_>>());
    let peer = samples[3..].iter().map(|sample| sample.seconds).fold(f64::NAN, f64::min);
    let verdicts = vec![at_least(peer / samples[0].seconds, goal), ratio(peer / samples[1].seconds)];
    row(&seed.to_string(), &[times(&samples), verdicts].concat());
}

fn link_and_run(bench: &Bench, object: &str) -> Sample {
    bench.once(&job(format!("cc {object} -lm -o linked && ./linked")))
}

fn times(samples: &[Sample]) -> Vec<String> {
    samples.iter().map(|sample| time(sample.seconds)).collect()
}

pub fn small_programs(bench: &Bench) {
    let name = inputs::small(bench);
    let columns = ["Program", "toyc", "`-j 1`", "clang", "gcc", "tcc -run", "As fast"];
    table("`run` on 30 lines, against compiling with `clang -O2`, linking and running.", &columns);
    let samples = bench.race([
        job(format!("toyc run {name}.toy")),
        job(format!("toyc run -j 1 {name}.toy")),
        job(format!("clang-22 -O2 {name}.c -o by_clang && ./by_clang")),
        job(format!("gcc -O2 {name}.c -o by_gcc && ./by_gcc")),
        job(format!("tcc -run {name}.c")),
    ]);
    bench.verify_alike(&samples);
    row(&name, &[times(&samples), vec![at_least(samples[2].seconds / samples[0].seconds, 5.0)]].concat());
    real_programs(bench);
}

fn real_programs(bench: &Bench) {
    let programs = inputs::programs(bench, "toy");
    let each = |compiler, extension| {
        let steps = programs.iter().map(|program| format!("{compiler} {}.{extension} -o real.o", program.name));
        job(steps.collect::<Vec<_>>().join(" && "))
    };
    let columns = ["Programs", "toyc", "clang", "gcc", "As fast"];
    table("`build -c -O2` on each of `benches/programs` in turn, against the faster of clang and gcc.", &columns);
    let samples = bench.race([each("toyc build -c -O2", "toy"), each("clang-22 -c -O2", "c"), each("gcc -c -O2", "c")]);
    let [toyc, clang, gcc] = samples.each_ref().map(|sample| sample.seconds);
    row(&programs.len().to_string(), &[times(&samples), vec![ratio(clang.min(gcc) / toyc)]].concat());
}

pub fn scaling(bench: &Bench) {
    let columns = ["Work", "A tenth", "The whole", "Time", "A tenth's memory", "The whole's", "Memory"];
    table("What ten times the input costs.", &columns);
    let programs = [100_000, 1_000_000].map(|lines| inputs::generated(bench, lines, 1));
    let functions = [2_000, 20_000].map(|lines| inputs::one_function(bench, lines));
    for (what, names) in [("1,000,000 lines", programs), ("one 20,000-line function", functions)] {
        growth(bench, &format!("`check`, {what}"), "toyc check", &names);
        if growth(bench, &format!("`build -c -O0`, {what}"), "toyc build -c -O0 -o scaled.o", &names) {
            let expected = bench.once(&job(format!("tcc -run {}.c", names[1])));
            bench.verify_alike([&expected, &link_and_run(bench, "scaled.o")]);
        }
    }
}

/// Tells whether the larger input, which goes last, went through.
fn growth(bench: &Bench, work: &str, command: &str, names: &[String; 2]) -> bool {
    let [tenth, whole] = bench.race(names.each_ref().map(|name| job(format!("{command} {name}.toy")).weighed()));
    let times = [time(tenth.seconds), time(whole.seconds), at_most(whole.seconds / tenth.seconds, 12.0)];
    let peaks = [memory(tenth.mebibytes), memory(whole.mebibytes), at_most(whole.mebibytes / tenth.mebibytes, 12.0)];
    row(work, &[times, peaks].concat());
    whole.printed.is_some()
}
