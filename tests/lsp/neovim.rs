//! A real client, with the set-up that the docs give.

use std::path::Path;

use crate::common::{Folder, Run, repository};

fn run_script(folder: &Folder, script: &str, file: &Path) {
    let mut neovim = folder.command("nvim");
    neovim.args(["--headless", "-n", "-i", "NONE", "-u"]).arg(repository("editors/neovim/toyc.lua"));
    neovim.arg("-l").arg(repository("tests/lsp").join(script)).arg(file);
    neovim.env("XDG_STATE_HOME", folder.path("")).exits_with(0);
}

#[test]
#[ignore = "needs nvim"]
fn neovim_shows_an_error_fixes_it_renames_and_formats() {
    let folder = Folder::new();
    let file = folder.path("café au lait.toy");
    std::fs::write(&file, "int main(){\nlong n=1\nprintf(\"😀 %x\\n\",n)\n}\n").unwrap();
    run_script(&folder, "neovim.lua", &file);
    let expected = "int main() {\n    long count = 1\n    printf(\"😀 %lx\\n\", count)\n}\n";
    assert_eq!(std::fs::read_to_string(&file).unwrap(), expected);
}

#[test]
#[ignore = "needs nvim"]
fn neovim_indents_comments_and_runs() {
    let folder = Folder::new();
    run_script(&folder, "neovim_settings.lua", &folder.path("a $b.toy"));
    let expected = "int main() {\n    int n = 6\n    if (n > 1)\n        n *= 7\n    switch (n) {\n    case 42:\n        \
                    printf(n)\n    }\n    // n++\n}\n";
    assert_eq!(folder.text("a $b.toy"), expected);
}
