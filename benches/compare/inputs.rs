//! The programs to measure. Each function puts files in the scratch folder, and gives their name without its ending.

use crate::bench::{Bench, in_benches};
use std::fs;
use std::path::Path;
use std::process::Command;

/// A program from `benches/genprog`, as `.toy` and as `.c`.
pub fn generated(bench: &Bench, lines: usize, seed: u32) -> String {
    let name = format!("generated_{lines}_{seed}");
    if !bench.path(&format!("{name}.toy")).exists() {
        let mut python = Command::new("python3");
        let output = python.arg(in_benches("genprog")).args([lines.to_string(), seed.to_string()]).output();
        let output = output.ok().filter(|output| output.status.success()).expect("genprog needs Python 3.10 or later");
        write_both(bench, &name, &String::from_utf8_lossy(&output.stdout), "");
    }
    name
}

/// A program that is nearly all one function, with ever more variables, branches and loops; as `.toy` and as `.c`.
pub fn one_function(bench: &Bench, lines: usize) -> String {
    let mut text = String::from("int data[64];\n\nint main(void) {\n    int sum = 1, v0 = 2;\n");
    for index in 1..=lines / 10 {
        let (new, old, k) = (format!("v{index}"), format!("v{}", index / 2), index % 89 + 2);
        text += &format!(
            "    int {new} = (sum * {k} + {old}) % 10007;
    if ({new} > sum) {{
        sum = ({new} - sum) / {k} + data[{old} % 64];
    }} else {{
        {old} = ({old} ^ sum) & 4095;
    }}
    for (int i = 0; i < {new} % 5; i++) {{
        data[(i + sum) % 64] = ({new} + i) % 1009;
    }}
    sum = (sum + {new}) % 10007;\n"
        );
    }
    let name = format!("function_{lines}");
    write_both(bench, &name, &(text + "    printf(\"%d\\n\", sum);\n    return 0;\n}\n"), HEADERS);
    name
}

/// A generated program with 100 unknown names, `missing_0` to `missing_99`, spread through it.
pub fn with_errors(bench: &Bench, lines: usize) -> String {
    let text = text_of(bench, &generated(bench, lines, 1));
    let functions: Vec<_> = text.split_inclusive("\n}\n").collect();
    let mut broken = String::new();
    for error in 0..100 {
        broken += &functions[error * functions.len() / 100..(error + 1) * functions.len() / 100].concat();
        broken += &unknown_name(error);
    }
    let name = format!("errors_{lines}");
    write_both(bench, &name, &broken, "");
    name
}

/// A line with one error, whose message has to mention `missing_NUMBER`.
pub fn unknown_name(number: usize) -> String {
    format!("int broken_{number}(void) {{ return missing_{number}; }}\n")
}

pub fn small(bench: &Bench) -> String {
    write_both(bench, "small", &read(&in_benches("small.toy")), HEADERS);
    "small".into()
}

pub struct Program {
    pub name: String,
    pub output: String,
}

/// The programs in `benches/programs` that have this extension. Those in Toy also come as `.c`.
pub fn programs(bench: &Bench, extension: &str) -> Vec<Program> {
    programs_in("programs", extension, |name, path| match extension {
        "toy" => write_both(bench, name, &read(path), HEADERS),
        _ => bench.write(&format!("{name}.{extension}"), &read(path)),
    })
}

/// The programs in `benches/values`, as `.toy` and as `.cpp`.
pub fn twins(bench: &Bench) -> Vec<Program> {
    programs_in("values", "toy", |name, path| {
        for extension in ["toy", "cpp"] {
            bench.write(&format!("{name}.{extension}"), &read(&path.with_extension(extension)));
        }
    })
}

fn programs_in(folder: &str, extension: &str, copy_sources: impl Fn(&str, &Path)) -> Vec<Program> {
    let entries = fs::read_dir(in_benches(folder)).expect("the benchmark programs");
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("a benchmark program").path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    let copy = |path: &Path| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        copy_sources(&name, path);
        Program { name, output: read(&path.with_extension("out")) }
    };
    paths.iter().map(|path| copy(path)).collect()
}

pub fn text_of(bench: &Bench, name: &str) -> String {
    read(&bench.path(&format!("{name}.toy")))
}

const HEADERS: &str = "#include <math.h>\n#include <stdio.h>\n";

fn write_both(bench: &Bench, name: &str, text: &str, headers: &str) {
    bench.write(&format!("{name}.toy"), text);
    bench.write(&format!("{name}.c"), &format!("{headers}{text}"));
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}
