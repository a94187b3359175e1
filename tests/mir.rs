//! Each program in `tests/mir` has its MIR beside it, as `toyc emit mir` prints it with the options on its first line.
//!
//! `TOYC_BLESS=1 cargo test --test mir` writes the MIR files anew.

mod common;

use std::fs;

use common::{Run, repository, toyc};

#[test]
fn the_passes_give_the_pinned_mir() {
    let files = fs::read_dir(repository("tests/mir")).unwrap().map(|entry| entry.unwrap().path());
    let programs: Vec<_> = files.filter(|path| path.extension().is_some_and(|it| it == "toy")).collect();
    assert!(!programs.is_empty());
    for program in programs {
        let source = fs::read_to_string(&program).unwrap();
        let options = source.lines().next().and_then(|line| line.strip_prefix("// ")).unwrap();
        let found = toyc(&format!("emit mir {options}")).arg(&program).succeeds();
        let pinned = program.with_extension("mir");
        if std::env::var_os("TOYC_BLESS").is_some() {
            fs::write(&pinned, &found).unwrap();
        }
        let expected = fs::read_to_string(&pinned).unwrap_or_default();
        let difference = similar::TextDiff::from_lines(&expected, &found).unified_diff().to_string();
        assert!(found == expected, "{} differs:\n{difference}", pinned.display());
    }
}

#[test]
fn unoptimised_code_keeps_its_slots_and_loses_only_the_checks_that_cannot_fail() {
    for (written, can_fail) in [
        ("for (int i = 0; i < 9; i++) sum ^= a[i]", false),
        ("int i = 8; while (i >= 0) { sum ^= a[i]; i-- }", false),
        ("for (int i = 0; i <= 9; i++) sum ^= a[i]", true),
        ("for (int i = 0; i < 9; i--) sum ^= a[i]", true),
    ] {
        let source = format!("// W0020 and W0031 are meant.\nint total(int a[9]) {{ int sum = 0; {written}; sum }}");
        let ir = toyc("emit ir -O0 -").input(source).succeeds();
        assert!(ir.contains("%sum = alloca"), "{written}\n{ir}");
        assert_eq!(ir.contains("fail_index"), can_fail, "{written}\n{ir}");
    }
}
