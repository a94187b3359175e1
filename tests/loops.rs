//! Loops whose checks are made before they start: which ones those are, and that they still stop at a fault.

mod common;

use common::{Folder, Run, repository, toyc};
use toyc::analysis::Analysis;
use toyc::check;
use toyc::compile::mir_listing;
use toyc::load::{Disk, Input};
use toyc::options::{Level, Options, Product};
use toyc::source::Syntax;

/// Loops over `a`, `b` and `list.items`, with the parameters `n` and `k`.
const LOOPS: &[&str] = &[
    "for (int i = 0; i < n; i++) sum ^= a[i]",
    "for (int i = 0; n > i; i++) sum ^= a[i]",
    "for (int i = k; i != n; i++) sum ^= a[i]",
    "for (int i = k; i <= n; i += 3) sum ^= a[i + 1]",
    "for (int i = 0; i + 1 < n; i += 2) sum ^= a[i] ^ a[i + 1]",
    "for (unsigned i = k; i < n; i++) sum ^= a[i - 1]",
    "for (unsigned long i = n; i > 0; i--) sum ^= a[i - 1]",
    "for (int i = n - 1; i >= k; i--) sum ^= a[i]",
    "for (int i = n; i != k; i--) sum ^= a[i]",
    "for (int i = 0; i < n; i += max(k, 1)) sum ^= a[i]",
    "int i; for (i = 0; i < n; i = i + 1) sum ^= a[i]; sum ^= i",
    "int i = k; while (true) { if (i >= n) break; int copy = i; sum ^= a[copy]; i++ }",
    "int i = k; do { sum ^= a[i] } while (++i < n)",
    "int i = n; while (i-- > k) sum ^= a[i]",
    "for (int i = 0, j = k; i < n; i++, j += 2) sum ^= a[j]",
    "for (int i = 0, j = k; i < n; i += 2, j--) sum ^= a[j]",
    "for (int i = 0; i < n; i++) sum ^= at(a, i, k)",
    "for (int i = 0; i < n; i++) sum ^= a[(n - i) * k]",
    "for (int i = 0; i < n; i++) sum ^= a[i / 2] ^ a[i << 1]",
    "for (int i = 0; i < n; i++) sum ^= a[i % k] ^ a[i & k]",
    "for (int i = 0; i < n; i++) { if (i > 0) sum ^= a[i - 1]; if (i != n - 1) sum ^= a[i + 1] }",
    "for (int i = 0; i < list.count; i++) sum ^= list.items[i + k]",
    "for (int i = 0; i < n; i++) sum ^= a[i + b[k]]",
    "for (int i = 0; i < n; i++) for (int j = 0; j < 11; j++) sum ^= a[i + j + k]",
    "for (int i = k; i < n; i++) for (int j = i + 10; j >= i; j--) sum += a[j] & 15",
    "sum = INT_MAX - 5; for (int i = 0; i < n; i++) if (a[i] % 2 == 0) sum++",
    "sum = INT_MIN + 40; for (int i = 0; i < n; i++) sum -= a[i] & 15",
];

fn function(written: &str) -> String {
    format!(
        "struct List {{ int count, items[12] }}
        static int at(int a[], int row, int column) {{ a[row * 2 + column] }}
        int total(int a[], int b[], const List& list, int n, int k) {{ int sum = 0; {written}; sum }}"
    )
}

#[test]
fn a_loop_has_a_fast_path_with_no_check_however_it_is_written() {
    for written in LOOPS {
        let mir = toyc("emit mir -O2 -").input(function(written)).succeeds();
        let (_, rest) = mir.split_once("fast path").unwrap_or_else(|| panic!("{written}\n{mir}"));
        let (fast_path, _) = rest.split_once("\n}").unwrap();
        assert!(!fast_path.contains("check"), "{written}\n{mir}");
    }
}

