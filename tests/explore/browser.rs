//! Headless Chromium, driven over a pipe with its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

/// Chromium reads commands from descriptor 3, and answers on 4.
const START: &str = r#"exec chromium --headless --remote-debugging-pipe --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    "$@" 3<&0 4>&1 >/dev/null 2>&1"#;

pub const LAPTOP: [u32; 2] = [1280, 720];
pub const PHONE: [u32; 2] = [390, 844];

/// Whether both ends of an element's text are what is drawn there: not scrolled away, cut off or covered.
const IS_SEEN: &str = "it => {
    const range = document.createRange(); range.selectNodeContents(it);
    const box = range.getBoundingClientRect();
    const corners = [[box.left + 2, box.top + 3], [box.right - 2, box.bottom - 3]];
    return box.width > 0 && corners.every(([x, y]) => it.contains(document.elementFromPoint(x, y)));
}";

pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    _profile: tempfile::TempDir,
}

impl Browser {
    pub fn open(page: &Path, screen: [u32; 2]) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new("sh");
        command.args(["-c", START, "sh", &format!("--user-data-dir={}", profile.path().display())]);
        command.args(is_root.then_some("--no-sandbox")).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self { process, answers, session: None, _profile: profile };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}));
        browser.session = Some(attached["sessionId"].take());
        let [width, height] = screen;
        let metrics = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": screen == PHONE});
        browser.call("Emulation.setDeviceMetricsOverride", metrics);
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        while browser.evaluate("location.protocol == 'file:' && document.readyState == 'complete'") != true {}
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").expect("chromium is running");
        let messages =
            (&mut self.answers).split(0).map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        let mut answer = messages.into_iter().find(|message| message["id"] == 1).expect("chromium answers");
        assert!(answer["error"].is_null() && answer["result"]["exceptionDetails"].is_null(), "{request}: {answer}");
        answer["result"].take()
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true}))["result"]["value"].take()
    }

    /// The text of all that a selector finds, a line each.
    pub fn text(&mut self, selector: &str) -> String {
        let script = format!("[...document.querySelectorAll({selector:?})].map(it => it.textContent).join('\\n')");
        self.evaluate(&script).as_str().unwrap().to_owned()
    }

    /// The same, of only what is on the screen in full.
    pub fn seen(&mut self, selector: &str) -> String {
        let all = format!("[...document.querySelectorAll({selector:?})].filter({IS_SEEN})");
        self.evaluate(&format!("{all}.map(it => it.textContent).join('\\n')")).as_str().unwrap().to_owned()
    }

    /// A number about the first element that a selector finds, which is `it`. Its place on the screen is `box`.
    pub fn measure(&mut self, selector: &str, expression: &str) -> f64 {
        let start = format!("const it = document.querySelector({selector:?}), box = it.getBoundingClientRect()");
        self.evaluate(&format!("{{ {start}; {expression} }}")).as_f64().unwrap()
    }

    /// What the style sheet writes after each element that a selector finds.
    pub fn notes(&mut self, selector: &str) -> Value {
        let all = format!("[...document.querySelectorAll({selector:?})]");
        self.evaluate(&format!("{all}.map(it => JSON.parse(getComputedStyle(it, '::after').content))"))
    }

    /// Drags from the middle of an element.
    pub fn drag(&mut self, selector: &str, right: f64, down: f64) {
        let place = self.point_at(selector);
        for (kind, part) in [("mousePressed", 0.0), ("mouseMoved", 1.0), ("mouseReleased", 1.0)] {
            let (x, y) = (place[0].as_f64().unwrap() + part * right, place[1].as_f64().unwrap() + part * down);
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Moves the mouse to the first element that a selector finds, and gives where that is.
    pub fn point_at(&mut self, selector: &str) -> Value {
        let place = self.evaluate(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
                const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": place[0], "y": place[1]}));
        place
    }

    pub fn click(&mut self, selector: &str) {
        let place = self.point_at(selector);
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": place[0], "y": place[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let code = if key == "Tab" { 9 } else { 0 };
        for kind in ["rawKeyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key, "windowsVirtualKeyCode": code}));
        }
    }
}

impl Drop for Browser {
    /// Waiting closes the pipe, and Chromium then ends.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
