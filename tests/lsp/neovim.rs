//! A real client, with the set-up that the docs give.

use crate::common::{Folder, Run, repository};

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_an_error_fixes_it_renames_and_formats() {
    let folder = Folder::new();
    let file = folder.path("café au lait.toy");
    std::fs::write(&file, "int main(){\nlong n=1\nprintf(\"😀 %d\\n\",n)\n}\n").unwrap();
    let mut neovim = folder.command("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(repository("editors/neovim/toyc.lua"));
    neovim.arg("-l").arg(repository("tests/lsp/neovim.lua")).arg(&file);
    neovim.env("XDG_STATE_HOME", folder.path("")).exits_with(0);
    let expected = "int main() {\n    long count = 1\n    printf(\"😀 %ld\\n\", count)\n}\n";
    assert_eq!(std::fs::read_to_string(&file).unwrap(), expected);
}
