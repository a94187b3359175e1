//! Reading and writing 100 MB, beside the same in C.

use std::fs;

use crate::bench::{Bench, in_benches, job};
use crate::table::{at_most, row, table, time};

/// Each program, what C uses instead, and the source for C. The first writes what the others read.
const PROGRAMS: [(&str, &str, &str); 5] = [
    ("printf", "printf", "printf.toy"),
    ("read_line", "getline", "read_line.c"),
    ("read_file", "fread", "read_file.c"),
    ("scanf", "scanf", "scanf.toy"),
    ("read_int", "scanf", "scanf.toy"),
];

pub fn against_c(bench: &Bench) {
    table("Ten million numbers in 100 MB, against `clang -O2`.", &["Toy", "C", "C's time", "Time"]);
    bench.write("numbers.txt", "");
    for (name, c_name, c_source) in PROGRAMS {
        for source in [&format!("{name}.toy"), c_source] {
            fs::copy(in_benches("files").join(source), bench.path(source)).expect("a benchmark");
        }
        let builds = [
            format!("clang-22 -O2 -include stdio.h -x c {c_source} -o {name}_c"),
            format!("toyc build {name}.toy -o {name}_toy"),
        ];
        if builds.into_iter().any(|line| bench.once(&job(line)).printed.is_none()) {
            return;
        }
        let [c, toy] = bench.race(["c", "toy"].map(|suffix| job(format!("./{name}_{suffix} < numbers.txt"))));
        bench.verify_alike([&c, &toy]);
        if let ("printf", Some(numbers)) = (name, &c.printed) {
            bench.write("numbers.txt", numbers);
        }
        row(&format!("`{name}`"), &[format!("`{c_name}`"), time(c.seconds), at_most(toy.seconds / c.seconds, 1.1)]);
    }
}
