//! The book on paper.

use serde_json::json;

use crate::check;

#[test]
fn answers_and_spoilers_are_printed() {
    check("appendix/writing.html", |browser| {
        let shown = || -> Vec<bool> {
            browser.run(
                "return [...document.querySelectorAll('details > p')]
                    .map((paragraph) => paragraph.checkVisibility())",
            )
        };
        assert_eq!(shown(), [false, false]);
        browser.devtools("Emulation.setEmulatedMedia", json!({ "media": "print" }));
        assert_eq!(shown(), [true, true]);
    });
}
