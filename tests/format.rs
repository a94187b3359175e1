//! The formatter, as a function and as `toyc fmt`.

mod common;

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use common::{Folder, Run, toyc};
use toyc::diagnostic::Diagnostics;
use toyc::format::{Refusal, format};
use toyc::load::{Input, Loader};
use toyc::source::Syntax::{self, Kaleidoscope, Toy};
use toyc::syntax::unfinished::{Draft, Progress};
use toyc::syntax::{self, Start, outline};
use toyc::testing::{self, Subject};

#[track_caller]
fn check(syntax: Syntax, before: &str, after: &str) {
    assert_eq!(format(before, syntax).unwrap(), after);
    assert_eq!(format(after, syntax).unwrap(), after, "formatting again changed it");
}

/// `text` is formatted, and is what comes of it with no indentation at all.
#[track_caller]
fn check_indentation(syntax: Syntax, text: &str) {
    let text = text.trim_start();
    check(syntax, &text.split_inclusive('\n').map(|line| line.trim_start_matches(' ')).collect::<String>(), text);
}

#[test]
fn spaces_toy() {
    for (before, after) in [
        ("x=a+b*-c ;", "x = a + b * -c;"),
        ("f ( a,b [ 1 ] . c ) ;", "f(a, b[1].c);"),
        ("if(! a)++ b ;else c -- ;", "if (!a) ++b; else c--;"),
        ("while(a)(b)++", "while (a) (b)++"),
        ("for(;;){}", "for (;;) {}"),
        ("for(int i=0;i<n;i++){a}", "for (int i = 0; i < n; i++) { a }"),
        ("x=( int ) y+sizeof ( int )+sizeof  z", "x = (int)y + sizeof(int) + sizeof z"),
        ("f(a[ 1 : n ],a[ : ],a[p?1:2 : 3])", "f(a[1:n], a[:], a[p ? 1 : 2:3])"),
        ("void f (int &a,int b [ ],int c=1,...)", "void f(int& a, int b[], int c = 1, ...)"),
        ("P p={ . a . b=1,.c={ 2 } , }", "P p = {.a.b = 1, .c = {2},}"),
        ("struct P{int x;}p;enum{A,B=2}", "struct P { int x; } p; enum { A, B = 2 }"),
        ("switch(a){case 1 :b;default :c}", "switch (a) { case 1: b; default: c }"),
        ("return(a)", "return (a)"),
        ("T* a,* b;T * c=( T* )d;a*b", "T *a, *b; T *c = (T *)d; a * b"),
        ("void*f(T * & a,list<T*>b){g(& a,( U ) b)}", "void *f(T *&a, list<T *> b) { g(&a, (U)b) }"),
        ("typedef int( * F ) (int),G (void)", "typedef int (*F)(int), G(void)"),
        ("map < int,list < P > >m={ }", "map<int, list<P>> m = {}"),
        ("struct P < A,B >{A a}", "struct P<A, B> { A a }"),
        ("T f < T > (T g (T),T( * h ) (int)){return{1}}", "T f<T>(T g(T), T (*h)(int)) { return {1} }"),
        ("for(K k,V &v:m)s [ { k } ]=v", "for (K k, V& v : m) s[{k}] = v"),
        ("T &a=b,& c=d;x=a<b>c", "T& a = b, &c = d; x = a < b > c"),
    ] {
        check(Toy, before, &format!("{after}\n"));
    }
}

#[test]
fn no_line_comes_to_look_like_the_value_of_a_bare_return() {
    for (before, after) in [
        ("void f() { if (a) return\ng()\nh()\n}\n", "void f() { if (a) return\ng()\n    h()\n}\n"),
        ("void f() { if (a) return\n/* c */ g()\n}\n", "void f() { if (a) return\n/* c */ g()\n}\n"),
        ("void f() {\n/* c\n*/ if (a) return\ng()\n}\n", "void f() {\n    /* c\n    */ if (a) return\n    g()\n}\n"),
        ("void f() {\nif (a) /* c\n*/ return\ng()\n}\n", "void f() {\n    if (a) /* c\n*/ return\n    g()\n}\n"),
    ] {
        check(Toy, before, after);
    }
}

#[test]
fn indents_toy() {
    check_indentation(
        Toy,
        "
struct Pair
{
    int low
}

int table[][2] = {
    {1, 2},
    {3,
     4},
}

static int
f(int a,
  int b) {
    // About the test.
    if (a &&
        b) {
        g(
            a
        )
        // Last in its block.
    } else if (b)
        while (a)
            a--
    else
    {
        do
            b = a
                + 1
        while (b)
    }
    switch (a) {
    // About the label.
    case 1: {
        break
    }
    default:
        return 0
    }
}
",
    );
}

