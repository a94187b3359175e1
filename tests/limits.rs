//! The limits of the language, and the long flat code that is not past them.
//!
//! Every command runs under a cap on memory and processor time. The caps are many times what linear
//! work needs: they are there to turn a blow-up into a failure.

mod common;

use std::fs::File;

use common::{Finished, Folder, Run};

const CAPS: &str = "ulimit -v 6000000 && ulimit -t 60";
const TOY: &str = "big.toy";
const KALEIDOSCOPE: &str = "big.ks";

/// One source file in a folder of its own.
struct Source {
    folder: Folder,
    name: &'static str,
}

impl Source {
    fn new(name: &'static str, contents: impl AsRef<[u8]>) -> Self {
        Self { folder: Folder::with_bytes(&[(name, contents)]), name }
    }

    #[track_caller]
    fn toyc(&self, command: &str, status: i32) -> Finished {
        self.folder.shell(&format!("{CAPS} && exec toyc {command} -j2 --format short {}", self.name)).exits_with(status)
    }

    #[track_caller]
    fn prints(&self, expected: &str) {
        for (command, expected) in [("check", ""), ("run -O0", expected), ("run", expected)] {
            assert_eq!(self.toyc(command, 0).stdout.trim_end(), expected, "{command}");
        }
    }

    #[track_caller]
    fn errors(&self) -> Vec<String> {
        self.toyc("check", 1).stderr.lines().filter(|line| line.contains(": error[")).map(String::from).collect()
    }

    #[track_caller]
    fn is_refused(&self, line: usize, reason: &str) {
        let errors = self.errors();
        let is_expected = |error: &str| error.starts_with(&format!("{}:{line}:", self.name)) && error.contains(reason);
        assert!(matches!(&errors[..], [error] if is_expected(error)), "{errors:#?}");
    }
}

/// `count` copies of `pattern`, each with its number in place of `@`.
fn series(count: usize, pattern: &str, separator: &str) -> String {
    (0..count).map(|number| pattern.replace('@', &number.to_string())).collect::<Vec<_>>().join(separator)
}

/// Runs `body` as a function of an `x` that is 7, which the optimiser cannot know.
#[track_caller]
fn with_x_gives(body: &str, expected: &str) {
    Source::new(TOY, format!("long f(int x) {{\n{body}\n}}\nprintf(f(getchar() + 8))")).prints(expected);
}

#[track_caller]
fn evaluates_to(text: &str, expected: i64) {
    Source::new(KALEIDOSCOPE, text).prints(&format!("Evaluated to {expected}.000000"));
}

#[test]
fn source_past_256_mib_is_refused() {
    let source = Source::new(TOY, "");
    File::create(source.folder.path(TOY)).unwrap().set_len((256 << 20) + 1).unwrap();
    source.is_refused(1, "256 MiB");
}

#[test]
fn globals_may_take_one_and_a_half_gigabytes() {
    let fitting = "char a[1000000000]\nchar b[400000000]\nb[399999999] = 7\nprintf(a[5] + b[399999999])\n";
    Source::new(TOY, fitting).prints("7");
    Source::new(TOY, format!("{fitting}char c[300000000]")).is_refused(5, "1.5 GB");
}

#[test]
fn a_type_bigger_than_memory_is_refused() {
    Source::new(TOY, "long f() {\nlong a[1L << 40][1L << 40]\nlen(a) }").is_refused(2, "memory");
}

/// What stands before, what opens a level, the core, and what closes a level. Each program prints 1.
const TOY_NESTINGS: [[&str; 4]; 10] = [
    ["int x = ", "(", "1", ")"],
    ["int x = ", "abs(", "1", ")"],
    ["int x = ", "- ", "1", ""],
    ["int x = ", "(int)", "1", ""],
    ["int a[2] = {1, 1}; int x = ", "a[", "1", "]"],
    ["int x = ", "1 ? ", "1", " : 0"],
    ["int x; ", "x = ", "1", ""],
    ["int x; ", "{", "x = 1", "}"],
    ["int x; ", "if (!x) ", "x = 1", ""],
    ["int x; ", "while (!x) ", "x = 1", ""],
];

const KALEIDOSCOPE_NESTINGS: [[&str; 4]; 6] = [
    ["", "(", "1", ")"],
    ["def f(x) x; ", "f(", "1", ")"],
    ["", "- ", "1", ""],
    ["", "if 1 then ", "1", " else 0"],
    ["", "var x = ", "1", " in x"],
    ["var x in ", "x = ", "1", ""],
];

