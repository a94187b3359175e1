//! Files and input: what needs a folder, a pipe, a full disk or C beside the program.

mod common;

use common::{Finished, Folder, Run};

/// How a program ends, which is the same however it is compiled. `redirection` follows each command.
#[track_caller]
fn ending(folder: &Folder, program: &str, redirection: &str) -> Finished {
    folder.write("p.toy", program);
    let built = folder.shell(&format!("toyc build p.toy && ./p {redirection}")).finish();
    assert_eq!(folder.shell(&format!("toyc run -O0 p.toy {redirection}")).finish(), built, "{program}");
    built
}

#[track_caller]
fn output(folder: &Folder, program: &str) -> String {
    let Finished { status, stdout, stderr } = ending(folder, program, "");
    assert_eq!(status, 0, "{stderr}");
    stdout
}

#[track_caller]
fn error(folder: &Folder, program: &str, redirection: &str) -> String {
    let Finished { status, stderr, .. } = ending(folder, program, redirection);
    assert_eq!(status, 101, "{program}\n{stderr}");
    stderr
}

#[test]
fn files_are_written_read_sought_in_and_removed() {
    let program = r#"FILE *out = fopen("marks.txt", "w")
fprintf(out, "%s %d\n", "Ada", 91)
fclose(out)
out = fopen("marks.txt", "a")
fputs("Bo 78", out); fputc('\n', out); fflush(NULL)
FILE *in = fopen("marks.txt", "r")
char name[8]
int mark
while (fscanf(in, "%7s %d", name, &mark) == 2) printf("%s=%d at %ld\n", name, mark, ftell(in))
printf("%d %d ", feof(in), ferror(in))
rewind(in)
printf("%d %c\n", feof(in), getc(in))
int cells[4] = {10, 20, 30, 40}, back[4]
FILE *data = fopen("cells.bin", "w+b")
fwrite(cells, sizeof cells[0], 4, data)
fseek(data, -12, SEEK_END); fseek(data, 4, SEEK_CUR)
printf("%d %s ", fread(back, sizeof back[0], 4, data), format("%d,%d", back[0], back[1]))
printf("%d %d\n", remove("cells.bin"), remove("cells.bin"))
"#;
    assert_eq!(output(&Folder::new(), program), "Ada=91 at 6\nBo=78 at 12\n1 0 0 A\n2 30,40 0 -1\n");
}

#[test]
fn misuse_stops_the_program_on_its_line() {
    let folder = Folder::with(&[("a.txt", "12345678901\n")]);
    let start = "FILE *f = fopen(\"a.txt\", \"r\"); char text[4] = \"abc\"; int cells[2], n = 6\n";
    for (line, message) in [
        ("fclose(f); fclose(f)", "the file is closed"),
        ("fclose(f); for (int i = 0; i < 70000; i++) fclose(fopen(\"a.txt\", \"r\")); getc(f)", "the file is closed"),
        ("FILE *g = f; fclose(f); f = fopen(\"a.txt\", \"r\"); fgetc(f); fgetc(g)", "the file is closed"),
        ("FILE *none; fflush(none)", "the file is NULL"),
        ("fopen(\"a.txt\", \"rw\")", "\"rw\" is not a mode"),
        ("fgets(text, n, f)", "size 6 is out of bounds for length 4"),
        ("fread(cells, 1ul << 63, n, f)", "out of bounds for 8 bytes"),
        ("fwrite(cells, 2, n, stdout)", "6 items of size 2 are out of bounds for 8 bytes"),
        ("memcpy(cells, text, n)", "6 bytes are out of bounds for 4 bytes"),
        ("fscanf(f, \"%d\", &n)", "the number is out of range"),
        ("fscanf(f, \"%[0-9]\", text)", "the text does not fit the array"),
        ("read_line(text, f)", "the line does not fit the array"),
        ("sprintf(text, \"%d\", n * 1000)", "the text does not fit the array"),
        ("strncat(text, \"de\", n)", "the text does not fit the array"),
        ("strncpy(text, \"d\", n)", "6 bytes are out of bounds for 4 bytes"),
        ("read_file(\"absent\")", "cannot read \"absent\": No such file or directory"),
        ("read_file(\".\")", "cannot read \".\": Is a directory"),
        ("write_file(\"/dev/full\", \"x\")", "cannot write \"/dev/full\": No space left on device"),
    ] {
        folder.write("p.toy", format!("{start}{line}\n"));
        let errors = folder.toyc("run -O0 p.toy").exits_with(101).stderr;
        let last = errors.lines().last().unwrap();
        assert!(last.starts_with("p.toy:2:") && last.contains(message), "{line}\n{errors}");
    }
}