/// The REPL survives a fault, so one process can try each loop on both sides of every edge.
#[test]
fn a_fast_path_changes_no_result_and_no_fault() {
    let limits = ["-1", "0", "1", "6", "11", "12", "13", "INT_MAX"];
    for written in LOOPS {
        let mut entries = function(written).replace("static ", "");
        entries += "\nint a[12] = {2, 4, 6, 8, 10, 12, 14, 15, 16, 18, 19, 20}, b[3] = {0, 1, -1}\nList list\n";
        for (n, k) in limits.iter().flat_map(|n| ["-1", "0", "1", "2", "12"].map(|k| (n, k))) {
            // With no fault to end them, these would take seconds.
            if *n != "INT_MAX" || !written.contains(" * k") && !written.contains("% k") {
                entries += &format!("list.count = {n}; total(a, b, list, {n}, {k})\n");
            }
        }
        let [plain, fast] = ["repl -O0", "repl -O2"].map(|command| toyc(command).input(&entries).finish());
        assert!(plain.stderr.contains("runtime error") && !plain.stdout.is_empty(), "{written}\n{plain:?}");
        assert_eq!(plain, fast, "{written}");
    }
}

#[test]
fn a_guard_reads_no_element_that_the_loop_would_not() {
    for (read, message) in [
        ("at(a[0:far + 1], far)", "slice 0:1000000001 is out of bounds for length 4"),
        ("last(far + 1, a)", "the array has length 4, but its parameter has length 1000000001"),
        ("a[far]", "index 1000000000 is out of bounds for length 4"),
        ("a[8 / (far - 1000000000)]", "division by zero"),
    ] {
        let source = format!(
            "int last(int n, int a[n]) {{ a[n - 1] }}
            int at(int a[], int i) {{ a[i] }}
            void fill(int a[], double to[], int far) {{ for (int i = 0; i < 40; i++) to[i + {read}] = 1 }}
            int a[4]
            double to[40]
            fill(a, to, read_int())"
        );
        let folder = Folder::with(&[("a.toy", &source)]);
        let errors = folder.toyc("run -O2 a.toy").input("1000000000").exits_with(101).stderr;
        assert!(errors.contains(message), "{read}: {errors}");
    }
}

#[test]
fn a_loop_with_checks_on_data_stops_at_its_first_fault() {
    for (body, message) in [
        ("a[i] += 1; sum += a[i] / 2", "overflow"),
        ("sum += a[i] / 2; a[i] += 1", "overflow"),
        ("a[i] = (int)(a[i] * 1.5)", "does not fit"),
        ("double huge = 1e20; if (i == 3000) huge = 1e20; sum += a[i] / 2 + (int)huge", "does not fit"),
    ] {
        let source = format!(
            "int work(int a[]) {{ int sum; for (int i = 0; i < 5000; i++) {{{body}}}; sum }}
            int a[5000]
            a[1500] = INT_MAX / 4
            a[3333] = INT_MAX
            printf(work(a))"
        );
        let [plain, fast] =
            ["run -O0 --format short -", "run -O2 --format short -"].map(|it| toyc(it).input(&source).finish());
        assert!(plain.stderr.contains(message), "{body}: {plain:?}");
        assert_eq!(plain, fast, "{body}");
    }
}

#[test]
fn c_sees_no_store_from_after_a_fault() {
    let library = r#"#include <stdio.h>
        int table[1000];
        __attribute__((destructor)) static void show(void) { printf("%d %d", table[0], table[900]); }"#;
    let source = "extern int table[1000]
        void fill(double step) { for (int i = 0; i < 1000; i++) table[i] = 7 + (int)(i * step) }
        fill(read_int())";
    let folder = Folder::with(&[("table.c", library), ("a.toy", source)]);
    folder.run("cc -shared -fPIC table.c -o libtable.so");
    assert_eq!(folder.toyc("run -O2 a.toy libtable.so").input("5000000").exits_with(101).stdout, "7 0");
}

#[test]
fn c_sees_every_store_from_before_a_fault() {
    let library = r#"#include <stdio.h>
        int total;
        __attribute__((destructor)) static void show(void) { printf("%d", total); }"#;
    let source = "extern int total
        int ones[1000]
        void add(int n) { for (int i = 0; i < n; i++) total += ones[i] }
        int n = read_int()
        for (int i = 0; i < 1000; i++) ones[i] = 1
        for (int i = 0; i < n; i++) add(n)";
    let folder = Folder::with(&[("total.c", library), ("a.toy", source)]);
    folder.run("cc -shared -fPIC total.c -o libtotal.so");
    assert_eq!(folder.toyc("run -O2 a.toy libtotal.so").input("1001").exits_with(101).stdout, "1000");
}