fn nested([before, open, core, close]: [&str; 4], depth: usize) -> String {
    [before, &open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn nesting_within_the_limit_runs() {
    for nesting in TOY_NESTINGS {
        Source::new(TOY, nested(nesting, 990) + "\nprintf(x)").prints("1");
    }
    for nesting in KALEIDOSCOPE_NESTINGS {
        evaluates_to(&nested(nesting, 990), 1);
    }
}

#[test]
fn nesting_past_the_limit_is_refused() {
    for (name, nestings) in [(TOY, &TOY_NESTINGS[..]), (KALEIDOSCOPE, &KALEIDOSCOPE_NESTINGS)] {
        for &nesting in nestings {
            for depth in [1010, 50_000] {
                Source::new(name, nested(nesting, depth)).is_refused(1, "1000 deep");
            }
        }
    }
}

#[test]
fn only_a_hundred_errors_are_shown() {
    for (name, mistake) in [(TOY, "unknown@()"), (TOY, "int x@ = ;"), (KALEIDOSCOPE, "unknown@();")] {
        assert_eq!(Source::new(name, series(10_000, mistake, "\n")).errors().len(), 100, "{mistake}");
    }
}

#[test]
fn marks_line_ends_and_utf_16_change_nothing() {
    let toy = (TOY, "// café\nint x = 1\nprintf(x\n + 1)\n", "2");
    for (name, text, expected) in [toy, (KALEIDOSCOPE, "# café\n1\n + 1\n", "Evaluated to 2.000000")] {
        let marked = format!("\u{feff}#!/usr/bin/env toyc\n{text}").replace('\n', "\r\n");
        Source::new(name, &marked).prints(expected);
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            Source::new(name, marked.encode_utf16().flat_map(bytes_of).collect::<Vec<_>>()).prints(expected);
        }
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    Source::new(TOY, b"int x\nprintf(\"caf\xe9\")\n").is_refused(2, "UTF-8");
}

#[test]
fn a_long_sum_of_constants() {
    with_x_gives(&series(100_000, "1", " + "), "100000");
    evaluates_to(&series(100_000, "1", " + "), 100_000);
}

#[test]
fn a_long_sum_of_variables() {
    with_x_gives(&series(100_000, "x", " + "), "700000");
    evaluates_to(&format!("def f(x) {}; f(7)", series(100_000, "x", " + ")), 700_000);
}

#[test]
fn many_else_ifs() {
    with_x_gives(&format!("{} else return -1", series(10_000, "if (x + 9990 == @) return @", "\nelse ")), "9997");
    with_x_gives(&format!("{} : -1", series(10_000, "x + 9990 == @ ? @", " : ")), "9997");
    evaluates_to(&format!("def f(x) {} else 0; f(9990)", series(10_000, "if x < @ then @", " else ")), 9991);
}

#[test]
fn many_parameters() {
    let (sum, arguments) = (series(10_000, "p@", " + "), series(10_000, "@", ", "));
    with_x_gives(&format!("int g({}) {{ {sum} }}\ng({arguments}) + x", series(10_000, "int p@", ", ")), "49995007");
    evaluates_to(&format!("def f({}) {sum}; f({arguments})", series(10_000, "p@", " ")), 49_995_000);
}

#[test]
fn many_fields_and_enumerators() {
    let (fields, values) = (series(10_000, "int f@", "\n"), series(10_000, ".f@ = @", ", "));
    with_x_gives(&format!("struct S {{ {fields} }}\nS s = {{{values}}}\ns.f9990 + x"), "9997");
    with_x_gives(&format!("enum {{ {} }}\ne9990 + x", series(10_000, "e@", ", ")), "9997");
}

#[test]
fn many_cases() {
    with_x_gives(&format!("switch (x) {{\n{} }}\nx", series(10_000, "case @: x += @; break", "\n")), "14");
}

#[test]
fn many_locals() {
    with_x_gives(&format!("{}\n{}", series(10_000, "int v@ = x", "\n"), series(10_000, "v@", " | ")), "7");
    let (names, sum) = (series(10_000, "v@ = 1", ", "), series(10_000, "v@", " + "));
    evaluates_to(&format!("var {names} in {sum}"), 10_000);
}

#[test]
fn many_conditions_and_commas() {
    with_x_gives(&series(10_000, "x != -@", " && "), "1");
    with_x_gives(&format!("return {}", series(10_000, "x ^= 8", ", ")), "7");
    evaluates_to(&format!("def binary: 1 (a b) b; {}", series(10_000, "@", " : ")), 9999);
}

#[test]
fn long_initialisers_and_strings() {
    with_x_gives(&format!("int a[] = {{{}}}\na[len(a) - x]", series(100_000, "@", ", ")), "99993");
    with_x_gives(&format!("len({}) + x", series(100_000, "\"ab\"", "\n")), "200007");
}

#[test]
fn a_long_chain_of_constants_used_before_they_are_declared() {
    let chain: String = (0..10_000).map(|link| format!("const int c{link} = c{} + 1\n", link + 1)).collect();
    Source::new(TOY, format!("{chain}const int c10000 = 0\nprintf(c0)")).prints("10000");
}

#[test]
fn a_long_chain_of_imports() {
    let source = Source::new(TOY, "import \"0.toy\"\nprintf(c0 + c10000)");
    for link in 0..10_000 {
        let next = link + 1;
        source
            .folder
            .write(format!("{link}.toy"), format!("import \"{next}.toy\"\nconst int c{link} = c{next} + c10000"));
    }
    source.folder.write("10000.toy", "const int c10000 = 1");
    assert_eq!(source.toyc("run -O0", 0).stdout, "10002\n");
}

#[test]
fn many_comments() {
    with_x_gives(&format!("{}x", "// line\n/* block */\n".repeat(100_000)), "7");
    evaluates_to(&format!("{}7", "# line\n".repeat(100_000)), 7);
}

#[test]
fn many_temporaries_share_a_small_frame() {
    let steps = series(6_000, "m = add(m, scale(@))", "\n");
    let text = format!(
        "struct M {{ double m[4][4] }}
        M scale(double k) {{ M r; r.m[0][0] = k; r }}
        M add(M a, M b) {{ a.m[0][0] += b.m[0][0]; a }}
        M m
        {steps}
        printf(m.m[0][0])"
    );
    let folder = Source::new(TOY, text).folder;
    assert_eq!(folder.run("toyc build -O0 big.toy && ulimit -s 512 && ./big"), "17997000.000000\n");
}

#[test]
fn a_chain_of_big_frames_stops_with_an_error() {
    let link = |n| format!("int f{n}(int i) {{ char b[60000]; b[i] = 1; int r = f{}(i); r + b[r] }}\n", n - 1);
    let text = format!("int f0(int i) {{ i }}\n{}printf(f12(1))", (1..=12).map(link).collect::<String>());
    Source::new(TOY, text).folder.fails("toyc build -O0 big.toy && ulimit -s 512 && ./big", 101, "stack overflow");
}

#[test]
fn returns_share_their_clean_up() {
    let arrays = series(300, "int a@[x]; a@[0] = @; if (a@[0] == 40 * x) return @", "\n");
    let source = Source::new(TOY, format!("int f(int x) {{\n{arrays}\n0 }}\nprintf(f(getchar() + 8))"));
    source.prints("280");
    let listing = source.toyc("emit ir", 0).stdout;
    let function = listing.split("\ndefine ").skip(1).find(|definition| definition.contains("a299")).unwrap();
    assert_eq!(function.matches("call void @free(").count(), 300);
}

#[test]
fn a_long_loop_of_invariant_sums() {
    let sums = series(6_000, "level += x", "\n");
    with_x_gives(&format!("int all\nfor (int i = 0; i < x; i++) {{ int level\n{sums}\nall += level }}\nall"), "294000");
}

#[test]
fn many_variables_that_change_in_one_switch() {
    let (variables, sum) = (series(2_500, "int v@", "\n"), series(2_500, "v@", " ^ "));
    let cases = series(2_500, "case @: v@ = i; break", "\n");
    with_x_gives(&format!("{variables}\nfor (int i = 0; i < x; i++) switch (i) {{\n{cases} }}\n{sum}"), "7");
}

#[test]
fn many_loops() {
    let loops = series(1_000, "i = 0; do { a[i] += b[i] * @ } while (++i < x)", "\n");
    with_x_gives(&format!("int i, a[x], b[x]\nb[2] = 1\n{loops}\na[2]"), "499500");
}

#[test]
fn long_straight_code_is_cut_into_blocks() {
    let source = Source::new(TOY, format!("long n\n{}\nprintf(n)", series(3_000, "n ^= @ + 1", "\n")));
    source.prints("3000");
    let ir = source.toyc("emit ir", 0).stdout;
    assert!(ir.split("\n\n").all(|block| block.lines().count() < 1_100));
}

#[test]
fn a_struct_too_big_to_pass_to_c_stops_with_an_error() {
    let text = "struct B { char v[9000000] }\nint abs(B b);\nB big\nint pass() { abs(big) }\npass()\n";
    let folder = Source::new(TOY, text).folder;
    folder.fails("ulimit -s 8192 && toyc repl < big.toy", 101, "stack overflow");
    folder.fails("ulimit -s 8192 && toyc run -O0 big.toy", 101, "stack overflow");
}