#[test]
fn lost_output_is_an_error_unless_the_program_asked() {
    let (folder, full) = (Folder::new(), "FILE *f = fopen(\"/dev/full\", \"w\")\n");
    for rest in ["fputs(\"lost\", f)", "fflush(f); fputc('x', f); exit(0)", "char big[65536]; fwrite(big, 1, 65536, f)"]
    {
        assert_eq!(error(&folder, &format!("{full}{rest}"), ""), "runtime error: cannot write to \"/dev/full\"\n");
    }
    assert_eq!(output(&folder, &format!("{full}char big[65536]; fwrite(big, 1, 65536, f); printf(fclose(f))")), "-1\n");
    assert_eq!(output(&folder, &format!("{full}while (!ferror(f)) fputs(\"lost\", f)")), "");
    assert!(error(&folder, "fputc('x', stdout)", "> /dev/full").contains("cannot write to standard output"));
    let asked = ending(&folder, "puts(\"lost\"); eprintf(\"%d\", fflush(stdout))", "> /dev/full");
    assert_eq!((asked.status, &*asked.stderr), (0, "-1"));
}

const LOSES_OUTPUT: &str = "void lose() { fputs(\"lost\", fopen(\"/dev/full\", \"w\")) }\nvoid rest() {}\n";

#[test]
fn a_library_reports_lost_output_when_the_process_ends() {
    let folder =
        Folder::with(&[("lose.toy", LOSES_OUTPUT), ("host.c", "void lose(void);\nint main(void) { lose(); }")]);
    for (flags, status) in [("-c -o lose.o", 101), ("-c --recover -o lose.o", 0), ("--lib shared -o ./liblose.so", 101)]
    {
        let library = flags.rsplit(' ').next().unwrap();
        folder.run(&format!("toyc build lose.toy {flags} && cc host.c {library} -lm"));
        let errors = folder.shell("LD_LIBRARY_PATH=. ./a.out").exits_with(status).stderr;
        assert_eq!(errors, "runtime error: cannot write to \"/dev/full\"\n", "{flags}");
    }
}

#[test]
fn a_rust_host_is_told_once_of_lost_output() {
    let program = toyc::Compiler::new().allow_files().compile(LOSES_OUTPUT).unwrap();
    let call = |name| program.function::<(), ()>(name).unwrap().call(());
    assert!(call("lose").unwrap_err().to_string().ends_with("cannot write to \"/dev/full\""));
    call("rest").unwrap();
}

#[test]
fn handlers_for_the_end_run_last_first() {
    let start = "int atexit(void f())\nvoid a() { puts(\"a\") }\nvoid b() { puts(\"b\") }\natexit(a); atexit(b)\n";
    for end in ["", "exit(0)"] {
        assert_eq!(output(&Folder::new(), &format!("{start}{end}")), "b\na\n");
    }
}

#[test]
fn a_struct_for_c_that_outgrows_the_stack_is_a_stack_overflow() {
    let start = "struct Big { char bytes[20000000] }\nBig big\nint getpid(Big unused)\n";
    let folder = Folder::new();
    for call in ["getpid(big)", "int main() { getpid(big) < 0 }"] {
        folder.write("p.toy", format!("{start}{call}\n"));
        for level in ["-O0", "-O2"] {
            folder.fails(&format!("ulimit -s 8192 && toyc run {level} p.toy"), 101, "runtime error: stack overflow");
        }
    }
}

