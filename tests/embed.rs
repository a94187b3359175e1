//! The Rust interface, as a host uses it.

use std::process::Command;
use std::sync::{Arc, Barrier, Mutex, OnceLock, Weak};

use toyc::{Compiler, Level, LookupError, Program, RuntimeErrorKind, Severity, Syntax, compile};

fn error_codes(compiler: &Compiler, text: &str) -> Vec<String> {
    let error = compiler.compile(text).unwrap_err();
    error.diagnostics().iter().map(|it| format!("{} {}", it.location, it.code)).collect()
}

#[test]
fn numbers_of_every_type_go_both_ways() {
    let program = compile(
        "double sum(bool a, char b, unsigned char c, short d, unsigned short e, int f, unsigned g, long h,
                    unsigned long i, float j, double k) { k + j + i + h + g + f + e + d + c + b + a }
         bool is_odd(long n) { n & 1 }
         char negated(char c) { -c }
         float half(float x) { x / 2 }",
    )
    .unwrap();
    let sum = program.function::<(bool, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64), f64>("sum").unwrap();
    assert_eq!(sum.call((true, -2, 200, -4, 60000, -6, 4_000_000_000, -8, 9, 0.5, 0.25)), Ok(4_000_060_190.75));
    assert_eq!(program.function::<i64, bool>("is_odd").unwrap().call(-3), Ok(true));
    assert_eq!(program.function::<(i8,), i8>("negated").unwrap().call((5,)), Ok(-5));
    assert_eq!(program.function::<f32, f32>("half").unwrap().call(3.0), Ok(1.5));
}

