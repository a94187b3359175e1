//! The commands that have no peer, each on an input and on one ten times its size.

use crate::bench::{Bench, Job, Sample, job};
use crate::inputs;
use crate::table::{at_most, row, table, time};

const LINES: [usize; 3] = [300, 10_000, 100_000];

pub fn small_and_large(bench: &Bench) {
    table("The other commands.", &["Command", "Sizes", "Tiny", "Small", "Large", "Large over small"]);
    let generated = |lines| inputs::generated(bench, lines, 1);
    measure(bench, "`fmt --check`", "lines", LINES, |lines| format_check(bench, &generated(lines)));
    for (stage, landmark) in [("ast", "drive_0"), ("ir", "define ")] {
        let emit = |lines| job(format!("toyc emit {stage} {}.toy", generated(lines)));
        for sample in measure(bench, &format!("`emit {stage}`"), "lines", LINES, emit) {
            bench.verify(&sample, |printed| printed.contains(landmark));
        }
    }
    let check = |lines| job(format!("toyc check {}.toy", inputs::with_errors(bench, lines))).exiting_with(1);
    for sample in measure(bench, "`check`, 100 errors", "lines", LINES, check) {
        bench.verify(&sample, |printed| printed.contains("missing_0") && printed.contains("missing_99"));
    }
    measure(bench, "`test`", "programs", [1, 5, 50], |count| test(bench, count));
    let entries = [2, 100, 1_000];
    for (sample, count) in measure(bench, "`repl`", "entries", entries, |count| repl(bench, count)).iter().zip(entries)
    {
        bench.verify(sample, |printed| printed.contains(&(7_000_000 + count / 2).to_string()));
    }
}

fn measure(bench: &Bench, command: &str, unit: &str, sizes: [usize; 3], job: impl Fn(usize) -> Job) -> [Sample; 3] {
    let samples = bench.race(sizes.map(job));
    let [tiny, small, large] = samples.each_ref().map(|sample| sample.seconds);
    let sizes = format!("{} {unit}", sizes.map(|size| size.to_string()).join(", "));
    row(command, &[sizes, time(tiny), time(small), time(large), at_most(large / small, 12.0)]);
    samples
}

fn format_check(bench: &Bench, name: &str) -> Job {
    bench.write(&format!("formatted_{name}.toy"), &inputs::text_of(bench, name));
    bench.once(&job(format!("toyc fmt formatted_{name}.toy")));
    job(format!("toyc fmt --check formatted_{name}.toy"))
}

fn test(bench: &Bench, count: usize) -> Job {
    for n in 0..count {
        let program = format!("int square(int x) {{ x * x }}\nprintf(square({n}))\n");
        bench.write(&format!("cases_{count}/{n}.toy"), &program);
        bench.write(&format!("cases_{count}/{n}.out"), &format!("{}\n", n * n));
    }
    job(format!("toyc test cases_{count}"))
}

/// Every other entry defines a function, and the next one calls it.
fn repl(bench: &Bench, count: usize) -> Job {
    let pairs = (1..=count / 2).map(|n| format!("int add_{n}(int x) {{ x + {n} }}\nadd_{n}(7000000)\n"));
    bench.write(&format!("entries_{count}"), &pairs.collect::<String>());
    job(format!("toyc repl < entries_{count}"))
}