#[test]
fn a_byte_order_mark_is_skipped_only_at_the_start_and_not_by_c_functions() {
    let folder = Folder::with(&[("marked", "\u{feff}one\r\n\u{feff}two"), ("wide", "\u{fefb}!")]);
    let program = r#"string line
write_file("copy", read_file("marked"))
FILE *file = fopen("marked", "r")
while (read_line(line, file) >= 0) printf("[%s]", line)
rewind(file); read_line(line, file); rewind(file)
printf(" %s %d %s", line, fgetc(file), read_file("wide"))
"#;
    assert_eq!(output(&folder, program), "[one][\u{feff}two] one 239 \u{fefb}!");
    assert_eq!(folder.text("copy"), "one\r\n\u{feff}two");
    folder.write("p.toy", "while (!at_end()) printf(read_int())");
    assert_eq!(folder.run("printf '\\357\\273\\27742 7' | toyc run p.toy"), "42\n7\n");
}

#[test]
fn input_of_any_length_comes_through_a_pipe() {
    let folder = Folder::with(&[
        ("whole.toy", "getchar(); printf(len(read_file(\"/dev/stdin\")))"),
        ("line.toy", "string line; printf(read_line(line))"),
        ("sum.toy", "long n, sum; while (scanf(\"%ld\", n) == 1) sum += n + read_int()\nprintf(sum)"),
    ]);
    assert_eq!(folder.run("seq 100000 | toyc run whole.toy"), "588894\n");
    assert_eq!(folder.run("seq 100000 | tr '\\n' ' ' | toyc run line.toy"), "588895\n");
    assert_eq!(folder.run("seq 100000 | toyc run sum.toy"), "5000050000\n");
}

#[test]
fn a_line_that_is_kept_is_not_overwritten_by_the_next() {
    let folder = Folder::with(&[(
        "p.toy",
        "list<string> all; string s = \"x\"\nwhile (read_line(s) >= 0) push(all, s)\nprintf(all)",
    )]);
    assert_eq!(folder.toyc("run p.toy").input("ab\n\ncd\r\ne\r").succeeds(), "{\"ab\", \"\", \"cd\", \"e\\r\"}\n");
}

#[test]
fn a_file_crosses_to_c_as_the_real_one() {
    let c = "#include <stdio.h>\nvoid stamp(FILE *f) { fputs(\"[C]\", f); }\nFILE *same(FILE *f) { return f; }\n\
             void finish(FILE *f) { fclose(f); }\nvoid stamp_given(FILE *give(void)) { stamp(give()); }";
    let start = "extern void stamp(FILE *f), finish(FILE *f), stamp_given(FILE *give())\nextern FILE *same(FILE *f)\n\
                 FILE *f = fopen(\"notes\", \"w\")\nFILE *give() { f }\n";
    let folder = Folder::with(&[("stamp.c", c)]);
    folder.run("cc -c stamp.c");
    let run = |rest: &str| {
        folder.write("p.toy", format!("{start}{rest}"));
        folder.shell("toyc build p.toy stamp.o && ./p")
    };
    run("fputs(\"a\", f); stamp(f); stamp_given(give); fputs(\"b\", same(f)); finish(f)").succeeds();
    assert_eq!(folder.text("notes"), "a[C][C]b");
    assert!(run("fclose(same(f)); stamp(f)").exits_with(101).stderr.contains("the file is closed"));
}

