//! What a listing leaves on the clipboard.

use mountain_goat_browser::{Browser, key};

use crate::{check, url};

/// The lines that a paste gives.
fn paste(browser: &Browser) -> Vec<String> {
    browser.run::<()>("document.body.appendChild(document.createElement('textarea')).focus()");
    browser.press(&[key::CONTROL, "v"]);
    let text: String =
        browser.run("const field = document.activeElement; field.remove(); return field.value");
    text.lines().map(String::from).collect()
}

/// Copies the first trimmed listing under `selector` with its button and as a selection. Both must
/// give a line for each row, and a mark for each gap. Gives those lines.
#[track_caller]
fn copy(browser: &Browser, selector: &str) -> Vec<String> {
    let listing = format!("document.querySelector('{selector} pre:has(.gap)')");
    let gaps: Vec<bool> = browser.run(&format!(
        "{listing}.id = 'copied';
        getSelection().selectAllChildren({listing}.querySelector('code'));
        return [...{listing}.querySelectorAll('.line')].map((row) => row.matches('.gap'))"
    ));
    browser.press(&[key::CONTROL, "c"]);
    let selected = paste(browser);
    let marks: Vec<_> = selected.iter().map(|line| line.ends_with("left out")).collect();
    assert_eq!(marks, gaps, "{selected:#?}");

    let button = browser.find("#copied .clip-button", "");
    browser.scroll_to(&button);
    browser.point_at(&button);
    browser.click(&button);
    browser.find("#copied .clip-button", "Copied");
    assert_eq!(paste(browser), selected);
    browser.run::<()>(&format!("{listing}.id = ''"));
    selected
}

#[test]
fn a_copy_marks_the_lines_that_are_left_out() {
    check("ch03.html", |browser| {
        copy(browser, ".sides");

        // highlight.js rewrites the listings of Rust.
        browser.visit(&url("ch09.html"));
        copy(browser, ".listing:has(.language-rust)");
    });
}

#[test]
fn a_copy_of_a_diff_also_has_its_signs() {
    check("ch02.html", |browser| {
        let lines = copy(browser, ".diff");
        let signed = |sign| lines.iter().any(|line| line.starts_with(sign));
        assert!(signed("- ") && signed("+ "), "{lines:#?}");
    });
}
