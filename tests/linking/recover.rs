//! `--recover`, from C.

use crate::common::Folder;

const KERNEL: &str = "int pick(const int values[], int index) { values[index] }";
const HOST: &str = r#"#include <stdio.h>
#include "api.h"
int main(void) {
    int values[] = {7, 8};
    int bad = pick(values, 2, 2);
    printf("%d %s\n", bad, my_kernel_error());
    int good = pick(values, 2, 1);
    printf("%d %d\n", good, my_kernel_error() == NULL);
}"#;

#[test]
fn a_c_host_survives_and_reads_the_message() {
    let folder = Folder::with(&[("my-kernel.toy", KERNEL), ("host.c", HOST)]);
    for (kind, output) in [("-c", "k.o"), ("--lib static", "k.a"), ("--lib shared -g", "k.so")] {
        folder.run(&format!("toyc build {kind} --recover my-kernel.toy -o {output} --header api.h"));
        let printed =
            folder.run(&format!("cc -Wall -Wextra -Werror host.c ./{output} -pthread && LD_LIBRARY_PATH=. ./a.out"));
        assert_eq!(printed, "0 my-kernel.toy:1:43: runtime error: index 2 is out of bounds for length 2\n8 1\n");
    }
}

#[test]
fn without_the_option_the_host_exits() {
    let folder = Folder::with(&[("k.toy", KERNEL), ("host.c", &HOST.replace("my_kernel_error()", "\"\""))]);
    folder.fails("toyc build -c k.toy --header api.h && cc host.c k.o && ./a.out", 101, "k.toy:1:43: runtime error");
}