#[test]
fn slices_and_references_are_the_hosts_own() {
    let program = compile(
        "void trace(const int m[][], int& sum) { for (int i = 0; i < len(m); i++) sum += m[i][i] }
         int corner(int n, const int m[n][n]) { m[n - 1][n - 1] }
         int greet(char out[], string name) { snprintf(out, len(out), \"hi %s\", name) }",
    )
    .unwrap();
    let (trace, mut sum) = (program.function::<(&[[i32; 2]], &mut i32), ()>("trace").unwrap(), 0);
    for _ in 0..2 {
        trace.call((&[[1, 2], [3, 4]], &mut sum)).unwrap();
    }
    assert_eq!(sum, 10);
    let corner = program.function::<(i32, &[[i32; 2]]), i32>("corner").unwrap();
    assert_eq!(corner.call((2, &[[1, 2], [3, 4]])), Ok(4));
    assert_eq!(
        corner.call((2, &[[1, 2]])).unwrap_err().message,
        "the array has length 1, but its parameter has length 2"
    );
    assert!(corner.call((1, &[[1, 2]])).is_err() && corner.call((-1, &[])).is_err());
    let mut out = [b'x'; 6];
    assert_eq!(program.function::<(&mut [u8], &str), i32>("greet").unwrap().call((&mut out, "Ada")), Ok(6));
    assert_eq!(&out, b"hi Ad\0");
}

#[test]
fn a_string_that_the_program_keeps_stays_valid() {
    let program =
        compile("struct S { string s }\nS kept[1]\nstring exchange(string s) { swap(s, kept[0].s); s }").unwrap();
    let exchange = program.function::<&str, String>("exchange").unwrap();
    assert_eq!(exchange.call(&"naïve".repeat(9)).unwrap(), "");
    assert_eq!(exchange.call(&"other".repeat(10)).unwrap(), "naïve".repeat(9));
}

#[test]
fn a_lookup_checks_the_signature() {
    let program =
        compile("struct P { int x }\nint x(P p) { p.x }\nstatic int s() { 1 }\nvoid f(int& n, long a[][2]) {}")
            .unwrap();
    assert!(matches!(program.function::<(), i32>("s"), Err(LookupError::Missing { .. })));
    assert!(matches!(program.function::<f64, f64>("sin"), Err(LookupError::Missing { .. })));
    assert!(matches!(program.function::<i32, i32>("x"), Err(LookupError::Unsupported { .. })));
    assert!(program.function::<(&mut i32, &mut [[i64; 2]]), ()>("f").is_ok());
    let message = program.function::<(&i32, &mut [[i64; 2]]), ()>("f").unwrap_err().to_string();
    assert_eq!(message, "`f` is `fn(&mut i32, &mut [[i64; _]])`, not `fn(&i32, &mut [[i64; _]])`");
    assert!(program.function::<(&mut i32, &mut [i64]), ()>("f").is_err());
    assert!(program.function::<(&mut u32, &mut [[i64; 2]]), ()>("f").is_err());
    assert!(program.function::<(&mut i32, &mut [[i64; 2]]), i32>("f").is_err());
    assert!(program.function::<&mut i32, ()>("f").is_err());
}

#[test]
fn errors_come_back_with_their_position() {
    let text = "int div(int a, int b) {\n    a / b\n}\nlong deep(long n) { deep(n + 1) ^ deep(n + 2) }\nvoid quit() { exit(4) }";
    for level in [Level::O0, Level::O2] {
        let program = Compiler::new().name("calc.toy").level(level).compile(text).unwrap();
        let (div, deep) =
            (program.function::<(i32, i32), i32>("div").unwrap(), program.function::<i64, i64>("deep").unwrap());
        for _ in 0..3 {
            assert_eq!(div.call((1, 0)).unwrap_err().to_string(), "calc.toy:2:7: runtime error: division by zero");
            assert_eq!(deep.call(0).unwrap_err().to_string(), "calc.toy:4:6: runtime error: stack overflow");
            assert_eq!(div.call((6, 3)), Ok(2));
        }
        assert_eq!(program.function::<(), ()>("quit").unwrap().call(()).unwrap_err().kind, RuntimeErrorKind::Exit(4));
        let small = std::thread::Builder::new().stack_size(128 << 10);
        std::thread::scope(|scope| {
            assert!(small.spawn_scoped(scope, || deep.call(0)).unwrap().join().unwrap().is_err())
        });
    }
}

#[test]
fn diagnostics_are_data() {
    let error = compile("int f() { int unused; 1 }\nint g() { missing }").unwrap_err();
    let found: Vec<_> =
        error.diagnostics().iter().map(|it| (it.severity, it.location.line, it.range.clone())).collect();
    assert_eq!(found, [(Severity::Warning, 1, 14..20), (Severity::Error, 2, 36..43)]);
    assert!(error.to_string().contains("int g() { missing }"));
    assert_eq!(compile("int f() { int unused; 1 }").unwrap().warnings().len(), 1);
}

#[test]
fn host_functions_take_and_give_values() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let sink = log.clone();
    let compiler = Compiler::new()
        .host("note", move |text: String, numbers: Vec<i16>, flag: bool| {
            sink.lock().unwrap().push((text, numbers, flag))
        })
        .host("name", |id: u8| format!("#{id}"))
        .host("boom", |n: i32| -> i32 { panic!("at {n}") });
    let program = compiler
        .compile(
            "void note(string text, const short a[], bool flag)\nstring name(unsigned char id)\nint boom(int n)
             string go() { short a[] = {1, -2, 3}; note(name(7), a[1:], true); name(8) }\nint bad() { 1 + boom(2) }",
        )
        .unwrap();
    assert_eq!(program.function::<(), String>("go").unwrap().call(()).unwrap(), "#8");
    assert_eq!(*log.lock().unwrap(), [("#7".to_owned(), vec![-2, 3], true)]);
    let error = program.function::<(), i32>("bad").unwrap().call(()).unwrap_err();
    assert_eq!(error.to_string(), "<input>:5:17: runtime error: `boom` panicked: at 2");
    assert_eq!(error_codes(&compiler, "long boom(int n)\nvoid note(string text, short a[], bool flag)").len(), 2);
}

#[test]
fn kaleidoscope_can_be_given_its_output() {
    let printed = Arc::new(Mutex::new(String::new()));
    let sink = printed.clone();
    let putchard = move |code: f64| {
        sink.lock().unwrap().push(code as u8 as char);
        0.0
    };
    let compiler =
        Compiler::new().syntax(Syntax::Kaleidoscope).host("putchard", putchard).host("twice", |x: f64| 2.0 * x);
    let text = "extern twice(x) extern sqrt(x) def f(x) putchard(65) + twice(sqrt(x))
                def down(n) if n < 1 then twice(n + 1) else down(n - 1)";
    let program = compiler.compile(text).unwrap();
    assert_eq!(program.function::<f64, f64>("f").unwrap().call(9.0), Ok(6.0));
    assert_eq!(program.function::<f64, f64>("down").unwrap().call(1e7), Ok(2.0));
    assert_eq!(*printed.lock().unwrap(), "A");
}

#[test]
fn calls_nest() {
    let this: Arc<OnceLock<Weak<Program>>> = Arc::default();
    let inner = this.clone();
    let again = move |n: i32| {
        let program = inner.get().unwrap().upgrade().unwrap();
        program.function::<i32, i32>("f").unwrap().call(n).unwrap_or(-100)
    };
    let text = "int again(int n)\nint calls\nint f(int n) { int a[n]; calls++; a[0] = n; again(n - 1) + a[0] }";
    let program = Arc::new(Compiler::new().host("again", again).compile(text).unwrap());
    this.set(Arc::downgrade(&program)).unwrap();
    let f = program.function::<i32, i32>("f").unwrap();
    assert_eq!(f.call(3), Ok(3 + 2 + 1 - 100));
    // The innermost call finds no stack, and the others go on.
    assert!(f.call(10_000).is_ok_and(|sum| sum > 0));
}

#[test]
#[allow(unsafe_code)]
fn c_is_only_for_trusted_programs() {
    let safe = Compiler::new();
    assert_eq!(error_codes(&safe, "void free(long p)\nvoid f() { free(1) }"), ["<input>:1:6 E0502"]);
    assert_eq!(error_codes(&safe, "extern long environ\nlong f() { environ }"), ["<input>:1:13 E0502"]);
    assert_eq!(error_codes(&safe, "void f() { extern long stdin; stdin = 1 }"), ["<input>:1:24 E0502"]);
    assert_eq!(error_codes(&safe, "string sin(double x)\nstring f() { sin(1) }"), ["<input>:1:8 E0502"]);
    assert_eq!(error_codes(&safe.clone().name("a.ks"), "extern abort() def f() abort()"), ["a.ks:1:8 E0502"]);
    assert!(safe.compile("double sin(double x)\nvoid abort()\ndouble f(double x) { sin(x) }").is_ok());
    // SAFETY: The programs below declare `ffs` as C does, or do not link.
    let trusting = unsafe { safe.allow_c() };
    let program = trusting.compile("int ffs(int n)\nint f(int n) { ffs(n) }").unwrap();
    assert_eq!(program.function::<i32, i32>("f").unwrap().call(8), Ok(4));
    assert_eq!(error_codes(&trusting, "int nowhere()\nint f() { nowhere() }"), ["<input>:1:5 E0502"]);
}

#[test]
fn top_level_code_runs_when_asked() {
    let mut program =
        compile("int n = 2 + rand() * 0\nint a[n]\nlong size() { a[1]++; len(a) + a[1] }\nn * 5").unwrap();
    assert!(matches!(program.function::<(), i64>("size"), Err(LookupError::NotRun { .. })));
    for _ in 0..2 {
        assert_eq!(program.run(&[]), Ok(10));
        assert_eq!(program.function::<(), i64>("size").unwrap().call(()), Ok(3));
    }
}

#[test]
fn threads_take_turns_with_variables() {
    let program = compile("long count\nlong add() { long old = count; seconds(); count = old + 1 }").unwrap();
    let add = program.function::<(), i64>("add").unwrap();
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| (0..5000).for_each(|_| _ = add.call(())))));
    assert_eq!(add.call(()), Ok(20_001));
}