#[test]
fn spaces_kaleidoscope() {
    check(Kaleidoscope, "def f ( a  b,c )a+-b*f ( 1,2 ) ;f(1)", "def f(a b, c) a + -b * f(1, 2); f(1)\n");
    check(Kaleidoscope, "def unary!(v)v;def binary|5(a b)! a|b", "def unary!(v) v; def binary| 5 (a b) !a | b\n");
    check(Kaleidoscope, "for i=0,i<3 in var a=i in(a)", "for i = 0, i < 3 in var a = i in (a)\n");
}

#[test]
fn indents_kaleidoscope() {
    check_indentation(
        Kaleidoscope,
        "
# About the function.
def f(n)
  if n < 1 then
    0
  else if n < 2 then
    1
  else
    var sum in
      (for i = 0, i < n in
         sum = sum + g(i,
                       n))
      + sum;
",
    );
}

#[test]
fn keeps_the_spaces_that_mean_something() {
    check(Toy, "x = - -a + + ++b\n", "x = - -a + + ++b\n");
    check(Toy, "x = 1 .y + 0xe ++\n", "x = 1 .y + 0xe ++\n");
    check(Toy, "int f() {\na\n-  b\n}\n", "int f() {\n    a\n        - b\n}\n");
    check(Toy, "int f() {\na\n   -b\n}\n", "int f() {\n    a\n    -b\n}\n");
    check(Toy, "int f() {\na\n-// why\nb\n}\n", "int f() {\n    a\n    -// why\n        b\n}\n");
    check(Toy, "void f() {\nreturn\n- a\n}\n", "void f() {\n    return\n        - a\n}\n");
    let pair = "def unary&(v) v; def binary&&(a b) a; & &1\n";
    check(Kaleidoscope, pair, pair);
}

#[test]
fn keeps_operators_that_another_file_may_declare() {
    check(Kaleidoscope, "a == b | c && d\n", "a == b | c && d\n");
}

#[test]
fn keeps_comments() {
    check(Toy, "a=1     // one  \nb=22;// two\n", "a = 1     // one\nb = 22; // two\n");
    check(Toy, "f(/*a*/1, /* b */ 2)\n", "f(/*a*/1, /* b */ 2)\n");
    check(Toy, "{\n/* One\n * two\n\n */\na\n}\n", "{\n    /* One\n     * two\n\n     */\n    a\n}\n");
    check(Toy, "  /* One\ntwo */\n", "/* One\ntwo */\n");
    let falls_through = "switch (a) {\ncase 1:\n    // Falls through.\ncase 2:\n}\n";
    check(Toy, falls_through, falls_through);
    check(Kaleidoscope, "1;# one\n   # two", "1; # one\n# two\n");
}

#[test]
fn keeps_line_ends_and_marks() {
    check(Toy, "", "");
    check(Toy, "\n a \n\t\n\n b\n\n", "\na\n\n\nb\n\n");
    check(Toy, "\u{feff}#!/bin/toyc\r\n{ // a\r\nb }", "\u{feff}#!/bin/toyc\r\n{ // a\r\n    b }\r\n");
    check(Toy, "a=1\r\nb=2\n", "a = 1\r\nb = 2\n");
    check(Toy, "a=1\rb=2\r", "a = 1\rb = 2\r");
    check(Kaleidoscope, "1+2 # a\r\n;\r\n", "1 + 2 # a\r\n;\r\n");
}

#[test]
fn refuses_syntax_errors_but_not_others() {
    for (syntax, text) in [(Toy, "a = ;"), (Toy, "int *p"), (Toy, "a = b\n  -c\nd"), (Kaleidoscope, "if 1 then 2")] {
        assert!(matches!(format(text, syntax), Err(Refusal::SyntaxErrors(..))), "{text}");
    }
    check(Toy, "import \"absent.toy\"\nint a=unknown", "import \"absent.toy\"\nint a = unknown\n");
}

#[test]
fn long_code_gives_output_in_proportion() {
    let count = 20_000;
    for (syntax, text) in [
        (Toy, format!("x = 1{}", "\n+ 1".repeat(count))),
        (Toy, format!("if (a) b{}", "\nelse if (a) b".repeat(count))),
        (Toy, format!("{} + f(a{})", "a".repeat(count), ",\na".repeat(count))),
        (Toy, format!("{}a", "// comment\n".repeat(count))),
        (Kaleidoscope, format!("{}0", "if 1 then 2\nelse ".repeat(count))),
    ] {
        assert!(format(&text, syntax).unwrap().len() < 4 * text.len());
    }
}

