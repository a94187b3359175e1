//! Loops that are compiled for AVX2, in code that must still run on every x86-64.

#![cfg(target_arch = "x86_64")]

mod common;

use common::{Folder, Run, toyc};

/// Loops over `a`, `b` and `x`, whose results are `sum`, `i` and those arrays.
const LOOPS: &[&str] = &[
    "for (; i < n; i++) a[i] = a[i] ^ b[i]",
    "for (; i < n; i++) sum += a[i] * b[i]",
    "for (; i < n; i++) a[i] += 3 * b[i]",
    "for (; i < len(a); i++) if (a[i] > sum) sum = a[i]",
    "for (; i < n; i++) x[i] = x[i] * 0.5 + b[i]",
    "for (; i < n; i++) a[i] = (int)(x[i] * 1e7)",
    "for (i = n - 1; i >= 0; i--) sum ^= a[i] >> 1",
    "do { sum |= a[i] & b[i] } while (++i < n)",
    "int own[300]; for (; i < n; i++) own[i] = a[i] & 7; for (int j = 0; j < n; j++) sum ^= own[j] << 2",
];

fn program() -> String {
    let mut source = String::from("int a[300], b[300]\ndouble x[300]\n");
    let mut calls = String::new();
    for (number, written) in LOOPS.iter().enumerate() {
        source += &format!("int work{number}(int a[], int b[], int n) {{ int sum = 0, i = 0; {written}; sum ^ i }}\n");
        calls += &format!("printf(\"%d %d %g\\n\", work{number}(a, n % 2 ? a : b, n), a[n / 2], x[n / 2])\n");
    }
    format!(
        "{source}
        int most = read_int(), size = read_int()
        for (int n = 1; n <= most; n += 1 + n / 20) {{
            for (int i = 0; i < 300; i++) {{ a[i] = i % 17 - 5; b[i] = i % 11; x[i] = i / 3.0 }}
            b[200] = size
            {calls}
        }}"
    )
}

/// Runs the program to its end, past the end of an array, and into an overflow.
fn agrees_with_unoptimised_code(start: &str) {
    let folder = Folder::with(&[("a.toy", &program())]);
    folder.run("toyc build -O0 a.toy -o plain && toyc build a.toy -o fast && toyc build -g a.toy -o described");
    for (input, status) in [("300 1", 0), ("400 1", 101), ("300 2000000000", 101)] {
        let expected = folder.shell("./plain").input(input).exits_with(status);
        for program in ["fast", "described"] {
            assert_eq!(folder.shell(&format!("{start} ./{program}")).input(input).finish(), expected, "{input}");
        }
    }
}

#[test]
fn each_loop_gets_a_kernel_unless_the_processor_is_named() {
    let folder = Folder::with(&[("a.toy", &program().replace("int work", "static int work"))]);
    for command in ["emit asm -O2 a.toy", "emit asm -O2 -g a.toy"] {
        let assembly = folder.toyc(command).succeeds();
        // The others both store and check their data, which an object's code cannot undo.
        for number in [0, 1, 3, 4, 6, 7, 8] {
            assert!(assembly.contains(&format!("toy.work{number}.avx2.0:")), "{command}: {}", LOOPS[number]);
        }
        assert!(assembly.contains("%ymm"));
    }
    let baseline = folder.toyc("emit asm -O2 --cpu x86-64 a.toy").succeeds();
    assert!(!baseline.contains("avx2") && !baseline.contains("%ymm"));
}

#[test]
fn a_program_with_no_kernel_does_not_ask_the_processor() {
    let source = "void clear(int a[]) { for (long i = 0; i < len(a); i++) a[i] = 0 }";
    assert!(!toyc("emit asm -O2 -").input(source).succeeds().contains("cpuid"));
}

#[test]
fn a_kernel_changes_no_result_and_no_fault() {
    agrees_with_unoptimised_code("");
}

#[test]
#[ignore = "needs qemu-x86_64"]
fn the_same_executable_runs_with_avx2_and_without() {
    for processor in ["core2duo", "SandyBridge", "Haswell", "Haswell,-xsave"] {
        // QEMU lists the features that it cannot imitate.
        let start =
            format!("sh -c 'qemu-x86_64 -cpu {processor} $0 2>errors; end=$?; grep -v ^qemu errors >&2; exit $end'");
        agrees_with_unoptimised_code(&start);
    }
}

#[test]
fn a_nest_has_one_guard_even_if_another_is_on_its_way_out() {
    let source = "unsigned a[64][32][32]
        unsigned sum(int n) {
            unsigned s = 0
            for (int i = 0; ; i++) {
                if (i >= n) {
                    for (int y = 0; y < 32; y++) for (int x = 0; x < 32; x++) s ^= a[0][y][x]
                    return s
                }
                for (int y = 0; y < 32; y++) for (int x = 0; x < 32; x++) s += a[i & 63][y][x]
            }
        }";
    let mir = Folder::with(&[("a.toy", source)]).toyc("emit mir -O2 a.toy").succeeds();
    assert_eq!(mir.matches("<has avx2>").count(), 2, "{mir}");
}

#[test]
fn each_short_row_is_loaded_as_one_vector() {
    let source = "unsigned char old[4096], new[4096]
        int distance(int x, int y, int dx) {
            int total = 0
            for (int row = 0; row < 16; row++) for (int column = 0; column < 16; column++) {
                int gap = new[(y + row) * 64 + x + column] - old[(y + row) * 64 + x + dx + column]
                total += gap < 0 ? -gap : gap
            }
            total
        }";
    let ir = toyc("emit ir -O2 -").input(source).succeeds();
    assert_eq!(ir.matches("load <16 x i8>").count(), 2, "{ir}");
}
