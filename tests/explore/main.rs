//! `toyc explore`: what is on the page, and how it behaves in a browser.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod seen;

use std::collections::BTreeSet;

use browser::{Browser, LAPTOP};
use common::{Folder, Run};
use serde_json::json;

const LOOP: &str = "int sum(int n) {
    int total = 0
    for (int i = 0; i < n; i++)
        total ^= i * i
    total
}
";

/// The page for the first file.
fn page(files: &[(&str, &str)]) -> String {
    Folder::with(files).toyc("explore -o -").arg(files[0].0).exits_with(0).stdout
}

fn pane<'a>(page: &'a str, id: &str) -> &'a str {
    page.split(&format!("<section id=\"{id}\"")).nth(1).unwrap().split("</section>").next().unwrap()
}

fn open(name: &str, source: &str) -> (Browser, Folder) {
    open_on(LAPTOP, name, source)
}

fn open_on(screen: [u32; 2], name: &str, source: &str) -> (Browser, Folder) {
    let folder = Folder::with(&[(name, source)]);
    folder.toyc("explore -o page.html").arg(name).finish();
    (Browser::open(&folder.path("page.html"), screen), folder)
}

#[test]
fn the_ir_pane_is_what_emit_prints() {
    let page = page(&[("a.toy", LOOP)]);
    let ir = Folder::with(&[("a.toy", LOOP)]).toyc("emit ir a.toy").succeeds();
    let sum = ir.split("\ndefine ").nth(1).unwrap().split("\n}").next().unwrap();
    let instructions: Vec<_> = sum.lines().filter(|line| line.starts_with("  ")).collect();
    let rows = pane(&page, "ir").split("</p>").filter_map(|row| row.rsplit('>').next());
    assert_eq!(Vec::from_iter(rows.filter(|row| row.starts_with("  "))), instructions);
    assert!(pane(&page, "ir").contains("%i = phi") && !pane(&page, "optimised").contains("alloca"));
    assert!(pane(&page, "graph").contains(">%i = %i.next</text>"));
    assert!(!page.contains("toy_runtime_error") && !page.contains("http:") && !page.contains("https:"));
}

#[test]
fn the_mir_panes_are_what_emit_prints() {
    let page = page(&[("a.toy", LOOP)]);
    let oldest_cpu = if cfg!(target_arch = "aarch64") { "generic" } else { "x86-64" };
    let optimised = format!("emit mir -O2 --cpu {oldest_cpu} a.toy");
    for (id, command) in [("mir", "emit mir a.toy"), ("optimised-mir", &optimised)] {
        let rows = pane(&page, id).split("</p>").filter_map(|row| row.rsplit('>').next());
        let text = rows.collect::<Vec<_>>().join("\n").replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        assert_eq!(text, Folder::with(&[("a.toy", LOOP)]).toyc(command).succeeds());
    }
}

#[test]
fn code_from_an_import_is_linked_to_that_file() {
    let page =
        page(&[("a.toy", "import \"é b.toy\"\r\nprintf(flip(3))\r\n"), ("é b.toy", "int flip(int n) {\n  n ^ 77\n}")]);
    for (id, mark) in [("source", "77"), ("tree", "77"), ("ir", "xor"), ("assembly", "or")] {
        let is_linked = |row: &str| row.contains("data-line=\"4\"") && row.contains(mark);
        assert!(pane(&page, id).split("</p>").any(is_linked), "{}", pane(&page, id));
    }
}

#[test]
fn the_librarys_functions_are_left_out() {
    let files = [("a.toy", "map<string, int> counts\nfor (auto word : split(\"a b\")) counts[word]++")];
    let page = page(&files);
    let functions = page.split("data-function=\"").skip(1).filter_map(|rest| rest.split('"').next());
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(functions)), ["main (top level)"]);
    let graph = Folder::with(&files).toyc("emit cfg a.toy").succeeds();
    assert_eq!(graph.matches("subgraph").count(), 1);
}

#[test]
fn a_file_with_errors_shows_how_far_it_got() {
    let folder = Folder::with(&[("a.toy", "int f() {\n  missing + \n")]);
    folder.toyc("explore a.toy").exits_with(1);
    let page = folder.text("a.html");
    assert!(pane(&page, "diagnostics").contains("error[E") && pane(&page, "tokens").contains("missing"));
    assert!(pane(&page, "tree").contains("function") && !page.contains("<section id=\"ir\""));
}