#[test]
fn fix_adds_const_to_text_that_is_only_read() {
    let program = "int count(char s[]);\nint first(char s[]) { return s[0]; }\nint count(char s[]) { return first(s); }\n\
                   printf(count(\"a\"));\n";
    let writes = "void wipe(char s[]) { s[0] = 0; }\nvoid clean(char s[]) { wipe(s); }\nclean(\"a\");\n";
    let folder = Folder::with(&[("reads.toy", program), ("writes.toy", writes)]);
    folder.toyc("check --fix reads.toy").exits_with(0);
    assert_eq!(folder.text("reads.toy"), program.replace("(char", "(const char"));
    folder.toyc("check --fix writes.toy").exits_with(1);
    assert_eq!(folder.text("writes.toy"), writes);
}

#[test]
fn what_gives_a_pointer_in_c_names_the_toy_function() {
    for (name, own) in [("strchr", "`find("), ("strstr", "`find("), ("strtok", "`split("), ("qsort", "`sort(")] {
        Folder::with(&[("p.toy", &format!("{name}(\"a\", \"b\")"))]).fails("toyc check p.toy", 1, own);
    }
}

#[test]
fn an_embedded_program_has_files_only_if_the_host_allows_them() {
    let folder = Folder::with(&[("note", "four")]);
    for call in ["fopen(path, \"r\")", "remove(path)", "read_file(path)", "write_file(path, \"\")"] {
        let error = toyc::compile(&format!("void touch(string path) {{ {call}; }}")).unwrap_err();
        assert!(error.to_string().contains("only the standard streams"), "{error}");
    }
    toyc::compile("int flush() { fflush(stderr) }").unwrap();
    let program =
        toyc::Compiler::new().allow_files().compile("int first(string path) { getc(fopen(path, \"r\")) }").unwrap();
    let first = program.function::<&str, i32>("first").unwrap();
    assert_eq!(first.call(folder.path("note").to_str().unwrap()), Ok('f' as i32));
    assert_eq!(first.call(folder.path("absent").to_str().unwrap()).unwrap_err().message, "the file is NULL");
}

#[test]
fn the_csv_example_summarizes_the_file_that_it_is_given() {
    let summary = "station: not numbers, such as \"Ben Nevis, summit\"\nheight: 4 numbers from 6 to 1345, mean 447.25\n\
                   rain: 3 numbers from 622 to 4350.5, mean 1952.67\n";
    let folder = Folder::copy_of("examples");
    folder.write("windows.csv", format!("\u{feff}{}\r\n", folder.text("csv_summary.csv").replace('\n', "\r\n")));
    folder.toyc("build csv_summary.toy").succeeds();
    assert_eq!(folder.run("./csv_summary csv_summary.csv"), summary);
    assert_eq!(folder.run("./csv_summary windows.csv"), summary);

    let mean = "a: 2 numbers from 1.5 to 2.5, mean 2\n";
    for (text, output, message, status) in [
        ("sep=;\ra;\r1,5;\r2,5;", mean, "", 0),
        ("a\t\n1.5\t\n\n2.5\t\nTotal\t\n", mean, "row 5 is left out, as it is a total\n", 0),
        ("a;\n1.000;\n2,5;\n", "", "a: \"1.000\" in row 2 is not a plain number\n", 0),
        ("Report,\na,b\n1,2\n", "", "column 2 has no name: is there a title above the header?\n", 1),
    ] {
        folder.write("saved.csv", text);
        let ended = folder.shell("./csv_summary saved.csv").exits_with(status);
        assert_eq!((&*ended.stdout, &*ended.stderr), (output, message), "{text}");
    }
}

#[test]
fn a_file_stays_checked_from_one_entry_of_the_repl_to_the_next() {
    let entries = "FILE *f = fopen(\"note\", \"w\")\nfputs(\"hi\", f)\nfclose(f)\nread_file(\"note\")\nfclose(f)\n";
    let Finished { stdout, stderr, .. } = Folder::new().toyc("repl").input(entries).finish();
    assert!(stdout.starts_with("0\n") && stdout.contains("hi"), "{stdout}{stderr}");
    assert!(stderr.contains("the file is closed"), "{stderr}");
}
