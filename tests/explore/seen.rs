//! What a person sees on the screen, at a laptop's size and a phone's.

use serde_json::json;

use crate::browser::{LAPTOP, PHONE};
use crate::{LOOP, open, open_on};

const CHECKS: &str = "static int square(int x) {
    x * x
}
int calls = 7
int pick(int a[], int i) {
    puts(\"picking\")
    square(a[i])
}
double scale(double a[], int n) {
    double total = 0
    for (int i = 0; i < n; i++)
        total += a[i] * 2.75
    total
}
";

const VALUES: &str = "T largest<T>(const list<T>& items) {
    T best = items[0]
    for (auto item : items) if (item > best) best = item
    best
}
int apply(int f(int), int n) {
    f(n) ^ 5
}
int twice(int n) { 2 * n }
map<string, int> tally(string text) {
    map<string, int> counts
    for (auto word : split(text)) counts[word] += apply(twice, 1)
    counts
}
printf(largest(keys(tally(\"a b a\"))))
";

const SUDOKU: &str = include_str!("../cases/programs/sudoku.toy");

#[test]
#[ignore = "needs chromium"]
fn graphs_show_whole_instructions_at_a_readable_size() {
    for screen in [LAPTOP, PHONE] {
        let (mut browser, _folder) = open_on(screen, "a.toy", LOOP);
        browser.click("#source [data-line='3']");
        browser.evaluate("document.querySelector('#graph').scrollIntoView({block: 'end'})");
        let phi = browser.seen("#graph .lit.phi");
        assert!(phi.contains("[ 0, %entry ]") && phi.contains("[ %i.next, %"), "{phi}");
        assert!(browser.seen("#source .lit").contains("for ("), "the source stays in view");
        assert!(browser.measure("#graph .block .label", "box.height") >= 16.0);
        assert_eq!(browser.measure("html", "it.scrollWidth"), f64::from(screen[0]));
        let overflows = "it => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight";
        assert_eq!(browser.evaluate(&format!("[...document.querySelectorAll('.block')].some({overflows})")), false);
    }
}

#[test]
#[ignore = "needs chromium"]
fn a_wide_graph_opens_on_the_lit_block_and_can_be_moved_and_zoomed() {
    let (mut browser, _folder) = open("a.toy", SUDOKU);
    assert!(browser.seen("#graph .label").contains("entry"));
    let line = browser.measure("#optimised-graph .block:nth-of-type(1) .phi[data-line]", "Number(it.dataset.line)");
    browser.click(&format!("#source [data-line='{line}']"));
    ["9", "0"].into_iter().for_each(|key| browser.press(key));
    assert_ne!(browser.seen("#optimised-graph .block .lit"), "");

    let block = "#optimised-graph .block:has(.lit)";
    let height = browser.measure(block, "box.height");
    (0..4).for_each(|_| browser.click("#optimised-graph [title^='Zoom in']"));
    assert!(browser.measure(block, "box.height") > 2.0 * height);
    let [left, top] = ["box.left", "box.top"].map(|side| browser.measure(block, side));
    browser.drag("#optimised-graph .rows", -30.0, -20.0);
    assert_eq!(["box.left", "box.top"].map(|side| browser.measure(block, side)), [left - 30.0, top - 20.0]);
    assert_eq!(browser.text("output"), format!("Holding line {line}"));
}

#[test]
#[ignore = "needs chromium"]
fn two_fingers_zoom_a_graph() {
    let (mut browser, _folder) = open_on(PHONE, "a.toy", LOOP);
    browser.call("Emulation.setTouchEmulationEnabled", json!({"enabled": true, "maxTouchPoints": 2}));
    let y = browser.measure("#graph", "it.scrollIntoView({block: 'end'}); it.getBoundingClientRect().bottom - 100");
    let width = browser.measure("#graph svg", "box.width");
    for (kind, apart) in [("touchStart", 20), ("touchMove", 50), ("touchMove", 80), ("touchMove", 120)] {
        let fingers = json!([{"x": 195 - apart, "y": y}, {"x": 195 + apart, "y": y}]);
        browser.call("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": fingers}));
    }
    browser.call("Input.dispatchTouchEvent", json!({"type": "touchEnd", "touchPoints": []}));
    assert!(browser.measure("#graph svg", "box.width") > 1.4 * width);
}

#[test]
#[ignore = "needs chromium"]
fn as_many_lit_rows_as_fit_come_into_view() {
    let (mut browser, _folder) = open("a.toy", LOOP);
    // Only the line's first row is in view to begin with.
    browser.evaluate("document.querySelector(\"#mir [data-line='4']\").scrollIntoView({block: 'end'})");
    browser.click("#source [data-line='4']");
    assert!(browser.text("#mir .lit").lines().count() > 2);
    assert_eq!(browser.seen("#mir .lit"), browser.text("#mir .lit"));
}

#[test]
#[ignore = "needs chromium"]
fn functions_can_be_followed_into_the_optimised_code() {
    let (mut browser, _folder) = open("a.toy", CHECKS);
    browser.click("#source [data-line='9']");
    assert!(browser.text("#assembly .lit").contains("scale:") && !browser.seen("#assembly .lit").is_empty());
    browser.click("#source [data-line='1']");
    for id in ["optimised-mir", "optimised", "assembly"] {
        assert_eq!(
            browser.seen(&format!("#{id} .note.lit")),
            "square has no code of its own: it was inlined into pick."
        );
    }
    browser.click("#source [data-line='2']");
    assert!(browser.seen("#assembly .count").ends_with("square inlined in pick"));
    assert!(browser.seen("#ir .count").ends_with("lit, in square"));
    assert!(browser.text("#optimised .phi").contains("phi"));
    assert_eq!(browser.text(".phi:not([data-line], text)"), "");
    browser.click("#optimised .phi");
    assert!(browser.seen("output").starts_with("Holding line 1"));
}

#[test]
#[ignore = "needs chromium"]
fn a_program_with_lists_and_maps_shows_its_own_code_and_not_the_librarys() {
    let (mut browser, _folder) = open("a.toy", VALUES);
    for id in ["mir", "optimised-mir", "ir", "optimised", "assembly", "graph", "optimised-graph"] {
        assert_eq!(browser.text(&format!("#{id} .heading:not(.note, [data-line])")), "", "{id}");
    }
    assert_ne!(browser.seen("#assembly .heading"), "", "the pane opens on code");
    browser.click("#source [data-line='12']");
    assert!(browser.text("#mir .lit").contains("split") && browser.text("#ir .lit").contains("map_make"));
    for id in ["mir", "optimised-mir", "ir", "optimised", "assembly"] {
        assert_ne!(browser.seen(&format!("#{id} .lit")), "", "{id}");
    }
    browser.click("#source [data-line='2']");
    assert!(browser.seen("#ir .count").ends_with("lit, in largest<string>"));
    browser.click("#source [data-line='7']");
    assert!(browser.seen("#mir .count").contains("in apply") && !browser.seen("#ir .count").contains("inlined"));
}

#[test]
#[ignore = "needs chromium"]
fn globals_texts_and_constants_are_shown() {
    let (mut browser, _folder) = open("a.toy", CHECKS);
    browser.click("#source [data-line='4']");
    for (id, text) in [("ir", "@calls = global i32 7"), ("optimised", "@calls = "), ("assembly", "calls:\n  .")] {
        assert!(browser.seen(&format!("#{id} .lit")).contains(text), "{id}");
    }
    browser.click("#source [data-line='6']");
    for id in ["ir", "optimised", "assembly"] {
        assert!(browser.text(&format!("#{id} .lit")).contains("\"picking"), "{id}");
    }
    assert!(!cfg!(target_arch = "x86_64") || browser.text("#assembly [data-line]").contains("0x4006000000000000"));
    assert!(!browser.text("#ir p, #assembly p").contains("out of bounds"));
}

#[test]
#[ignore = "needs chromium"]
fn the_checks_that_remain_are_marked() {
    let (mut browser, _folder) = open("a.toy", CHECKS);
    let mut notes = |line| browser.notes(&format!("#source [data-line='{line}'] [data-note]"));
    assert_eq!([notes(2), notes(7)], [json!(["overflow check"]), json!(["index check"])]);
    assert_eq!([notes(11), notes(12)], [json!([]), json!(["index check, slow path only"])]);
    assert_eq!(browser.seen("#source [data-line='2'] u"), "*");
    assert!(browser.text("#optimised-mir .label").contains("fast path") && !browser.text("#mir p").contains("path"));
    assert!(browser.seen("#optimised small").starts_with("the optimised MIR, then LLVM's -O2"));
}

#[test]
#[ignore = "needs chromium"]
fn tab_visits_only_panes_and_the_arrows_keep_their_place() {
    let (mut browser, _folder) = open("a.toy", SUDOKU);
    for pane in browser.text("section:not([hidden]) h2").lines() {
        browser.press("Tab");
        let focused = browser.evaluate("document.activeElement.matches('.rows') && document.activeElement.ariaLabel");
        assert!(pane.starts_with(focused.as_str().unwrap()), "{pane}: {focused}");
    }
    browser.evaluate("document.querySelector('#ir .rows').focus()");
    (0..5).for_each(|_| browser.press("PageDown"));
    let held = browser.seen("#ir .held");
    ["Escape", "ArrowDown", "ArrowUp"].into_iter().for_each(|key| browser.press(key));
    assert!(!held.is_empty() && browser.seen("#ir .held") == held);

    let top = browser.measure("#assembly .rows", "it.focus(); it.scrollTop = 900");
    browser.click("#source [data-line='1']");
    browser.evaluate("document.querySelector('#assembly .rows').focus()");
    browser.press("ArrowDown");
    assert!((browser.measure("#assembly .rows", "it.scrollTop") - top).abs() < 20.0);
    assert_ne!(browser.seen("#assembly .held"), "");
}

#[test]
#[ignore = "needs chromium"]
fn errors_are_marked_before_anything_is_pointed_at() {
    let (mut browser, _folder) = open("a.toy", "int x = 3 @ 4\n\nputs(\"漢字 🙂 é\"); missing\n");
    assert_eq!(browser.seen("#source u.error"), "@\nmissing");
    assert_eq!(browser.notes("#source [data-note]"), json!(["error E0101", "error E0201"]));
    assert!(browser.seen("#tree p").contains("(error 3 4)"));
    let drift = "const left = (text) => {
            const node = [...it.childNodes].findLast(node => node.data?.includes(text)), range = document.createRange();
            range.setStart(node, node.data.indexOf(text)); return range.setEnd(node, range.startOffset + 1), range.getBoundingClientRect().left;
        };
        Math.abs(left('missing') - left('^'))";
    assert!(browser.measure("#diagnostics [data-line='3']", drift) < 1.0);
}

#[test]
#[ignore = "needs chromium"]
fn a_warnings_heading_stands_out_from_its_background() {
    let (mut browser, _folder) = open("a.toy", "void f() { int unused }");
    // The ratio as the Web Content Accessibility Guidelines define it.
    let contrast = "const linear = (part) => ((part / 255 + 0.055) / 1.055) ** 2.4;
        const light = (colour) => colour.match(/\\d+/g).reduce((sum, part, at) => sum + linear(part) * [0.2126, 0.7152, 0.0722][at], 0.05);
        const ratio = light(getComputedStyle(it).color) / light(getComputedStyle(it.closest('section')).backgroundColor);
        Math.max(ratio, 1 / ratio)";
    for _ in ["light", "dark"] {
        assert!(browser.measure("#diagnostics .warning b", contrast) >= 4.5);
        browser.press("t");
    }
}