#[test]
fn the_page_never_replaces_its_source() {
    let folder = Folder::with(&[("a.html", LOOP)]);
    folder.toyc("explore a.html").exits_with(2);
    assert_eq!(folder.text("a.html"), LOOP);
}

#[test]
fn a_crowded_graph_is_drawn() {
    let page = page(&[("a.toy", include_str!("../cases/programs/sudoku.toy"))]);
    assert!(pane(&page, "optimised-graph").contains("<path class=\"back\""));
}

#[test]
fn any_size_of_program_has_a_page() {
    assert!(pane(&page(&[("a.toy", "")]), "source").contains("Nothing."));
    let branches = |count| format!("void f(int n) {{\n{}}}", "if (n) puts(\"a\"); else puts(\"b\")\n".repeat(count));
    assert_eq!(pane(&page(&[("a.toy", &branches(28))]), "graph").matches("<path").count(), 4 * 28);
    assert!(pane(&page(&[("a.toy", &branches(40))]), "graph").contains("160 edges are too many"));
    let long = page(&[("a.toy", &format!("int early() {{ 1 }}{}int late() {{ 2 }}", "\n".repeat(5000)))]);
    assert!(long.contains("Only the start") && long.contains("@toy.early") && !long.contains("toy.late"));
}

#[test]
#[ignore = "needs chromium"]
fn pointing_links_the_panes_both_ways() {
    let (mut browser, _folder) = open("a.toy", LOOP);
    browser.point_at("#source [data-line='3']");
    for (id, mark) in [("tokens", "For"), ("tree", "(for"), ("ir", "%i = phi"), ("optimised", "icmp"), ("graph", "phi")]
    {
        assert!(browser.text(&format!("#{id} .lit")).contains(mark), "{id}");
    }
    assert!(!browser.text("#ir .lit").contains("xor"));
    for id in ["tokens", "tree", "mir", "optimised-mir", "ir", "optimised", "assembly", "graph"] {
        browser.point_at("#source [data-line='1']");
        browser.point_at(&format!("#{id} [data-line='4']"));
        assert_eq!(browser.text("#source .lit").trim(), "total ^= i * i", "{id}");
    }
    browser.click("#source [data-line='2']");
    browser.point_at("#source [data-line='5']");
    assert_eq!(browser.text("#source .lit").trim(), "int total = 0");
    assert!(browser.text("#ir .lit").contains("%total = alloca"));
}

#[test]
#[ignore = "needs chromium"]
fn the_keyboard_does_all_that_the_mouse_does() {
    let (mut browser, _folder) = open("a.ks", include_str!("../../examples/mandelbrot.ks"));
    browser.press("Tab");
    (0..4).for_each(|_| browser.press("ArrowDown"));
    assert!(browser.text("#ir .lit").contains("toy.binary:") && browser.text("output") == "Holding line 4");
    ["2", "Tab", "End"].into_iter().for_each(|key| browser.press(key));
    assert!(browser.text("#tree .held").starts_with("(call draw") && browser.text("#source .lit").starts_with("draw("));
    assert!(browser.text("section[hidden] h2").starts_with("Tokens"));
    browser.press("Escape");
    assert_eq!(browser.text(".lit, .held"), "");
}

#[test]
#[ignore = "needs chromium"]
fn the_colours_follow_the_system_until_the_button_is_pressed() {
    let (mut browser, _folder) = open("a.toy", LOOP);
    let background = "getComputedStyle(document.body).backgroundColor";
    let light = browser.evaluate(background);
    browser
        .call("Emulation.setEmulatedMedia", json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}));
    assert_ne!(browser.evaluate(background), light);
    browser.click("#theme");
    assert_eq!(browser.evaluate(background), light);
}

#[test]
#[ignore = "needs chromium"]
fn source_text_stays_text() {
    let markup = "</p></script></title><script>window.ran=1</script><img src=x onerror='window.ran=1'>&lt;";
    for ending in ["", "\nimport \"<img src=x>\""] {
        let (name, source) = ("<img src=x>\".toy", format!("/* {markup}\n */ puts(\"{markup}\") // {markup}{ending}"));
        let (mut browser, _folder) = open(name, &source);
        assert_eq!((browser.text("#source p"), browser.text("h1")), (source, name.to_owned()));
        assert!(browser.text("#tokens p").contains(markup) && browser.text("#tree p").contains(markup));
        let intruders = browser.evaluate("[window.ran, document.images.length, document.scripts.length]");
        assert_eq!(intruders, json!([null, 0, 1]));
    }
}
