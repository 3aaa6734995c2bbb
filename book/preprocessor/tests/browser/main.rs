//! The built book, as a reader uses it in a browser.

mod copying;
mod explorer;
mod narrow;
mod printing;
mod search;

use std::io::ErrorKind;
use std::process::Command;
use std::sync::LazyLock;

use mountain_goat_browser::{Browser, skip};
use serde_json::json;

const BUILT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/book");

/// Opens a page of the book and runs `steps`, which must leave no error in the console.
fn check(page: &str, steps: impl FnOnce(&Browser)) {
    static IS_BUILT: LazyLock<bool> = LazyLock::new(build);
    let Some(browser) = IS_BUILT.then(Browser::launch).flatten() else {
        return;
    };
    // `print.html`, which holds the whole book, would open the browser's dialog.
    browser
        .devtools("Page.addScriptToEvaluateOnNewDocument", json!({"source": "print = () => {}"}));
    browser.visit(&url(page));
    steps(&browser);
    assert_eq!(browser.errors(), [""; 0]);
}

fn url(page: &str) -> String {
    format!("file://{BUILT}/{page}")
}

/// Builds the book, unless mdBook is missing.
fn build() -> bool {
    let preprocessor = format!("'{}'", env!("CARGO_BIN_EXE_mountain-goat-book"));
    let output = Command::new("mdbook")
        .args(["build", concat!(env!("CARGO_MANIFEST_DIR"), "/.."), "--dest-dir", BUILT])
        .env("MDBOOK_PREPROCESSOR__MOUNTAIN_GOAT__COMMAND", preprocessor)
        .output();
    if output.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotFound) {
        skip("mdbook is not on the PATH");
        return false;
    }
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    true
}
