//! Seeded sequences of edits and options. After each, the cache must give just what a cold build gives.

use fastrand::Rng;

use crate::common::{Folder, Run};
use crate::{cached, hits_and_misses};

const FUNCTIONS: usize = 150;
const NUMBERS: [&str; 4] = ["int", "long", "short", "unsigned"];
const OPTIONS: [&str; 6] = ["-O0", "-O1", "-O2", "-O0 -g", "-O1 --wrap", "-O0 --unchecked"];

#[derive(Clone)]
struct Function {
    name: usize,
    parameter: &'static str,
    is_static: bool,
    factor: u32,
    statements: usize,
}

/// A program of several units, in two files, which ends in a fault a few calls deep.
struct Program {
    blank_lines: usize,
    fields: [&'static str; 2],
    limit: u32,
    table: u32,
    unused_variables: usize,
    functions: Vec<Function>,
}

impl Program {
    fn new() -> Self {
        let function =
            |name| Function { name, parameter: "int", is_static: false, factor: 3, statements: 1 + name % 4 };
        let functions = (0..FUNCTIONS).map(function).collect();
        Self { blank_lines: 0, fields: ["int", "long"], limit: 101, table: 1, unused_variables: 0, functions }
    }

    fn edit(&mut self, random: &mut Rng) {
        let (index, number) = (random.usize(..self.functions.len()), NUMBERS[random.usize(..NUMBERS.len())]);
        match random.u8(..11) {
            0 => self.blank_lines += 1,
            1 => self.fields[random.usize(..2)] = number,
            2 => self.limit = random.u32(50..200),
            3 => self.table = random.u32(..100),
            4 => self.unused_variables += 1,
            5 => self.functions[index].parameter = number,
            6 => self.functions[index].is_static ^= true,
            7 => self.functions[index].factor = random.u32(2..100),
            8 => self.functions[index].statements = random.usize(..8),
            9 => _ = self.functions.remove(index),
            _ => self.functions.insert(index, Function { name: random.usize(1000..), ..self.functions[index].clone() }),
        }
    }

    fn write(&self, folder: &Folder) {
        let (gap, Self { fields: [first, second], limit, table, .. }) = ("\n".repeat(self.blank_lines), self);
        let shapes = format!(
            "{gap}struct Pair {{ {first} first; {second} second }}
            const int LIMIT = {limit}
            int table[8] = {{{table}, 2, 3}}
            int at(int i) {{ table[i] }}
            long describe(int n) {{
                list<{first}> counts = filled(n + LIMIT, ({first}){table})
                map<string, Pair> pairs
                pairs[format(\"%d\", n) + \"{limit}\"] = Pair(1, 2)
                long total = len(pairs)
                for (long i = 0; i < len(counts); i++) total += counts[i]
                total
            }}
            long sum(Pair pair) {{ (long)pair.first + (long)pair.second }}\n"
        );
        folder.write("shapes.toy", shapes);
        let (mut main, mut callee) = (format!("{gap}import \"shapes.toy\"\n"), String::from("at"));
        let mut calls = String::new();
        for (index, Function { name, parameter, is_static, factor, statements }) in self.functions.iter().enumerate() {
            let step =
                format!("pair.first = (sum(pair) * {factor} + table[i & 7]) % LIMIT; pair.second += pair.first & 3\n");
            let (storage, steps) = (if *is_static { "static " } else { "" }, step.repeat(*statements));
            main += &format!(
                "{storage}long f{name}({parameter} n) {{
                    Pair pair = {{1, 2}}
                    for (int i = 0; i < 3; i++) {{ {steps} pair.second++ }}
                    sum(pair) + {callee}(n)
                }}\n"
            );
            callee = if name % 5 == 4 { "at".into() } else { format!("f{name}") };
            calls += &format!("printf(f{name}({}))\n", if index + 1 == self.functions.len() { 8 } else { name % 8 });
        }
        let unused: String = (0..self.unused_variables).map(|n| format!("int unused{n}\n")).collect();
        folder.write("main.toy", format!("{main}int main() {{\n{unused}printf(describe(4))\n{calls}}}\n"));
    }
}

fn compare_with_cold_builds(seed: u64) {
    let (folder, mut random, mut program) = (Folder::new(), Rng::with_seed(seed), Program::new());
    let mut options = OPTIONS[2 * seed as usize % OPTIONS.len()];
    for step in 0..8 {
        program.write(&folder);
        let machine = ["", "--recover", "--target aarch64-linux-gnu", "--target x86_64-linux-gnu --cpu haswell"];
        let build = format!("build -c main.toy {options} {}", machine[step / 6 * random.usize(..machine.len())]);
        for command in [build, format!("run main.toy {options}")] {
            let cold = (folder.toyc(&command).finish(), folder.bytes("main.o"));
            let warm = (cached(&folder, &command).finish(), folder.bytes("main.o"));
            assert_eq!(warm.0, cold.0, "seed {seed}, step {step}: {command}");
            assert!(warm.1 == cold.1, "seed {seed}, step {step}: `{command}` makes another object");
        }
        if random.u8(..5) == 0 {
            options = OPTIONS[random.usize(..OPTIONS.len())];
        } else {
            (0..random.u8(1..3)).for_each(|_| program.edit(&mut random));
        }
    }
}

/// `TOYC_SEEDS=100 cargo test --test cache` tries more.
#[test]
fn the_result_is_that_of_a_cold_build() {
    let seeds = std::env::var("TOYC_SEEDS").map_or(2, |count| count.parse().unwrap());
    (0..seeds).for_each(compare_with_cold_builds);
}

#[test]
fn an_edit_compiles_only_what_is_near_it() {
    let (folder, mut program) = (Folder::new(), Program::new());
    let build = |program: &Program| {
        program.write(&folder);
        hits_and_misses(&folder, "build -c -O1 main.toy")
    };
    let [0, units] = build(&program) else { panic!("the cache starts empty") };
    assert!(units >= 6, "there are only {units} units");
    program.blank_lines = 3;
    assert_eq!(build(&program), [units, 0]);
    program.functions[20].factor = 7;
    assert_eq!(build(&program), [units - 1, 1]);
    program.functions.insert(3, Function { name: 1000, ..program.functions[3].clone() });
    let [_, misses] = build(&program);
    assert!(misses <= 3, "{misses} of {units} units were compiled");
}
