//! Generics across files and entries, their limits, and what they may do before their types are known.

use crate::common::{Folder, Run, toyc};

/// What `toyc check` says of the first of some files.
fn checked(files: &[(&str, &str)]) -> String {
    Folder::with(files).toyc("check --format short").arg(files[0].0).finish().stderr
}

#[test]
fn an_imported_generic_sees_its_own_file() {
    let library = "static int scale(int n) { n * 2 }\nT scaled<T>(T x) { x * scale(1) }\nstruct Box<T> { T value }";
    let user = "import \"b.toy\"\nstring scale = \"\"\nBox<long> box = {scaled(2l)}\nprintf(box)";
    assert_eq!(checked(&[("a.toy", user), ("b.toy", library)]), "");
}

#[test]
fn nothing_that_depends_on_a_type_is_judged_without_it() {
    let program = "
        struct Tree { int key }
        void insert(Tree& tree, int key) { tree.key = key }
        void prepend<T>(list<T>& a, T x) {
            const int size = sizeof(T)
            int bytes[size]
            switch (bytes[0]) { case 0: break; case size: insert(a, 0, x) }
        }
        list<int> numbers
        prepend(numbers, 1)";
    assert_eq!(checked(&[("a.toy", program)]), "");
}

#[test]
fn instances_nest_exactly_64_deep() {
    let chain = |depth: usize| {
        let links: String = (1..depth).map(|n| format!("T f{n}<T>(T x) {{ f{}(x) }}\n", n + 1)).collect();
        checked(&[("a.toy", &format!("{links}T f{depth}<T>(T x) {{ x }}\nprintf(f1(1))"))])
    };
    assert_eq!(chain(64), "");
    assert!(chain(65).contains("a.toy:64:"));
}

#[test]
fn a_generic_that_branches_for_ever_is_refused() {
    let program = "struct Two<A, B> { list<A> a; list<B> b }
        struct One<A> { list<A> a }
        void grow<T>(T x) { Two<T, T> two; One<T> one; grow(two); grow(one) }
        grow(1)";
    assert!(checked(&[("a.toy", program)]).contains("E0003"));
}

#[test]
fn functions_as_arguments_decide_types_and_are_decided_by_them() {
    let program = "
        T twice<T>(T x) { x + x }
        T apply<T>(T f(T), T x) { f(x) }
        list<U> mapped<T, U>(const T a[], U f(T)) { list<U> all; for (T x : a) push(all, f(x)); all }
        int at_one(int f(int) = abs) { f(1) }
        int pass_on(int f(const int&)) { at_one(f) + at_one(toupper) + at_one() }
        list<int> numbers = {pass_on(twice), apply(twice, 2)}
        list<double> roots = mapped(filled(2, apply(sqrt, 2)), twice)";
    assert_eq!(checked(&[("a.toy", program)]), "");
}

#[test]
fn the_repl_reports_a_bad_instance_each_time() {
    // `keep` makes the default's instance, and does not reach it.
    let entries = "struct P { int x }
        T bad<T>(T x) { x * 2 }
        T apply<T>(T x, T f(T) = bad) { x }
        P same(P p) { p }
        void keep() { apply(P(1), same); }
        :type apply(P(1))
        :type apply(P(1))\n";
    let said = toyc("repl").input(entries.replace("  ", "")).finish().stderr;
    assert_eq!(said.matches("error[E0302]").count(), 2, "{said}");
}
