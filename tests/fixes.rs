//! `toyc check --fix` applies a fix only if the result means what the author meant.

mod common;

use common::{Folder, Run, toyc};
use fastrand::Rng;

/// The text after `--fix`, and the exit status.
fn fixed(text: &str) -> (String, i32) {
    let folder = Folder::with(&[("a.toy", text)]);
    let status = folder.toyc("check --fix a.toy").finish().status;
    (folder.text("a.toy"), status)
}

#[track_caller]
fn assert_untouched(texts: &[&str]) {
    for text in texts {
        assert_eq!(fixed(text), (text.to_string(), 1));
    }
}

#[test]
fn a_define_stays_if_a_constant_would_differ() {
    assert_untouched(&[
        "#define S \"100%%\"\nprintf(S);",
        "#define S \"%d\"\nchar b[9]; snprintf(b, 9, (S), 1);",
        "#define S \"a\"\nprintf(sizeof S);",
        "#define S \"a\"\nputs(S \"b\");",
        "#define S \"a\"\nchar b[] = S;",
        "#define S \"a\"\nchar b[2]; printf(b == S);",
        "#define S \"a\"\nchar string[2]; puts(S); puts(string);",
        "#define C 'a'\nprintf(sizeof(C));",
        "#define C 'ab'\n",
        "#define N -1\nint a = 2\nN;",
        "#define N 1\nN = 2;",
        "#define N 1\nint f(int N) { return 0; }",
        "#define N 1\nstruct P { int N; };",
        "#define N 1\n#undef N\n",
        "#define N 1\n#define N 2\n",
        "#define N 1\n#if N\n#endif\n",
        "#ifdef BIG\n#define N 1\n#endif\n",
        "#define NDEBUG 1\nassert(0);",
        "int f() { return EOF; }\n#define EOF 1\n",
        "void f() {\n#define N 1\n}\nprintf(N);",
        "if (0)\n#define N 1\nputs(\"never\");",
        "int a = 1\n#define N 2\n+ 3;",
        "#define N 1 + 2\n",
        "#define N (1, 2)\n",
        "#define N (1 +)\n",
        "#define N (rand() % 6)\n",
        "int m = 1;\n#define N (m + 1)\n",
        "#define N (M + 1)\nint f(int M) { return N; }",
        "const int M = 1;\n#define N (M + 1)\nint f(int M) { return N; }",
        "const char C = 1;\n#define N (C)\nprintf(sizeof N);",
        "#define N 1 /* and\n*/ + 2\n",
    ]);
}

#[test]
fn a_define_of_arithmetic_becomes_a_constant_of_its_type() {
    for (ty, value) in [
        ("int", "(M * 60 + 'a')"),
        ("int", "(1 << LAST)"),
        ("long", "(M + 1L)"),
        ("double", "(M / 2.0f + 1.0)"),
        ("auto", "(1L << 40)"),
        ("auto", "((double)M / INT_MAX)"),
    ] {
        let program = |m, n| format!("enum {{ LAST }};\n{m}\n{n} // note\nprintf(N);");
        let meant = program("const int M = 7;", format!("const {ty} N = {value};"));
        assert_eq!(fixed(&program("#define M 7", format!("#define N {value}"))), (meant, 0));
    }
}

#[test]
fn a_define_stays_if_another_file_has_its_name() {
    let files = [("a.toy", "#define N 1\n"), ("b.toy", "#define N 2\n")];
    let folder = Folder::with(&files);
    folder.toyc("check --fix a.toy b.toy").exits_with(1);
    assert_eq!(files.map(|(name, _)| folder.text(name)), files.map(|(_, text)| text));
}

#[test]
fn an_include_goes_only_if_that_changes_nothing() {
    assert_untouched(&["#include <table.inc>\n", "#include <stdio.h> int n;\n", "if (0)\n#include <math.h>\nexit(1);"]);
    let comments = "// why\n/* old:\nint launched = 1;\n// */\n";
    let text = "#include <stdio.h> // why\n#include <math.h> /* old:\nint launched = 1;\n// */\n";
    assert_eq!(fixed(text), (comments.into(), 0));
}