struct Sample {
    name: String,
    syntax: Syntax,
    text: String,
    parsed: Parsed,
    formatted: String,
}

impl Sample {
    /// `None` if the text has a syntax error.
    fn new(name: String, syntax: Syntax, text: String) -> Option<Self> {
        // A draft stops at its first error, where the formatter would spend far longer on repairing them all.
        let mut draft = Draft::new(syntax);
        draft.push(text.trim_start_matches('\u{feff}'));
        if draft.progress(&Default::default()) != Progress::Complete {
            return None;
        }
        let formatted = match format(&text, syntax) {
            Ok(formatted) => formatted,
            Err(Refusal::SyntaxErrors(..)) => return None,
            Err(refusal) => panic!("{name}: {refusal}\n{text}"),
        };
        Some(Self { name, syntax, parsed: parse(&text, syntax), text, formatted })
    }

    /// Asserts what must hold of any formatting. A text that is known to be formatted is not parsed again.
    fn assert_faithful(&self, known: Option<&Self>) {
        let Self { name, syntax, text, parsed, formatted } = self;
        let lines = |text: &str| text.lines().map(|line| line.split_whitespace().collect()).collect::<Vec<String>>();
        assert_eq!(lines(formatted), lines(text), "{name}: more than spacing changed");
        if let Some(known) = known.into_iter().chain([self]).find(|it| it.text == *formatted && it.formatted == it.text)
        {
            return assert_eq!(known.parsed.tree, parsed.tree, "{name}: the tree changed");
        }
        assert_eq!(parse(formatted, *syntax).tree, parsed.tree, "{name}: the tree changed");
        assert_eq!(format(formatted, *syntax).unwrap(), *formatted, "{name}: formatting again changed it");
    }

    /// Puts one of `gaps` in place of the spaces before each token.
    fn scrambled(&self, gaps: &[&str], random: &mut fastrand::Rng) -> Option<Self> {
        let (text, mut copied) = (self.text.trim_start_matches('\u{feff}'), 0);
        let mut scrambled = String::new();
        for &start in &self.parsed.token_starts {
            scrambled += text[copied..start].trim_end_matches(' ');
            scrambled += random.choice(gaps).unwrap();
            copied = start;
        }
        Self::new(self.name.clone(), self.syntax, scrambled + &text[copied..])
    }
}

/// Every program of the project, and every snippet of the corpora, that has no syntax error.
static SAMPLES: LazyLock<Vec<Sample>> = LazyLock::new(find_samples);

fn find_samples() -> Vec<Sample> {
    let files = ["tests/cases", "benches/programs", "examples"].into_iter().flat_map(walkdir::WalkDir::new);
    let program = |path: PathBuf| {
        let syntax = Syntax::of_path(&path)?;
        Sample::new(path.display().to_string(), syntax, fs::read_to_string(path).ok()?)
    };
    let snippet = |test: testing::Test| {
        let Subject::Grammar(case) = test.subject else { return None };
        let Input { syntax, bytes, .. } = case.input();
        Sample::new(test.name, syntax, String::from_utf8(bytes).unwrap())
    };
    let snippets = testing::discover(Path::new("tests/corpus")).unwrap().into_iter().filter_map(snippet);
    let samples: Vec<_> = files.filter_map(|entry| program(entry.unwrap().into_path())).chain(snippets).collect();
    assert!(samples.len() > 300);
    samples
}

struct Parsed {
    /// `None` if there are errors.
    tree: Option<String>,
    token_starts: Vec<usize>,
}

fn parse(text: &str, syntax: Syntax) -> Parsed {
    let (mut loader, mut diagnostics) = (Loader::default(), Diagnostics::default());
    let input = Input { path: "sample".into(), syntax, bytes: text.into() };
    let (file, statements) = loader.parse(input, Start::Program, &mut diagnostics);
    let file = &loader.sources[file];
    let tree = outline::s_expression(&outline::events(&loader.parser.ast, file, &statements));
    let tokens = syntax::tokens(file).into_iter().filter(|(_, span)| span.start < span.end);
    let token_starts = tokens.map(|(_, span)| span.start as usize).collect();
    Parsed { tree: (diagnostics.error_count() == 0).then_some(tree), token_starts }
}

