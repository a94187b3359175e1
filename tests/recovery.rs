//! Objects whose functions return to C after a run-time error.

mod common;

use common::{Folder, Run};
use toyc::analysis::Analysis;
use toyc::compile::Compilation;
use toyc::load::{Disk, Input};
use toyc::options::{Level, Options, Product};
use toyc::source::Syntax;

const KERNEL: &str = "\
int at(int i) { int a[i + 2]; int b[3] = {7, 8, 9}; a[0] + b[i] }
long deep(long n) { char pad[64]; pad[n & 63] = 1; deep(n + 1) + pad[3] * deep(n + 2) }
struct Big { long a, b, c }
Big big(int d) { Big(1, 2, 6 / d) }
void quit() { exit(3) }
int call_back(int i);
int nested(int i) { int a[i]; a[1] = 5; call_back(i) + a[1] }
";

const HOST: &str = r#"
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
struct Big { long a, b, c; } big(int);
int at(int), nested(int), other(int);
long deep(long);
void quit(void);
const char *kernel_error(void), *second_error(void);
static void show(long value) { printf("%ld %s\n", value, kernel_error() ? kernel_error() : "ok"); }
int call_back(int i) { show(at(i)); return 1; }
static void *in_thread(void *unused) { show(deep(0)); return unused; }
int main(void) {
    show(at(1)); show(at(3)); show(at(2)); show(deep(0));
    show(big(0).a); show(big(2).c);
    quit(); show(0);
    show(nested(9));
    pthread_t thread;
    pthread_create(&thread, 0, in_thread, 0);
    pthread_join(thread, 0);
    other(0); show(0); puts(second_error());
    size_t before = mallinfo2().uordblks;
    for (int i = 0; i < 1000; i++) at(1000);
    printf("leaked %d\n", mallinfo2().uordblks > before + 100000);
}
"#;

const EXPECTED: &str = "\
8 ok
0 kernel.toy:1:60: runtime error: index 3 is out of bounds for length 3
9 ok
0 kernel.toy:2:6: runtime error: stack overflow
0 kernel.toy:4:30: runtime error: division by zero
3 ok
0 kernel.toy:5:15: runtime error: the program called exit(3)
0 kernel.toy:1:60: runtime error: index 9 is out of bounds for length 3
  in at, called at kernel.toy:7:41
6 ok
0 kernel.toy:2:6: runtime error: stack overflow
0 ok
second.toy:1:22: runtime error: division by zero
leaked 0
";

fn object(library: &str, text: &str, level: Level) -> Vec<u8> {
    let input = Input { path: format!("{library}.toy").into(), syntax: Syntax::Toy, bytes: text.into() };
    let analysis = Analysis::of(vec![input], &Disk, Default::default());
    Compilation::new(&analysis, Options::new(Product::RecoveringObject { library }, level)).object().unwrap()
}

fn assert_host_survives(kernel: &str, level: Level) {
    let folder = Folder::with(&[("host.c", HOST)]);
    folder.write("kernel.o", object("kernel", kernel, level));
    folder.write("second.o", object("second", "int other(int d) { 1 / d }", level));
    folder
        .shell("cc -shared kernel.o -o libkernel.so && cc host.c second.o ./libkernel.so -pthread -o host")
        .succeeds();
    assert_eq!(folder.run("./host"), EXPECTED);
}

#[test]
fn a_c_host_survives_errors() {
    assert_host_survives(KERNEL, Level::O0);
    assert_host_survives(KERNEL, Level::O2);
}

#[test]
fn units_share_one_state() {
    let filler: String = (0..300).map(|n| format!("int f{n}(int x) {{ {} }}\n", ["x / 3"; 12].join(" ^ "))).collect();
    let (first, rest) = KERNEL.split_once('\n').unwrap();
    assert_host_survives(&format!("{first} {}\n{rest}", filler.replace('\n', " ")), Level::O0);
}