#[test]
fn threads_run_together_without_variables() {
    let barrier = Barrier::new(4);
    let compiler = Compiler::new().host("meet", move || _ = barrier.wait());
    let text = "void meet()\nconst int table[] = {5, 6}\nint at(int i) { meet(); table[i] }";
    let shared = compiler.compile(text).unwrap();
    let work = |index: i32| {
        let own = compiler.compile(text).unwrap();
        for program in [&shared, &own] {
            let result = program.function::<i32, i32>("at").unwrap().call(index).map_err(|error| error.message);
            let expected =
                if index < 2 { Ok(5 + index) } else { Err(format!("index {index} is out of bounds for length 2")) };
            assert_eq!(result, expected);
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|index| _ = scope.spawn(move || work(index))));
}

#[test]
fn a_big_program_works_in_several_units() {
    let link = |n| format!("int f{n}(int x) {{ calls++; f{}({}) }}\n", n + 1, ["x / 1"; 13].join(" ^ "));
    let text: String =
        ["int calls\nint f400(int x) { calls / x }\n".to_owned()].into_iter().chain((0..400).map(link)).collect();
    let program = Compiler::new().level(Level::O0).compile(&text).unwrap();
    let first = program.function::<i32, i32>("f0").unwrap();
    assert_eq!((first.call(2), first.call(0).unwrap_err().location.line), (Ok(200), 2));
}

