//! Drives headless Chromium through `chromedriver`, for tests.
//!
//! The pointer, the finger and the keys are the browser's own input events, not a script's.
//! Elements are named by CSS selectors. Every method panics on failure, as an assertion does.

mod webdriver;

use std::cell::Cell;
use std::env;
use std::io::{self, Write};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use webdriver::Session;

/// The keys that have no letter, as [`Browser::press`] takes them.
#[allow(missing_docs)]
pub mod key {
    pub const TAB: &str = "\u{e004}";
    pub const ENTER: &str = "\u{e007}";
    pub const SHIFT: &str = "\u{e008}";
    pub const CONTROL: &str = "\u{e009}";
    pub const ESCAPE: &str = "\u{e00c}";
    pub const PAGE_DOWN: &str = "\u{e00f}";
    pub const END: &str = "\u{e010}";
    pub const HOME: &str = "\u{e011}";
    pub const LEFT: &str = "\u{e012}";
    pub const UP: &str = "\u{e013}";
    pub const RIGHT: &str = "\u{e014}";
    pub const DOWN: &str = "\u{e015}";
}

/// A browser with one tab and a fresh profile. It quits when dropped.
pub struct Browser {
    session: Session,
    pages: Cell<usize>,
}

/// An element of the page that is open.
pub struct Element(Value);

/// Says that a test is skipped for what is `missing`, or panics if the variable `CI` is set.
pub fn skip(missing: &str) {
    assert!(env::var_os("CI").is_none(), "{missing}");
    // Not `eprintln!`, which the test harness hides when a test passes.
    let _ = writeln!(io::stderr(), "skipping a browser test: {missing}");
}

impl Browser {
    /// Starts Chromium with a viewport of 1280 by 720.
    ///
    /// If Chromium or `chromedriver` is not on the `PATH`, this says that the test is skipped and
    /// returns `None`, unless the variable `CI` is set: then it panics.
    pub fn launch() -> Option<Self> {
        let browser = Self { session: Session::start()?, pages: Cell::new(0) };
        browser.resize(1280, 720);
        Some(browser)
    }

    /// Loads `html` from a file, with `fragment` after the `#` of its URL.
    pub fn open(&self, html: &str, fragment: &str) {
        let number = self.pages.replace(self.pages.get() + 1);
        let path = self.session.folder().join(format!("{number}.html"));
        std::fs::write(&path, html).expect("cannot write the page");
        self.visit(&format!("file://{}#{fragment}", path.display()));
    }

    /// Loads a URL.
    pub fn visit(&self, url: &str) {
        self.session.post("url", json!({ "url": url }));
        self.settle();
    }

    /// Loads the page again from its address.
    pub fn reload(&self) {
        self.session.post("refresh", json!({}));
        self.settle();
    }

    /// Runs `steps` on the page inside a frame.
    pub fn within<T>(&self, frame: &Element, steps: impl FnOnce() -> T) -> T {
        self.session.post("frame", json!({ "id": frame.0 }));
        let result = steps();
        self.session.post("frame/parent", json!({}));
        result
    }

    /// Sets the size of the viewport, in CSS pixels.
    pub fn resize(&self, width: u32, height: u32) {
        self.devtools(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    /// Sets the theme that the system asks pages for: `light` or `dark`.
    pub fn prefer_theme(&self, theme: &str) {
        let features = json!([{ "name": "prefers-color-scheme", "value": theme }]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features }));
    }

    /// Sends a command of the Chrome DevTools protocol, and waits for the page to be drawn.
    pub fn devtools(&self, command: &str, parameters: Value) {
        let body = json!({ "cmd": command, "params": parameters });
        self.session.post("goog/cdp/execute", body);
        self.settle();
    }

    /// Runs the body of a JavaScript function and gives what it returns, once that has resolved.
    pub fn run<T: DeserializeOwned>(&self, script: &str) -> T {
        serde_json::from_value(self.call(script, json!([]))).expect("unexpected result")
    }

    /// Waits until a JavaScript expression is true.
    pub fn wait_until(&self, condition: &str) {
        self.run(&format!(
            "return new Promise(function poll(done) {{
                ({condition}) ? done(null) : setTimeout(poll, 20, done);
            }})"
        ))
    }

    /// The text of each element that matches `selector`, trimmed.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .map((element) => element.textContent.trim())";
        serde_json::from_value(self.call(script, json!([selector]))).expect("texts are strings")
    }

    /// The first element that matches `selector` and has `text` in it.
    #[track_caller]
    pub fn find(&self, selector: &str, text: &str) -> Element {
        let script = "return [...document.querySelectorAll(arguments[0])]
            .find((element) => element.textContent.includes(arguments[1]))";
        let element = self.call(script, json!([selector, text]));
        assert!(!element.is_null(), "no `{selector}` contains `{text}`");
        Element(element)
    }

    /// Whether the middle of the element is on the screen with nothing over it.
    pub fn is_in_sight(&self, element: &Element) -> bool {
        let script = "const { x, y, width, height } = arguments[0].getBoundingClientRect();
            return arguments[0].contains(document.elementFromPoint(x + width / 2, y + height / 2))";
        self.call(script, json!([element.0])) == true
    }

    /// Scrolls the element to the middle of the screen.
    pub fn scroll_to(&self, element: &Element) {
        self.call("arguments[0].scrollIntoView({ block: 'center' })", json!([element.0]));
        self.settle();
    }

    /// Moves the mouse to the middle of the element.
    pub fn point_at(&self, element: &Element) {
        self.pointer("mouse", element, &[]);
    }

    /// Clicks the element with the mouse.
    pub fn click(&self, element: &Element) {
        self.pointer("mouse", element, &["pointerDown", "pointerUp"]);
    }

    /// Taps the element with a finger.
    pub fn tap(&self, element: &Element) {
        self.pointer("touch", element, &["pointerDown", "pointerUp"]);
    }

    /// Holds the keys down in order, then lets them go.
    pub fn press(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| ("keyDown", key));
        let up = keys.iter().rev().map(|key| ("keyUp", key));
        let actions: Vec<_> =
            down.chain(up).map(|(action, key)| json!({ "type": action, "value": key })).collect();
        self.act(json!({ "type": "key", "id": "keyboard", "actions": actions }));
    }

    /// The errors that the console has shown since the last call.
    pub fn errors(&self) -> Vec<String> {
        let log = self.session.post("se/log", json!({ "type": "browser" }));
        let entries = log.as_array().into_iter().flatten();
        entries.map(|entry| entry["message"].to_string()).collect()
    }

    fn pointer(&self, device: &str, element: &Element, then: &[&str]) {
        let mut actions =
            vec![json!({ "type": "pointerMove", "origin": element.0, "x": 0, "y": 0 })];
        actions.extend(then.iter().map(|kind| json!({ "type": kind, "button": 0 })));
        self.act(json!({
            "type": "pointer",
            "id": device,
            "parameters": { "pointerType": device },
            "actions": actions,
        }));
    }

    fn act(&self, source: Value) {
        self.session.post("actions", json!({ "actions": [source] }));
        self.settle();
    }

    /// Waits until the page has drawn the effects of what came before.
    fn settle(&self) {
        self.run(
            "return new Promise((done) =>
                requestAnimationFrame(() => requestAnimationFrame(() => done(null))))",
        )
    }

    fn call(&self, script: &str, arguments: Value) -> Value {
        let body = json!({ "script": script, "args": arguments });
        self.session.post("execute/sync", body)
    }
}
