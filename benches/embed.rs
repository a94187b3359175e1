//! What the library and the REPL cost: `cargo bench --bench embed`. The figures are in `docs/performance.md`.

use std::hint::black_box;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use toyc::{Compiler, Level};

fn main() {
    calls();
    entries();
    compiles(Level::O2, 200);
    compiles(Level::O0, 10_000);
}

fn resident_kilobytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

fn calls() {
    const COUNT: u32 = 2_000_000;
    let text =
        "int one()\nint add(int a, int b) { a + b }\nint ask(int a, int b) { one() }\nint div(int a, int b) { a / b }";
    let program = Compiler::new().host("one", || 1).compile(text).unwrap();
    for name in ["add", "ask", "div"] {
        let (function, start) = (program.function::<(i32, i32), i32>(name).unwrap(), Instant::now());
        (0..COUNT).for_each(|_| _ = black_box(function.call(black_box((1, 0)))));
        println!("call of {name}: {:?}", start.elapsed() / COUNT);
    }
}

/// Compiles, calls and drops small programs that all differ.
fn compiles(level: Level, count: i32) {
    let (compiler, start) = (Compiler::new().level(level), Instant::now());
    for index in 1..=count {
        let program =
            compiler.compile(&format!("int f{index}(int x) {{ int a[x]; a[1] = {index}; a[1] / x }}")).unwrap();
        let function = program.function::<i32, i32>(&format!("f{index}")).unwrap();
        assert!(function.call(2) == Ok(index / 2) && function.call(1).is_err());
        if index % (count / 5) == 0 {
            println!("{level:?}: {} kB resident after {index} programs", resident_kilobytes());
        }
    }
    println!("{level:?}: {:?} a program", start.elapsed() / count as u32);
}

/// Each entry defines a function that calls the one before, and calls it.
fn entries() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_toyc"));
    let mut repl = command.arg("repl").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let entry = |n| format!("int v{n} = {n}; int f{n}() {{ f{}() + v{n} }}; f{n}()\n", n - 1);
    let script: String = ["int f0() { 0 }; 0\n".into()].into_iter().chain((1..=1000).map(entry)).collect();
    let mut input = repl.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(script.as_bytes()));
    let times: Vec<_> = BufReader::new(repl.stdout.take().unwrap()).lines().map(|_| Instant::now()).collect();
    assert!(repl.wait().unwrap().success());
    for first in [0, 900] {
        let mut spans: Vec<_> = times[first..=first + 100].windows(2).map(|pair| pair[1] - pair[0]).collect();
        spans.sort();
        println!("REPL entries {} to {}: median {:?}", first + 1, first + 100, spans[50]);
    }
}