/// Touches 8 MB in each of a global and a local array, and then fails.
#[test]
fn nothing_leaks() {
    let resident_megabytes = || {
        let pages = std::fs::read_to_string("/proc/self/statm").unwrap();
        pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() / 256
    };
    let text = "void fill(char a[]) { for (long i = 0; i < len(a); i += 4096) a[i] = 1 }
                int n = 8 << 20\nchar kept[n], fixed[8 << 20]\nchar f() { char a[n]; fill(a); a[n] }
                fill(kept); fill(fixed); f()";
    let before = resident_megabytes();
    for _ in 0..60 {
        let mut program = Compiler::new().level(Level::O0).compile(text).unwrap();
        assert!(program.run(&[]).is_err() && program.run(&[]).is_err());
    }
    // A leak of any one array would be 480 MB. The other tests need some memory too.
    assert!(resident_megabytes() < before + 300);
}

#[test]
fn an_object_links_with_c() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.o"), Compiler::new().object("int triple(int n) { 3 * n }").unwrap().bytes)
        .unwrap();
    std::fs::write(folder.path().join("main.c"), "int triple(int); int main(void) { return triple(5); }").unwrap();
    assert!(Command::new("cc").args(["main.c", "a.o", "-lm"]).current_dir(&folder).status().unwrap().success());
    assert_eq!(Command::new(folder.path().join("a.out")).status().unwrap().code(), Some(15));
    assert_eq!(Compiler::new().object("void free(long p) {}").unwrap_err().diagnostics()[0].code, "E0501");
}

#[test]
fn lengths_that_do_not_fit_a_long_are_refused() {
    let program = compile(
        "void mark(const int rows[][], int a[4]) { a[len(rows) % 4] = 7 }
         long count(const int cube[][][]) { len(cube) }",
    )
    .unwrap();
    let mut memory = [0; 8];
    let mark = program.function::<(&[[i32; 0]], &mut [i32]), ()>("mark").unwrap();
    let error = mark.call((&[[]; usize::MAX], &mut memory[4..])).unwrap_err();
    assert_eq!(
        error.to_string(),
        "<input>:1:6: runtime error: the product of an array's lengths does not fit a `long`"
    );
    assert_eq!(memory, [0; 8]);
    assert_eq!(mark.call((&[[]; i64::MAX as usize], &mut memory[4..])), Ok(()));
    assert_eq!(memory, [0, 0, 0, 0, 0, 0, 0, 7]);

    let count = program.function::<&[[[i32; 0]; 1 << 40]], i64>("count").unwrap();
    assert_eq!(count.call(&[[[]; 1 << 40]; 1 << 22]), Ok(1 << 22));
    assert!(count.call(&[[[]; 1 << 40]; 1 << 23]).is_err());
    assert!(program.function::<&[[[i32; 0]; usize::MAX]], i64>("count").unwrap().call(&[]).is_err());
}

