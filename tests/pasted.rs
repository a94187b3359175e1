//! A beginner's C program, put through `toyc check --fix`, prints what gcc's build of it does.

mod common;

use common::{Folder, repository};

#[test]
fn programs_from_a_first_course_run_once_they_are_fixed() {
    let folder = Folder::copy_of("tests/pasted");
    let files = std::fs::read_dir(repository("tests/pasted")).unwrap().map(|file| file.unwrap().file_name());
    let names: Vec<_> = files.filter_map(|file| Some(file.to_str()?.strip_suffix(".c")?.to_owned())).collect();
    assert!(!names.is_empty());
    for name in names {
        folder.run(&format!("cp {name}.c {name}.toy && toyc check --fix {name}.toy"));
        let printed = folder.run(&format!("toyc run {name}.toy < {name}.in"));
        assert_eq!(printed, folder.text(&format!("{name}.out")), "{name}");
    }
}
