use std::env;
use std::process::Command;

fn main() {
    let (folder, target) = (env::var("OUT_DIR").unwrap(), env::var("TARGET").unwrap());
    let status = Command::new("toyc")
        .args(["build", "--lib", "static", "src/adler.toy", "--target", &target, "-o"])
        .arg(format!("{folder}/libadler.a"))
        .status()
        .expect("toyc is on the PATH");
    assert!(status.success());
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-link-search=native={folder}");
    println!("cargo::rustc-link-lib=static=adler");
}