#[test]
fn an_arm_that_does_not_run_has_no_fault() {
    for written in [
        "if (x < 1000) x += 7",
        "if (x > 1000) x = k; else x *= 3",
        "x = x % 2 == 0 ? x >> 1 : 3 * x + 1",
        "if (k > 0 && x != 0) x = x * k - k",
        "if (i % 3 == 0) x -= k; else x = k - x",
        "if (x != INT_MIN) x = -x",
    ] {
        let mut entries =
            format!("int work(int x, int k, int n) {{ for (int i = 0; i < n; i++) {{ {written} }}; x }}\n");
        for x in ["INT_MIN", "-5", "0", "27", "1000000000", "INT_MAX"] {
            entries.extend(["INT_MIN", "0", "2", "INT_MAX"].map(|k| format!("work({x}, {k}, 20)\n")));
        }
        let [plain, fast] = ["repl -O0", "repl -O2"].map(|command| toyc(command).input(&entries).finish());
        assert!(!plain.stdout.is_empty(), "{written}\n{plain:?}");
        assert_eq!(plain, fast, "{written}");
    }
}

#[test]
fn a_loop_that_moves_its_own_limit_still_stops_at_the_end_of_the_array() {
    for (limit, change) in [
        ("own", "own = 99"),
        ("own", "grow(own)"),
        ("global", "global = 99"),
        ("global", "grow_global()"),
        ("global", "alias = 99"),
        ("alias", "global = 99"),
        ("limits[1]", "given[1] = 99"),
        ("given[1]", "limits[i % 2] = 99"),
        ("given[1]", "(i > 0 ? limits : given)[1] = 99"),
        ("limits[which]", "which = 0"),
        ("list.count", "same.count = 99"),
        ("list.count", "list = List(99)"),
        ("same.count", "swap(list.count, limits[0])"),
        ("copy.count", "copy = List(99)"),
        ("text[0]", r#"strcpy(text, "c")"#),
        ("text[0]", r#"snprintf(text, 2, "c")"#),
    ] {
        let source = format!(
            "struct List {{ int count }}
            List list = {{20}}
            int global = 20, limits[] = {{99, 20}}
            void grow(int& number) {{ number = 99 }}
            void grow_global() {{ global = 99 }}
            void show(int a[], int& alias, int given[], List& same) {{
                int own = 20, which = 1
                List copy = list
                char text[2] = {{20}}
                for (int i = 0; i < {limit}; i++) {{ printf(a[i]); if (i == 5) {{ {change} }} }}
            }}
            int a[40]
            show(a, global, limits, list)"
        );
        let errors = toyc("run -O2 -").input(source).finish().stderr;
        assert!(errors.contains("index 40 is out of bounds for length 40"), "{limit}, {change}: {errors}");
    }
}

/// A benchmark, a hot loop of its own, and other ways to write that loop.
const SPELLINGS: &[(&str, &str, &[&str])] = &[
    (
        "weather_totals",
        "for (int i = 0; i < n; i++) total += a[i] * b[i];",
        &[
            "for (int i = 0; n > i; i += 1) total = a[i] * b[i] + total;",
            "for (long i = 0; i != n; ++i) { int product = b[i] * a[i]; total += product; }",
            "int i = 0; while (i <= n - 1) { total += a[i] * b[i]; i++; }",
            "int i = 0; while (true) { if (i >= n) break; total -= -a[i] * b[i]; i++; }",
            "for (int i = n - 1; i >= 0; i--) total += at(a, i) * at(b, i);",
        ],
    ),
    (
        "mixing_desk",
        "for (int i = 0; i != n; ++i) out[i] -= noise[i];",
        &[
            "for (int i = 0; i < n; i++) out[i] = out[i] - noise[i];",
            "for (int i = 1; i <= n; i++) { int k = i - 1; out[k] += -noise[k]; }",
            "int i = 0; if (n > 0) do { out[i] -= at(noise, i); } while (++i < n);",
            "for (int from = 0, to = 0; to < n; from++, to++) out[to] -= noise[from];",
        ],
    ),
    (
        "matmul_int",
        "for (int j = 0; j < n; j++) c[i][j] += factor * b[k][j];",
        &[
            "for (int j = 0; n > j; j++) c[i][j] = c[i][j] + b[k][j] * factor;",
            "for (int j = 0; j < n; j++) c[i][j] += a[i][k] * at(b[k], j);",
            "for (int j = n; j > 0; j--) c[i][j - 1] += factor * b[k][j - 1];",
        ],
    ),
    (
        "trader",
        "for (int day = 0; day < days; day++) {\n        int price = prices[day];",
        &[
            "int day = 0; while (day != days) { int price = prices[day++];",
            "for (long day = 1; day - 1 < days; day += 1) { int price = at(prices, day - 1);",
        ],
    ),
];

/// How many checks each innermost loop has in some functions of an executable, apart from slow paths.
fn checks_in_hot_loops(source: String, is_wanted: fn(&str) -> bool) -> Vec<usize> {
    let input = Input { path: "a.toy".into(), syntax: Syntax::Toy, bytes: source.clone().into() };
    let analysis = Analysis::of(vec![input], &Disk, check::Options::default());
    assert!(!analysis.has_errors(), "{source}");
    let mir = mir_listing(&analysis, Options::new(Product::Executable, Level::O2));
    let mut counts = Vec::new();
    for function in mir.split("\n}\n").filter(|function| is_wanted(function)) {
        let lines: Vec<_> = function.lines().collect();
        let loop_from = |header: usize| {
            let (label, _) = lines[header].split_once('(').filter(|(label, _)| !label.contains(' '))?;
            Some(header..lines.iter().rposition(|line| line.contains(&format!(" {label}(")))?)
        };
        let loops: Vec<_> = (0..lines.len()).filter_map(loop_from).filter(|lines| !lines.is_empty()).collect();
        for this in loops.iter().filter(|this| !loops.iter().any(|it| it != *this && this.contains(&it.start))) {
            if !lines[this.start].ends_with("slow path") && !lines[this.start].ends_with("what is left") {
                counts.push(lines[this.clone()].iter().filter(|line| line.contains("check")).count());
            }
        }
    }
    counts
}

#[test]
fn a_benchmark_has_no_check_in_its_hot_loops_however_they_are_spelt() {
    let is_wanted = |function: &str| !function.contains(" main(");
    for (name, original, others) in SPELLINGS {
        let source = std::fs::read_to_string(repository(&format!("benches/programs/{name}.toy"))).unwrap();
        assert!(source.contains(original), "{name} has changed");
        let expected = checks_in_hot_loops(source.clone(), is_wanted);
        assert!(!expected.is_empty() && expected.iter().all(|&checks| checks == 0), "{name}: {expected:?}");
        for other in *others {
            let respelt = source.replace(original, other) + "int at(const int a[], long i) { return a[i]; }";
            assert_eq!(checks_in_hot_loops(respelt, is_wanted), expected, "{name}: {other}");
        }
    }
}

#[test]
fn a_nest_with_a_brief_inner_loop_has_one_guard() {
    for inner in [
        "for (int j = 0; j < 16; j++) sum += a[i * k + j] & 255",
        "for (unsigned j = 0; j != 16; j = 1 + j) sum += a[i * k + (int)j] & 255",
        "for (int j = i - 8; j <= i + 8; j++) sum += a[j] & 255",
        "int j = 30; while (0 < j) { sum += at(a, i, j) & 255; j -= 2 }",
        "for (int j = 0; j < 12; j++) for (int m = 0; m < 12; m++) b[j * 12 + m] ^= a[i + j * k + m]",
    ] {
        let source = function(&format!("for (int i = 0; i < n; i++) {{ {inner} }}"));
        let mir = toyc("emit mir -O2 -").input(source).succeeds();
        let (_, rest) = mir.split_once("slow path").unwrap_or_else(|| panic!("{inner}\n{mir}"));
        let (_, fast_path) = rest.split_once("fast path").unwrap_or_else(|| panic!("{inner}\n{mir}"));
        let (fast_path, _) = fast_path.split_once("\n}").unwrap();
        assert!(!fast_path.contains("check") && !fast_path.contains("slow path"), "{inner}\n{mir}");
    }
}

#[test]
fn a_total_in_memory_is_added_up_in_a_variable_with_the_same_results() {
    for (written, arguments) in [
        ("y[1] += x[j]", "a, b"),
        ("y[1] += x[j]", "a, a"),
        ("y[1] += x[j]", "a[2:], a"),
        ("{ y[0] += x[j]; y[k] -= 1 }", "a, b"),
        ("{ y[0] += x[j]; y[k - 1] -= 1 }", "a, b"),
        ("if (x[j] > 5) y[k * 99]++", "a, b"),
        ("if (x[j] > 500) y[k * 99]++", "a, b"),
        ("{ stats.sum += x[j]; if (x[j] > stats.most) stats.most = x[j] }", "a, b"),
        ("total += x[j] * 30000000", "a, b"),
    ] {
        let source = format!(
            "struct Stats {{ int sum, most }}
            Stats stats
            int a[40], b[40], total
            void add(int x[], int y[], int k) {{ for (int j = 0; j < len(x); j++) {written} }}
            for (int i = 0; i < 40; i++) a[i] = i
            for (int i = 0; i < 200; i++) add({arguments}, i % 2 + 1)
            printf(\"%d %d %d %d %d %d\\n\", a[1], b[0], b[1], stats.sum, stats.most, total)"
        );
        let folder = Folder::with(&[("a.toy", &source)]);
        assert_eq!(folder.toyc("run -O0 a.toy").finish(), folder.toyc("run a.toy").finish(), "{written}");
    }
}

#[test]
fn a_byte_after_a_short_circuit_is_read_early_only_if_it_is_there() {
    let count = |test: &str| {
        format!("int count(char s[], char t[]) {{ int n = 0; for (int i = 1; i < len(s); i++) if ({test}) n++; n }}")
    };
    let mir = toyc("emit mir -O2 -").input(count("s[i] != ' ' && s[i - 1] == ' '")).succeeds();
    let (_, fast_path) = mir.split_once("fast path").unwrap();
    let before_test = fast_path.split("branch").nth(1).unwrap();
    assert_eq!(before_test.matches("char load").count(), 2, "{mir}");

    for test in ["s[i] == '!' && t[i * 100000] == 0", "len(t) > 0 && t[0] == s[i]", "i < len(t) && t[i] == s[i]"] {
        let source = count(test) + "\nlist<char> none\nchar text[99]\nprintf(count(text, none))";
        assert_eq!(toyc("run -").input(source).exits_with(0).stdout, "0\n", "{test}");
    }
}

#[test]
fn a_large_array_is_zeroed_as_it_is_used_even_where_no_check_is_left() {
    for (options, written) in [
        ("", "for (int i = 0; i < (n & 1023); i++) digits[i] = i"),
        ("--unchecked", "int i = 0; do { digits[i++] = n % 10; n /= 10 } while (n > 0)"),
    ] {
        let source = format!("int f(int n) {{ int digits[4096]; {written}; digits[n & 7] }}");
        let mir = toyc(&format!("emit mir -O2 {options} -")).input(source).succeeds();
        assert!(mir.contains("zero 128 bytes") && !mir.contains("zero 16384"), "{written}\n{mir}");
    }
}

fn over_lists(written: &str) -> String {
    format!(
        "int work(list<int>& a, list<int>& b, list<list<int>>& rows, int k) {{ int sum = 0; {written}; sum }}
        int main() {{
            list<int> a = filled(40, 1), b = filled(40, 2)
            list<list<int>> rows = filled(3, a)
            printf(work(a, b, rows, read_int()))
        }}"
    )
}

#[test]
fn a_loop_over_lists_has_no_check_either() {
    for written in [
        "for (int i = 0; i < len(a); i++) sum += a[i] * b[i]",
        "for (long i = 0; i < len(a); i++) a[i] += k * b[i]",
        "for (int item : a) sum += item",
        "for (int& item : a) item -= k",
        "for (int i = 0; i < len(rows[k]); i++) rows[0][i] = rows[0][i] + rows[k][i]",
    ] {
        let counts = checks_in_hot_loops(over_lists(written), |function| function.contains(" work(address"));
        assert!(!counts.is_empty() && counts.iter().all(|&checks| checks == 0), "{written}: {counts:?}");
    }
}

#[test]
fn a_list_that_shrinks_is_measured_again() {
    for written in [
        "for (int i = 0; i < len(a); i++) { if (i == 20) resize(a, 5); sum += a[i] }",
        "for (int i = 0; i < len(rows[k]); i++) { if (i == 20) resize(rows[1], 5); sum += rows[k][i] }",
        "if (len(a) > 20) for (int i = 0; i < 99; i++) { sum += a[20]; if (i == 50) resize(a, 5) }",
    ] {
        let folder = Folder::with(&[("a.toy", &over_lists(written))]);
        let errors = folder.toyc("run -O2 a.toy").input("1").exits_with(101).stderr;
        assert!(errors.contains("index 20 is out of bounds for length 5"), "{written}: {errors}");
    }
}
