//! `toyc emit`: each stage prints what it should.

mod common;

use std::process::Command;

use common::{Run, toyc};

const TOY_LOOP: &str = "int sum(int n) {
    int total = 0
    for (int i = 0; i < n; i++) total += i
    total
}
";
const KS_LOOP: &str = "def sum(n) var total in (for i = 0, i < n in total = total + i) + total";
const MANDELBROT: &str = include_str!("../examples/mandelbrot.ks");

fn emit_command(args: &str, source: &str) -> Command {
    let mut command = toyc("emit");
    command.args(args.split(' ')).arg("-").input(source);
    command
}

#[track_caller]
fn emit(args: &str, source: &str) -> String {
    emit_command(args, source).exits_with(0).stdout
}

fn function<'a>(ir: &'a str, name: &str) -> &'a str {
    let is_named = |text: &&str| text.lines().next().unwrap().contains(&format!("@{name}("));
    ir.split("\ndefine ").skip(1).find(is_named).unwrap().split("\n}").next().unwrap()
}

#[track_caller]
fn assert_line(text: &str, start: &str, middle: &str) {
    let is_it = |line: &str| line.trim_start().starts_with(start) && line.contains(middle);
    assert!(text.lines().any(is_it), "no line with `{start}` and `{middle}` in\n{text}");
}

#[test]
fn an_assigned_variable_is_in_memory_and_a_counter_is_a_phi() {
    for (args, source, ty) in [("ir", TOY_LOOP, "i32"), ("ir --lang ks", KS_LOOP, "double")] {
        let ir = emit(args, source);
        let sum = function(&ir, "toy.sum");
        assert_line(sum, "%total = alloca", ty);
        assert_line(sum, &format!("store {ty}"), "%total,");
        assert_line(sum, "%", &format!("= load {ty}, "));
        assert_line(sum, &format!("%i = phi {ty}"), "%i.next");
        assert_eq!(sum.matches("alloca").count(), 1, "{sum}");
    }
}

#[test]
fn a_last_expression_is_what_main_returns() {
    assert_line(function(&emit("ir", "4+5*2;"), "main"), "ret i32 14", "");
}

#[test]
#[ignore = "needs lli"]
fn lli_runs_the_ir() {
    let major = env!("TOYC_LLVM_VERSION").split('.').next().unwrap();
    Command::new(format!("lli-{major}")).input(emit("ir", "4+5*2;")).exits_with(14);
}

#[test]
fn mem2reg_removes_the_allocas() {
    let ir = emit("ir --passes mem2reg", TOY_LOOP);
    assert!(!function(&ir, "toy.sum").contains("alloca"), "{ir}");
    assert_line(&ir, "%total.0 = phi i32", "[ 0, %entry ]");
}

#[test]
fn a_bad_list_of_passes_is_wrong_usage() {
    for passes in ["nonsense", "", "mem2reg,", "function(", "loop(licm)", "default<O9>", "dot-cfg"] {
        let output = emit_command(&format!("ir --passes={passes}"), TOY_LOOP).finish();
        assert_eq!((output.status, &*output.stdout), (2, ""), "{passes}");
        assert_line(&output.stderr, "error:", "unknown pass");
    }
    let misspelt = emit_command("ir --passes mem2rg", TOY_LOOP).finish();
    assert_line(&misspelt.stderr, "error:", "did you mean `mem2reg`?");
}

#[test]
fn every_pass_on_offer_runs() {
    let refusal = emit_command("ir --passes ?", "").finish().stderr;
    let names: Vec<_> = refusal.lines().next().unwrap().rsplit(": ").next().unwrap().split(", ").collect();
    assert!(names.contains(&"licm") && names.contains(&"instcombine"), "{names:?}");
    for name in &names {
        assert_line(&emit(&format!("ir --passes {name},mem2reg,{name},verify"), TOY_LOOP), "define", "sum(");
    }
    assert_line(&emit(&format!("ir --lang ks --passes {}", names.join(",")), MANDELBROT), "define", "@main(");
}

#[test]
fn tokens_and_tree() {
    assert!(emit("tokens", "x = 1").starts_with("1:1 Name x\n1:3 Assign =\n1:5 Number 1\n"));
    assert_eq!(emit("ast", "4+5*2;"), "(expr; (+ 4 (* 5 2)))\n");
    assert_eq!(emit("ast --lang ks", "def twice(x) x * 2"), "(def twice (parameters x) (* x 2))\n");
}

#[test]
fn assembly_is_for_the_target() {
    assert_line(&emit("asm --target x86_64-linux-gnu", "4+5*2;"), "movl", "$14, %eax");
    assert_line(&emit("asm --target aarch64-linux-gnu", "4+5*2;"), "mov", "w0, #14");
}

#[test]
fn the_graph_has_the_users_functions_with_phis_on_the_edges() {
    let graph = emit("cfg", TOY_LOOP);
    assert_eq!(graph.matches("subgraph").count(), 1, "{graph}");
    assert_line(&graph, "label=\"sum\"", "");
    assert_line(&graph, "f0_0 -> f0_1", r#"" %i = 0\l""#);
    assert_line(&graph, "f0_", r#"-> f0_1 [label=" %i = %i.next\l""#);
    assert_line(&graph, "f0_1 -> f0_2", "true");
    assert_line(&emit("cfg --passes mem2reg", TOY_LOOP), "f0_0 -> f0_1", "%total.0 = 0");
    assert!(graph.contains("alloca") && !emit("cfg -O2", TOY_LOOP).contains("alloca"));
}

#[test]
fn a_switch_has_its_values_on_the_edges() {
    let graph = emit("cfg", "int f(int n) { switch (n) { case -7: return 1; case 9: return 2 }; 0 }");
    ["default", "-7", "9"].into_iter().for_each(|label| assert_line(&graph, "f0_0 -> ", &format!("\" {label}\\l\"")));
}

#[test]
#[ignore = "needs dot"]
fn graphviz_draws_any_name_as_it_is() {
    let long_block = "x + ".repeat(1000);
    let source = format!(
        "def binary\" 5 (a b) a; def unary\\ (a) a; def binary& 5 (a b) a; def f(x) {long_block}\\1 \" 2 & 3; f(1)"
    );
    let drawing = Command::new("dot").arg("-Tsvg").input(emit("cfg --lang ks", &source)).succeeds();
    [">binary&quot;<", ">unary\\<", ">binary&amp;<", "%998 = fadd"]
        .into_iter()
        .for_each(|name| assert_line(&drawing, "<text", name));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    for stage in ["tokens", "ast", "ir", "asm", "cfg"] {
        emit_command(stage, TOY_LOOP).stdout(std::io::pipe().unwrap().1).succeeds();
    }
}