#[test]
fn every_sample_keeps_its_tree_and_nearly_all_its_lines() {
    let (mut changed, mut total) = (0, 0);
    for sample in SAMPLES.iter() {
        sample.assert_faithful(None);
        let formatted = &sample.formatted;
        assert!(!sample.name.starts_with("examples") || *formatted == sample.text, "{} is not formatted", sample.name);
        if !sample.name.starts_with("tests/corpus") {
            changed += formatted.lines().zip(sample.text.lines()).filter(|(new, old)| new != old).count();
            total += formatted.lines().count();
        }
    }
    assert!(changed * 50 < total, "{changed} of {total} lines changed");
}

#[test]
fn scrambled_spacing_is_put_right() {
    let (mut random, mut tried) = (fastrand::Rng::with_seed(1), 0);
    // Next to these, whether there is a space is left to the author.
    let is_exempt =
        |sample: &Sample| ["/*", "return\n", "binary", "unary"].iter().any(|text| sample.text.contains(text));
    for sample in SAMPLES.iter().filter(|sample| !is_exempt(sample)) {
        let scrambled = sample.scrambled(&[" ", "   ", "\t"], &mut random);
        // A space after a leading sign makes another program.
        if let Some(scrambled) = scrambled.filter(|it| it.parsed.tree == sample.parsed.tree) {
            let code = |text: &str| {
                let lines = text.trim_start_matches('\u{feff}').lines();
                lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
            };
            scrambled.assert_faithful(Some(sample));
            assert_eq!(code(&scrambled.formatted), code(&sample.formatted), "{}", sample.name);
            tried += 1;
        }
    }
    assert!(tried > 200, "only {tried} samples kept their tree");
}

#[test]
fn any_spacing_that_parses_is_formatted_faithfully() {
    let (mut random, mut tried) = (fastrand::Rng::with_seed(2), 0);
    for sample in SAMPLES.iter() {
        let comments = if sample.syntax == Toy { [" // c\n", "/* c */", "/* c\n*/"] } else { ["#c\n"; 3] };
        let wild = [&["", "\n", "\n  "], &comments[..], &[" "; 6]].concat();
        for gaps in [&[" ", "\t", "  "][..], &wild, &wild, &wild] {
            if let Some(scrambled) = sample.scrambled(gaps, &mut random) {
                scrambled.assert_faithful(Some(sample));
                tried += 1;
            }
        }
    }
    assert!(tried > 600, "only {tried} scrambled samples parsed");
}

#[test]
fn command_replaces_only_the_files_that_change() {
    let folder = Folder::with(&[("a.toy", "a=1"), ("bad.toy", "a= ;"), ("b.ks", "1+2"), ("neat.toy", "a\n")]);
    let path = |name| folder.path(name);
    fs::set_permissions(path("a.toy"), fs::Permissions::from_mode(0o750)).unwrap();
    let neat = fs::metadata(path("neat.toy")).unwrap().ino();
    let done = folder.toyc("fmt a.toy bad.toy b.ks neat.toy").finish();
    assert_eq!(done.status, 1);
    assert!(done.stderr.contains("bad.toy:1:"));
    let texts = ["a.toy", "bad.toy", "b.ks"].map(|name| fs::read_to_string(path(name)).unwrap());
    assert_eq!(texts, ["a = 1\n", "a= ;", "1 + 2\n"]);
    assert_eq!(fs::metadata(path("a.toy")).unwrap().mode() & 0o777, 0o750);
    assert_eq!(fs::metadata(path("neat.toy")).unwrap().ino(), neat);
}

#[test]
fn command_checks_without_writing() {
    let folder = Folder::with(&[("a.toy", "a=1\n"), ("neat.toy", "a\n")]);
    let done = folder.toyc("fmt --check a.toy neat.toy").finish();
    assert_eq!((done.status, &*done.stdout), (1, "a.toy is not formatted\n"));
    assert_eq!(folder.bytes("a.toy"), b"a=1\n");
    assert_eq!(folder.toyc("fmt --check neat.toy").finish().status, 0);
    assert_eq!(folder.toyc("fmt absent.toy").finish().status, 2);
}

#[test]
fn command_filters_standard_input() {
    for input in ["1+2 # sum", "1 + 2 # sum\n"] {
        assert_eq!(toyc("fmt --lang ks -").input(input).succeeds(), "1 + 2 # sum\n");
    }
}

#[test]
fn command_keeps_the_encoding() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let folder = Folder::with_bytes(&[("a.toy", &utf16("\u{feff}s=\"é\"\r\n")[..]), ("latin.toy", b"s=\"\xe9\"\n")]);
    assert_eq!(folder.toyc("fmt a.toy latin.toy").finish().status, 1);
    assert_eq!(folder.bytes("a.toy"), utf16("\u{feff}s = \"é\"\r\n"));
    assert_eq!(folder.bytes("latin.toy"), b"s=\"\xe9\"\n");
}