const DECLARATIONS: &str = "struct P { int x; }; int a, b, v[2]; int f(int n) { n }; void g() {}\n";

#[test]
fn a_semicolon_is_added_where_nothing_else_would_do() {
    #[rustfmt::skip]
    let lines = [
        "a = 1| b = 2", "a = b| v[a] += 2", "a++| b--", "int c = 1| int d = 2", "int c = 1| P p", "a = 1| g()",
        "a = f(1)| puts(\"\")", "g()| f(1)", "a = 1| if (a) g()", "int h() { if (a) return 1| return 2 }",
        "switch (a) { case 1: break| default: g() }",
    ];
    for line in lines {
        let with = |separator| format!("{DECLARATIONS}{}\n", line.replace('|', separator));
        assert_eq!(fixed(&with("")), (with(";"), 0));
    }
}

#[test]
fn a_semicolon_is_only_suggested_where_something_else_may_be_missing() {
    #[rustfmt::skip]
    let lines = [
        "a = b f(2)", "a = 2 sizeof(int)", "a = b v[b++]", "a = a b++", "a = a and b", "int c = 1 b = 2",
        "int h() { f(1) f(2) }", "int h() { a = 1 b }", "int h() { return a b = 2 }", "void h() puts(\"\")",
        "if (a) a = 1 b = 2", "for (;;)\n    a = 1 g()", "if (a) else a = 2", "a++ while (a < 3);", "a = b int(2.5)",
        "#define repeat(n) for (int i = 0; i < n; i++)\nrepeat(3) a += i",
    ];
    for line in lines {
        assert_untouched(&[&format!("{DECLARATIONS}{line}\n")]);
    }
}

#[test]
fn a_character_is_replaced_only_if_it_has_one_reading() {
    #[rustfmt::skip]
    assert_untouched(&[
        "puts(“She said “hi”\\n”)", "puts(“a \"b\" c”)", "puts(‘it’s’)", "puts(‘text’)", "puts(“\\q”)", "printf(0×10)",
        "int a = 4 ÷÷ 2", "int\u{200b}a", "int a\u{2028}int b",
    ]);
    assert_eq!(fixed("printf(“%d “, 10×2 ÷ ‘a’)"), ("printf(\"%d \", 10*2 / 'a')".into(), 0));
}

/// A program after the first fix that is offered for it, certain or not.
fn suggested(text: &str) -> String {
    let report = toyc("check --format json -").input(text).finish().stdout;
    let first: serde_json::Value = serde_json::from_str(report.lines().next().expect("it is refused")).unwrap();
    let fix = &first["children"].as_array().unwrap().last().expect("it has a fix")["spans"][0];
    let [start, end] = ["byte_start", "byte_end"].map(|key| fix[key].as_u64().expect("it has a fix") as usize);
    [&text[..start], fix["suggested_replacement"].as_str().unwrap(), &text[end..]].concat()
}

#[track_caller]
fn assert_suggested(cases: &[(&str, &str)]) {
    for (written, meant) in cases {
        assert_eq!(suggested(written), *meant);
    }
}

#[test]
fn habits_from_other_languages_get_toys_spelling() {
    assert_suggested(&[
        ("int[] a", "list<int> a"),
        ("string[][] a", "list<list<string>> a"),
        ("int[] a = {1}", "int a[] = {1}"),
        ("void f(int[] a, string[] b) {}", "void f(int a[], string[] b) {}"),
        ("for x in a {}", "for (auto x : a) {}"),
        ("for (int x in a) {}", "for (int x : a) {}"),
        ("for (x : a[1:]) {}", "for (auto x : a[1:]) {}"),
        ("for (auto& [k, v] : m) {}", "for (auto k, auto& v : m) {}"),
        ("for (auto k, v : m) {}", "for (auto k, auto v : m) {}"),
        ("for i in range(1, n):\n    {}", "for (int i = 1; i < n; i++)\n    {}"),
        ("std::vector<int> a", "list<int> a"),
        ("auto a = [[b[0]], []]", "auto a = {{b[0]}, {}}"),
        ("auto p = new Point(1, 2)", "auto p = Point(1, 2)"),
        ("list<int> a = new int[n]", "list<int> a = filled(n, 0)"),
        ("list<int> a(3)", "list<int> a = filled(3, 0)"),
        ("list<int> a{1}", "list<int> a = {1}"),
        ("list<string a", "list<string> a"),
        ("auto x = largest<int>(a)", "auto x = largest(a)"),
        ("template <typename T>\nT same(T x) { x }", "T same<T>(T x) { x }"),
        ("T same<class T>(T x) { x }", "T same<T>(T x) { x }"),
        ("auto f = [](int x) -> long { return x; }", "long f(int x) { return x; }"),
        ("sort(a, [](int x, int y) { return x > y; })", "bool before(int x, int y) { return x > y; }\nsort(a, before)"),
    ]);
}

