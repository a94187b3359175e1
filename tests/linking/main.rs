//! Toy's objects among other people's code and tools.

mod abi;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod debugger;
mod examples;
mod handles;
mod header;
mod objects;
mod recover;
mod shared;
mod signatures;

/// A function `name` that gives its argument plus 600, by way of enough code to be split into units.
fn long_program(name: &str) -> String {
    let padding = "x = x * 1 + 0 - 0; ".repeat(8);
    let step = |n| format!("static int step{n}(int x) {{ {padding} step{}(x + unit) }}\n", n + 1);
    let steps: String = (0..600).map(step).collect();
    format!("static int unit = 1\nint {name}(int x) {{ step0(x) }}\n{steps}static int step600(int x) {{ x }}\n")
}
