//! How long compiling takes, and how that grows.

use crate::bench::{Bench, Sample, job};
use crate::inputs;
use crate::table::{at_least, at_most, memory, ratio, row, table, time};

const SEEDS: [u32; 3] = [1, 2, 3];

pub fn large_programs(bench: &Bench) {
    check(bench);
    table("`build -c -O0` on 100,000 lines, against `clang -O0 -c`.", &OBJECT_COLUMNS);
    for seed in SEEDS {
        objects(bench, seed, 100_000, "-O0", 2.0);
    }
    table(
        "`build -c -O2` on 10,000 lines, against the faster of `clang -O2 -c` and `gcc -O2 -c`.",
        &OBJECT_COLUMNS,
    );
    for seed in SEEDS {
        objects(bench, seed, 10_000, "-O2", 2.5);
    }
}

fn check(bench: &Bench) {
    let columns = [
        "Seed",
        "toyc",
        "`-j 1`",
        "clang",
        "tcc -c",
        "As fast",
        "toyc's memory",
        "clang's",
        "Share",
    ];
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
        let speed = at_least(clang.seconds / toyc.seconds, 5.0);
        let share = at_most(toyc.mebibytes / clang.mebibytes, 0.5);
        let verdicts = vec![speed, memory(toyc.mebibytes), memory(clang.mebibytes), share];
        row(&seed.to_string(), &[times(&samples), verdicts].concat());
    }
}

const OBJECT_COLUMNS: [&str; 8] =
    ["Seed", "toyc", "`-j 1`", "clang", "gcc", "tcc", "As fast", "With `-j 1`"];

fn objects(bench: &Bench, seed: u32, lines: usize, level: &str, goal: f64) {
    let name = inputs::generated(bench, lines, seed);
    let compilers = [
        format!("toyc build -c {level} {name}.toy"),
        format!("toyc build -c {level} -j 1 {name}.toy"),
        format!("clang-22 -c {level} {name}.c"),
        format!("gcc -c {level} {name}.c"),
        format!("tcc -c {name}.c"),
    ];
    let samples =
        bench.race(std::array::from_fn::<_, 5, _>(|n| job(format!("{} -o {n}.o", compilers[n]))));
    let built = samples.iter().enumerate().filter(|(_, sample)| sample.printed.is_some());
    bench.verify_alike(
        &built.map(|(n, _)| link_and_run(bench, &format!("{n}.o"))).collect::<Vec<_>>(),
    );
    let [toyc, one_thread, clang, gcc, _] = samples.each_ref().map(|sample| sample.seconds);
    let peer = if level == "-O0" || clang.is_nan() { clang } else { clang.min(gcc) };
    row(
        &seed.to_string(),
        &[times(&samples), vec![at_least(peer / toyc, goal), ratio(peer / one_thread)]].concat(),
    );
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
    row(
        &name,
        &[times(&samples), vec![at_least(samples[2].seconds / samples[0].seconds, 4.0)]].concat(),
    );
    real_programs(bench);
}

fn real_programs(bench: &Bench) {
    let programs = inputs::programs(bench, "toy");
    let each = |compiler, extension| {
        let steps = programs
            .iter()
            .map(|program| format!("{compiler} {}.{extension} -o real.o", program.name));
        job(steps.collect::<Vec<_>>().join(" && "))
    };
    let columns = ["Programs", "toyc", "clang", "gcc", "As fast"];
    table(
        "`build -c -O2` on each of `benches/programs` in turn, against the faster of clang and gcc.",
        &columns,
    );
    let samples = bench.race([
        each("toyc build -c -O2", "toy"),
        each("clang-22 -c -O2", "c"),
        each("gcc -c -O2", "c"),
    ]);
    let [toyc, clang, gcc] = samples.each_ref().map(|sample| sample.seconds);
    row(
        &programs.len().to_string(),
        &[times(&samples), vec![ratio(clang.min(gcc) / toyc)]].concat(),
    );
}

pub fn scaling(bench: &Bench) {
    let columns =
        ["Work", "A tenth", "The whole", "Time", "A tenth's memory", "The whole's", "Memory"];
    table("What ten times the input costs.", &columns);
    let programs = [100_000, 1_000_000].map(|lines| inputs::generated(bench, lines, 1));
    let functions = [2_000, 20_000].map(|lines| inputs::one_function(bench, lines));
    for (what, names) in [("1,000,000 lines", programs), ("one 20,000-line function", functions)] {
        growth(bench, &format!("`check`, {what}"), "toyc check", &names);
        if growth(
            bench,
            &format!("`build -c -O0`, {what}"),
            "toyc build -c -O0 -o scaled.o",
            &names,
        ) {
            let expected = bench.once(&job(format!("tcc -run {}.c", names[1])));
            bench.verify_alike([&expected, &link_and_run(bench, "scaled.o")]);
        }
    }
}

/// Tells whether the larger input, which goes last, went through.
fn growth(bench: &Bench, work: &str, command: &str, names: &[String; 2]) -> bool {
    let [tenth, whole] =
        bench.race(names.each_ref().map(|name| job(format!("{command} {name}.toy")).weighed()));
    let times =
        [time(tenth.seconds), time(whole.seconds), at_most(whole.seconds / tenth.seconds, 12.0)];
    let peaks = [
        memory(tenth.mebibytes),
        memory(whole.mebibytes),
        at_most(whole.mebibytes / tenth.mebibytes, 12.0),
    ];
    row(work, &[times, peaks].concat());
    whole.printed.is_some()
}