#[test]
fn pointers_and_macros_get_the_rewritten_function() {
    assert_suggested(&[
        (
            "void f(int *a, int *b) { int t = *a; *a = *b; *b = t; }",
            "void f(int& a, int& b) { int t = a; a = b; b = t; }",
        ),
        ("void f(long* n) {\n    (*n)++;\n    g(n);\n}", "void f(long& n) {\n    n++;\n    g(n);\n}"),
        ("int f(const int *a, int n) { return *a + a[n]; }", "int f(const int a[], int n) { return a[0] + a[n]; }"),
        ("void f(const char *s) { puts(s); }", "void f(const char s[]) { puts(s); }"),
        ("struct P { int x }; void f(P *p) { p->x = (*p).x; }", "struct P { int x }; void f(P& p) { p.x = p.x; }"),
        ("void f(char *s) { while (*s) s++; }", "void f(string s) { while (*s) s++; }"),
        ("#define SQUARE(x) ((x) * \\\n  (x))", "T SQUARE<T>(T x) { return ((x) * (x)); }"),
        ("#define LESS(a, b) (a < b) // note", "bool LESS<T>(T a, T b) { return (a < b); } // note"),
    ]);
}

#[test]
fn a_misread_star_is_respaced() {
    assert_suggested(&[
        ("int f(int a, int b) { a *b }", "int f(int a, int b) { a * b }"),
        ("int f(int a) { a* f(a) }", "int f(int a) { a * f(a) }"),
        ("int f(int a) { a *f(a - 1) }", "int f(int a) { a * f(a - 1) }"),
        ("struct Tag; void f() { Tag*t; }", "struct Tag; void f() { Tag *t; }"),
        ("FILE * f(int a) { 0 }", "FILE *f(int a) { 0 }"),
    ]);
}

#[test]
fn a_cast_before_an_operator_gets_parentheses() {
    for operand in ["-a", "+v[a]", "--a", "++v[1]", "-f(a)", "- (int)-a++", "-(a + b)"] {
        let with = |operand| format!("{DECLARATIONS}enum E {{ A }}; b = 2 * (E){operand} - 1\n");
        assert_eq!(suggested(&with(operand.into())), with(format!("({operand})")));
        assert!(fixed(&with(operand.into())).0.contains(&format!("(E)({operand})")));
    }
}

#[test]
fn a_comparison_that_reads_as_a_declaration_gets_parentheses() {
    assert_suggested(&[("int a, b, c; a < b > c;", "int a, b, c; (a < b) > c;")]);
}

/// Each literal, with the conversion that prints it.
#[rustfmt::skip]
const LITERALS: [(&str, &str); 13] = [
    ("3", "%d"), ("-2", "%d"), ("(-7)", "%d"), ("010", "%d"), ("0xffffffff", "%u"), ("-1u", "%u"), ("3000000000", "%ld"),
    ("-2147483648", "%ld"), ("0.1f", "%.12f"), ("1e-3", "%g"), ("'x'", "%c"), ("\"50%% off\"", "%s"), ("\"a//b\"", "%s"),
];