#[test]
fn a_replaced_builtin_may_change_what_a_loop_relies_on() {
    static PROGRAM: OnceLock<Program> = OnceLock::new();
    let compiler = Compiler::new().host("sqrt", |x: f64| {
        PROGRAM.get().unwrap().function::<(), ()>("shift").unwrap().call(()).unwrap();
        x
    });
    let text = "int offset = 0
        void shift() { offset = 4 }
        double fill(int a[]) { double s; for (int i = 0; i < 4; i++) { s += sqrt(i); a[i + offset] = 7 }; s }";
    let program = PROGRAM.get_or_init(|| compiler.compile(text).unwrap());
    let mut memory = [0; 8];
    let error = program.function::<&mut [i32], f64>("fill").unwrap().call(&mut memory[..4]).unwrap_err();
    assert!(error.to_string().ends_with("index 4 is out of bounds for length 4"), "{error}");
    assert_eq!(memory, [0; 8]);
}

#[test]
fn big_frames_overflow_a_small_stack_without_harm() {
    let link = |n| format!("int f{n}(int i) {{ char b[60000]; b[i] = 1; int r = f{}(i); r + b[r] }}\n", n - 1);
    let text = format!("int f0(int i) {{ i }}\n{}", (1..=30).map(link).collect::<String>());
    for level in [Level::O0, Level::O2] {
        let program = Compiler::new().level(level).compile(&text).unwrap();
        let call = || program.function::<i32, i32>("f30").unwrap().call(1).map_err(|error| error.to_string());
        let on_stack = |bytes| {
            std::thread::scope(|scope| {
                std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, call).unwrap().join()
            })
        };
        assert_eq!(on_stack(8 << 20).unwrap(), Ok(2));
        // The C library may hand out a finished thread's stack, of up to four times the size.
        for bytes in [64 << 10, 400 << 10] {
            assert!(on_stack(bytes).unwrap().is_err_and(|error| error.ends_with("stack overflow")));
        }
    }
}

#[test]
fn inlining_makes_no_frame_too_big_for_a_small_stack() {
    let link =
        |n| format!("static int f{n}(int i) {{ char b[7500]; b[i % 99] = 1; int r = f{}(i); r + b[r] }}\n", n - 1);
    let text = format!("static int f0(int i) {{ top(i + 1) }}\n{}", (1..=7).map(link).collect::<String>());
    let program = Compiler::new().level(Level::O2).compile(&(text + "int top(int i) { f7(i) + 1 }")).unwrap();
    let call = || program.function::<i32, i32>("top").unwrap().call(1).unwrap_err().to_string();
    for kibibytes in [64, 80, 96] {
        let thread = std::thread::Builder::new().stack_size(kibibytes << 10);
        let error = std::thread::scope(|scope| thread.spawn_scoped(scope, call).unwrap().join()).unwrap();
        assert!(error.ends_with("stack overflow"), "{error}");
    }
}

#[test]
fn a_mostly_zero_global_has_its_initial_value() {
    let program = compile("int table[50000000] = {3, 4}; int at(int i) { table[i] }").unwrap();
    let at = program.function::<i32, i32>("at").unwrap();
    assert_eq!([0, 1, 2].map(|index| at.call(index)), [Ok(3), Ok(4), Ok(0)]);
}

#[test]
fn null_is_never_passed_to_the_host() {
    let compiler = Compiler::new().host("size", |text: String| text.len() as i32);
    assert_eq!(error_codes(&compiler, "int size(string text)\nint f() { size(NULL) }"), ["<input>:2:16 E0305"]);
    assert_eq!(error_codes(&compiler, "double nan(string tag)\ndouble f() { nan(NULL) }"), ["<input>:2:18 E0305"]);
}
