//! Loops whose checks are made before they start: which ones those are, and that they still stop at a fault.

mod common;

use common::{Run, toyc};

#[test]
fn checked_arithmetic_is_vectorised_however_the_loop_is_written() {
    for written in [
        "for (int i = 0; i < n; i++) sum += a[i]",
        "int i; for (i = 0; i < n; i = i + 1) sum += a[i]",
        "int i = 0; while (i < n) { sum += a[i]; i++ }",
        "for (int i = 0; i < list.count; i++) sum += list.items[i]",
        "for (int i = a[n]; i < a[n + 1]; i++) sum += list.items[i + a[0]]",
        "for (int i = n - 1; i >= 0; i--) sum = sum - a[i]",
        "for (int i = 0; i < n; i++) if (a[i] > 0 && a[i] % 2 == 0) sum++; else sum += abs(a[i])",
        "for (int i = 0; i < n; i++) { sum += a[i] * 0.5 > n; a[i] = min(a[i] + 1, n) }",
        "for (int i = 1; i < n; i++) a[0] += a[i] * a[i]",
    ] {
        let source = format!(
            "struct List {{ int count, items[900] }}
            int total(int n, int a[], const List& list) {{ int sum = 0; {written}; sum }}"
        );
        let ir = toyc("emit ir -O2 -").input(source).finish().stdout;
        assert!(ir.contains(" x i32>"), "{written}\n{ir}");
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
