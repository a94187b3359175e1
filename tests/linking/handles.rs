//! Handles, and the C libraries that hand them out.

use crate::common::Folder;

#[test]
fn a_library_hands_out_a_handle_and_takes_null() {
    let folder = Folder::copy_of("tests/linking/programs");
    folder.run("cc -shared -fPIC tally.c -o libtally.so");
    for line in [
        "toyc run -O0 tally.toy -L . -l tally",
        "toyc run tally.toy libtally.so",
        "toyc build tally.toy -L . -l tally && ./tally",
    ] {
        assert_eq!(folder.run(line), "4:1 9:1 5 0 NULL\n");
    }
}

#[test]
fn run_and_the_repl_take_shared_libraries() {
    // The C library has a `random` too, and the linker would prefer this one.
    let library = "int triple(int n) { return 3 * n; } long random(void) { return 14; }";
    let program = "extern int triple(int n); extern long random();\nprintf(triple(random()))\n";
    let folder = Folder::with(&[("triple.c", library), ("a.toy", program)]);
    folder.run("mkdir libs && cc -shared -fPIC triple.c -o libs/libtriple.so && cc -c triple.c");
    for options in ["-L libs -l triple -l m", "-Llibs -l:libtriple.so", "libs/libtriple.so"] {
        assert_eq!(folder.run(&format!("toyc run a.toy {options}")), "42\n");
        assert_eq!(folder.run(&format!("toyc repl {options} < a.toy")), "42\n");
    }
    folder.fails("toyc run a.toy", 1, "`triple` is not defined");
    folder.fails("toyc run a.toy -l triple", 1, "libtriple.so");
    folder.fails("toyc run a.toy triple.o", 2, "only `toyc build`");
    folder.fails("toyc repl a.toy", 2, "`:load`");
}

#[test]
fn a_header_declares_handles() {
    let source = "typedef struct Door Door\ntypedef struct { Door *const door; void *keys[2] } Lock\n\
                  Door *door_of(Lock lock, Door *&copy, Door *const others[]) { copy = others[0]; lock.door }";
    let main = "#include \"a.h\"\nstruct Door { int width; };\n\
                int main(void) { Door a, b, *copy, *others[] = {&b}; Lock lock = {&a, {0, 0}};\n\
                return door_of(lock, &copy, others, 1) != &a || copy != &b; }";
    let folder = Folder::with(&[("a.toy", source), ("main.c", main)]);
    folder.run("toyc build -c a.toy --header a.h && cc -std=c99 -Wall -Wextra -pedantic -Werror main.c a.o && ./a.out");
}
