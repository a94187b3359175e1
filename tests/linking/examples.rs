//! The projects in `examples/linking`.

use crate::common::Folder;

#[test]
#[ignore = "needs make"]
fn make_rebuilds_exactly_what_depends_on_an_import() {
    let folder = Folder::copy_of("examples/linking/make");
    assert_eq!(folder.run("make -s && ./report"), "shape 1 has area 6\n");
    folder.run("touch -d 2001-01-01 * && make -q");
    let commands = folder.run("touch point.toy && make");
    let compiled: Vec<_> = commands.lines().filter(|line| line.starts_with("toyc")).collect();
    assert_eq!(compiled, ["toyc build -c polygon.toy -o polygon.o --header polygon.h --depfile polygon.d"]);
    assert_eq!(folder.run("make -q && ./report"), "shape 1 has area 6\n");
}

#[test]
#[ignore = "needs cmake, make and g++"]
fn cmake_builds_a_cpp_program() {
    let folder = Folder::copy_of("examples/linking/cmake");
    folder.run("cmake -B build && cmake --build build");
    assert_eq!(folder.run("build/count"), "168 primes\n");
}

#[test]
fn a_cargo_build_script_links_a_library() {
    let folder = Folder::copy_of("examples/linking/cargo");
    let printed = folder.run(&format!("'{}' test --lib --offline --target-dir target", env!("CARGO")));
    assert!(printed.contains("test sums_a_word ... ok"), "{printed}");
}

#[test]
#[ignore = "needs python3"]
fn python_survives_a_failed_bounds_check() {
    let folder = Folder::copy_of("examples/linking/python");
    let printed = folder.run("toyc build --lib shared --recover stats.toy && python3 mean.py");
    assert_eq!(printed, "stats.toy:4:44: runtime error: index 3 is out of bounds for length 3\n3.0\n");
}

#[test]
#[ignore = "needs libsqlite3-dev"]
fn sqlite_answers_a_query() {
    let folder = Folder::copy_of("examples/linking/sqlite");
    for line in ["toyc run planets.toy -l sqlite3", "toyc build planets.toy -l sqlite3 && ./planets"] {
        assert_eq!(folder.run(line), "Mars has 2\nEarth has 1\n");
    }
}
