//! The page, as a reader uses it in a browser.

mod address;
mod diff;
mod keyboard;
mod layout;
mod pointing;
mod programs;
mod text;
mod theme;

use mountain_goat_browser::{Browser, Element};
use mountain_goat_explorer::Exploration;

/// Opens the page and runs `steps`, which must leave no error in the console.
fn check(exploration: &Exploration, fragment: &str, steps: impl FnOnce(&Browser)) {
    let Some(browser) = Browser::launch() else {
        return;
    };
    browser.open(&exploration.to_html(), fragment);
    steps(&browser);
    assert_eq!(browser.errors(), [""; 0]);
}

/// The name of the first op in a pane that is called `name`.
#[track_caller]
fn op(browser: &Browser, stage: &str, name: &str) -> Element {
    browser.find(&format!("[data-stage='{stage}'] .op .hljs-keyword"), name)
}

/// The names of the ops that are lit in a pane.
fn lit(browser: &Browser, stage: &str) -> Vec<String> {
    browser.texts(&format!("[data-stage='{stage}'] .lit .hljs-keyword"))
}

/// The headings of the panes on show.
fn panes(browser: &Browser) -> Vec<String> {
    browser.texts(".pane h2")
}