/// A C program with three macros, and whether it uses them only in everyday ways.
fn c_program(random: &mut Rng) -> (String, bool) {
    let (mut top, mut body, mut is_everyday) = ("#include <stdio.h> // note\n".to_owned(), String::new(), true);
    for name in ["A", "B", "C"] {
        let (literal, conversion) = random.choice(LITERALS).unwrap();
        let define = format!("\n#define {name} {literal} /* note\n*/\n");
        let print = |value: &str| format!("printf(\"{conversion}\\n\", {value});\n");
        let is_text = conversion == "%s";
        let choice = random.usize(..24);
        is_everyday &= choice > 7;
        if choice > 2 {
            top += &define;
        }
        body += &match choice {
            0 => format!("if (0){define}puts(\"never\");\n"),
            1 => format!("{{ int {name} = 5; {{{define}{}}} }}\n", print(name)),
            2 => format!("printf(\"%d\\n\", 1{define}+ 2);\n"),
            3 => format!("printf(\"%zu\\n\", sizeof({name}));\n"),
            4 => format!("{}#undef {name}\n#define {name} {literal}\n", print(name)),
            5 if is_text => format!("printf({name});\n"),
            6 if is_text => format!("puts({name}\n\"!\");\n"),
            7 if literal.starts_with('-') => format!("total = total\n{name};\n"),
            _ if is_text => format!("puts({name}); putchar({name}[1]);\n"),
            _ => format!("total += 1 - {name} / 2.0 * -{name} + ({name} < 0);\n"),
        };
        body += &print(name);
    }
    (
        format!("{top}int main(void) {{\ndouble total = 0;\n{body}printf(\"%f\\n\", total);\nreturn 0;\n}}\n"),
        is_everyday,
    )
}

#[test]
fn fixed_c_prints_what_cc_makes_of_it() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (mut random, mut compared) = (Rng::with_seed(setting("SEED", 1)), 0);
    for _ in 0..setting("PROGRAMS", 60) {
        let (program, is_everyday) = c_program(&mut random);
        let folder = Folder::with(&[("a.toy", &program), ("a.c", &program)]);
        let check = folder.toyc("check --fix a.toy").finish();
        assert_eq!(folder.text("a.toy").matches("note").count(), program.matches("note").count(), "{program}");
        assert!(check.status == 0 || !is_everyday, "{program}{}", check.stderr);
        if check.status == 0 {
            assert_eq!(folder.run("toyc run -O0 a.toy"), folder.run("cc -w a.c -o as_c && ./as_c"), "{program}");
            compared += 1;
        }
    }
    assert!(compared > 0);
}

#[test]
fn other_languages_collections_become_toys() {
    let before = "vector<String> a\nunordered_map<int, int> m\na.push_back(\"x\")\nprintf(a.size() + a[0].length + m.count(1))\n";
    let after = "list<string> a\nmap<int, int> m\npush(a, \"x\")\nprintf(len(a) + len(a[0]) + has(m, 1))\n";
    assert_eq!(fixed(before), (after.into(), 0));
}

#[test]
fn a_text_parameter_that_is_only_read_becomes_const() {
    let program = |prefix: &str| {
        format!(
            "int first({prefix}char s[]);\nint both({prefix}char a[], {prefix}char b[]) {{ return first(a) + b[0]; }}\n\
             int first({prefix}char s[]) {{ return s[0]; }}\nprintf(both(\"a\", \"b\"));"
        )
    };
    assert_eq!(fixed(&program("")), (program("const "), 0));
    assert_untouched(&[
        "void clear(char s[]) { s[0] = 0; }\nclear(\"a\");",
        "void clear(char s[]) { s[0] = 0; }\nvoid reset(char s[]) { clear(s); }\nreset(\"a\");",
        "void fill(char s[]) { strcpy(s, \"b\"); }\nfill(\"a\");",
    ]);
}

#[test]
fn a_rewritten_function_is_shown_whole() {
    let folder = Folder::with(&[(
        "a.toy",
        "void exchange(int *a, int *b) {\n    int old = *a;\n    *a = *b;\n    *b = old;\n}\n",
    )]);
    let shown = folder.fails("toyc check a.toy", 1, "void exchange(int& a, int& b) {");
    assert!(shown.contains("    a = b;\n"), "{shown}");
}
