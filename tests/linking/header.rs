//! `--header`.

use crate::common::Folder;

const STRICT: &str = "-Wall -Wextra -pedantic -Werror";

fn works_with(compiler: &str) {
    let folder = Folder::copy_of("tests/linking/programs");
    folder.run("toyc build -c awkward.toy --header awkward.h");
    folder.run(&format!("{compiler} awkward.h {STRICT} -fsyntax-only"));
    assert_eq!(folder.run(&format!("{compiler} awkward.c {STRICT} -x none awkward.o -o main && ./main")), "fine\n");
}

#[test]
fn awkward_names_and_types_work_in_c() {
    ["cc -x c", "cc -x c -std=c99"].into_iter().for_each(works_with);
}

#[test]
#[ignore = "needs g++ and clang"]
fn awkward_names_and_types_work_in_cpp_and_clang() {
    ["g++ -x c++", "g++ -x c++ -std=c++20", "clang-22 -x c -std=c23", "clang++-22 -x c++"]
        .into_iter()
        .for_each(works_with);
}

#[test]
fn it_has_the_comments_and_nothing_private() {
    let folder = Folder::copy_of("tests/linking/programs");
    folder.run("toyc build -c awkward.toy --header awkward.h");
    let header = folder.text("awkward.h");
    for expected in [
        "/* Measures a point. */\ndouble area(const struct Point *p);",
        "    /* where it starts */\n    struct Corner corner;",
        "    /* The first. */\n    RED = 0,",
        "/* A box,\n * with parts. */",
        "double trace(int n, double m[n][n]);",
    ] {
        assert!(header.contains(expected), "{expected}\n{header}");
    }
    assert!(!["hidden", "Local", "Site"].iter().any(|private| header.contains(private)), "{header}");
}

#[test]
fn a_comment_stays_a_comment() {
    let source = "// */ #error out\n// spliced *\\\n// / \\\n// \u{202e} ??/\nint f() { 1 }\n// \\\nint g() { 2 }";
    let source = source.replace("\\\n", "\\ .\n") + "\n/* last \\\n*/\nint h() { 3 }";
    let folder =
        Folder::with(&[("a.toy", &source), ("main.c", "#include \"a.h\"\nint main(void) { return f() + g() - h(); }")]);
    folder.run(&format!("toyc build -c a.toy --header a.h && cc -std=c99 {STRICT} main.c a.o && ./a.out"));
}

#[test]
fn kaleidoscope_functions_are_declared() {
    let main = "#include \"2 k.h\"\nint main(void) { return scale(2, 3) != 7; }";
    let source = "def binary| (a b) a + b\ndef scale(x) x\n# The last one counts.\ndef scale(int by) int * by | 1";
    let folder = Folder::with(&[("k.ks", source), ("main.c", main)]);
    folder.run(&format!("toyc build -c k.ks --header '2 k.h' && cc {STRICT} main.c k.o && ./a.out"));
    assert!(folder.text("2 k.h").contains("/* The last one counts. */\ndouble scale(double int_, double by);"));
}

#[test]
fn two_headers_share_an_imported_type() {
    let main = "#include \"a/api.h\"\n#include \"b/api.h\"\nint main(void) { return get(make()) != 7; }";
    let folder = Folder::with(&[
        ("types.toy", "enum { SIZE = 2 }\nstruct Pair { struct { int n } parts[SIZE]; string name }"),
        ("a/api.toy", "import \"../types.toy\"\nPair make() { Pair p; p.parts[1].n = 7; p }"),
        ("b/api.toy", "import \"../types.toy\"\nint get(Pair p) { p.parts[1].n }"),
        ("main.c", main),
    ]);
    folder.run("for part in a b; do toyc build -c $part/api.toy -o $part.o --header $part/api.h; done");
    folder.run(&format!("cc {STRICT} main.c a.o b.o && ./a.out"));
}

#[test]
fn the_header_of_a_shared_file_goes_with_those_of_its_importers() {
    let folder = Folder::with(&[
        ("geo.toy", "const int SIDES = 4\nenum Turn { LEFT }\n// A place.\nstruct Point { int x, y }"),
        ("a.toy", "import \"geo.toy\"\nint sum(Point p) { p.x + p.y }"),
        ("b.toy", "struct Point { int x, y }\nint first(Point p) { p.x }"),
        ("other.toy", "struct Point { long x, y }"),
    ]);
    folder.run("for name in geo a b other; do toyc build -c $name.toy --header $name.h; done");
    let compile = |headers: &str| {
        let includes: String = headers.split(' ').map(|name| format!("-include {name}.h ")).collect();
        format!("echo 'Point corners[SIDES] = {{{{LEFT, 1}}}};' | cc -std=c99 {STRICT} -fsyntax-only {includes} -x c -")
    };
    folder.run(&compile("geo a b"));
    folder.run(&compile("b a geo"));
    folder.fails(&compile("geo other"), 1, "redefinition");
}

#[test]
fn instances_and_callbacks_are_declared_and_containers_are_left_out() {
    let source = "struct Outer { Inner inner }\nstruct Inner { int x }\nstruct Pair<A, B> { A a; B b }\n\
                  struct Bag { list<int> items }\nlist<int> all\nlong count(Bag bag) { len(bag.items) }\n\
                  int apply(Pair<int, Outer> pair, int f(int, const Inner&)) { f(pair.a, pair.b.inner) }";
    let main = "#include \"a.h\"\nstatic int add(int n, const Inner *inner) { return n + inner->x; }\n\
                int main(void) { Pair_int_Outer pair = {1, {{2}}}; return apply(pair, add) - 3; }";
    let folder = Folder::with(&[("a.toy", source), ("main.c", main)]);
    folder.run(&format!("toyc build -c a.toy --header a.h && cc -std=c99 {STRICT} main.c a.o -lm && ./a.out"));
    let header = folder.text("a.h");
    assert!(header.contains("`all` is not exported") && header.contains("`count` is not exported"), "{header}");
}

#[test]
fn the_header_says_why_a_name_is_left_out() {
    let source = "struct Log { FILE *file }\nFILE *journal\nvoid reopen(FILE *&file) { file = stdout }\n\
                  void each(void visit(Log)) { visit(Log(stdout)) }\nvoid clear(string& text) { text = \"\" }\n\
                  list<int> copy(FILE *file) { list<int> none; none }\n";
    let folder = Folder::with(&[("a.toy", source)]);
    folder.run("toyc build -c a.toy --header a.h");
    let header = folder.text("a.h");
    let file = "a `FILE *` crosses";
    for (name, reason) in [
        ("journal", file),
        ("reopen", file),
        ("each", file),
        ("clear", "C cannot have a string"),
        ("copy", "C cannot have a list"),
    ] {
        assert!(header.contains(&format!("`{name}` is not exported: {reason}")), "{header}");
    }
}
