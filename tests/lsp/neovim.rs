//! A real client, with the set-up that the docs give.

use std::path::Path;
use std::process::Command;

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_an_error_fixes_it_renames_and_formats() {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    let file = folder.path().join("café au lait.toy");
    std::fs::write(&file, "int main(){\nlong n=1\nprintf(\"😀 %d\\n\",n)\n}\n").unwrap();
    let toyc_folder = Path::new(env!("CARGO_BIN_EXE_toyc")).parent().unwrap().to_owned();
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([toyc_folder].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(root.join("editors/neovim/toyc.lua"));
    neovim.arg("-l").arg(root.join("tests/lsp/neovim.lua")).arg(&file);
    let output = neovim.env("PATH", path).env("XDG_STATE_HOME", folder.path()).output().expect("nvim is on PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let expected = "int main() {\n    long count = 1\n    printf(\"😀 %ld\\n\", count)\n}\n";
    assert_eq!(std::fs::read_to_string(&file).unwrap(), expected);
}
