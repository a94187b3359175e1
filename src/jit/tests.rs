use super::Jit;
use crate::analysis::Analysis;
use crate::compile::Compilation;
use crate::load::{Disk, Input};
use crate::options::{Level, Options, Product};

fn linked(text: &str) -> Jit {
    let input = Input { path: "a.toy".into(), syntax: Default::default(), bytes: text.into() };
    let (analysis, jit) = (Analysis::of(vec![input], &Disk, Default::default()), Jit::new().unwrap());
    jit.add(&Compilation::new(&analysis, Options::new(Product::Run, Level::O0))).unwrap();
    jit
}

#[test]
fn missing_and_repeated_names_are_errors() {
    let jit = linked("int no_such_function()\nno_such_function()");
    assert!(jit.lookup("main").unwrap_err().contains("no_such_function"));
    jit.define_zeroed("twice", 8).unwrap();
    assert!(jit.lookup("twice").is_ok());
    assert!(jit.define_zeroed("twice", 8).unwrap_err().contains("twice"));
}

#[test]
fn the_c_library_is_in_reach() {
    let jit = Jit::new().unwrap();
    for name in ["stdout", "atexit", "malloc", "fabs", "j0", "_longjmp"] {
        assert!(jit.can_resolve(name) && jit.lookup(name).is_ok(), "{name}");
    }
    assert!(!jit.can_resolve("no_such_function"));
}
