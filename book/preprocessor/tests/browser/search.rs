//! What a search leads to.

use mountain_goat_browser::{Browser, key};

use crate::{check, url};

/// The words that the search has marked under `selector`, and that are drawn.
fn marked(browser: &Browser, selector: &str) -> Vec<String> {
    browser.run(&format!(
        "return [...document.querySelectorAll('{selector} [data-markjs]')]
            .filter((mark) => mark.checkVisibility() && mark.getBoundingClientRect().width > 0)
            .map((mark) => mark.textContent)"
    ))
}

/// How many characters the page's drawings draw.
fn characters(browser: &Browser) -> usize {
    browser.run(
        "return [...document.querySelectorAll('.drawing text')]
            .reduce((sum, text) => sum + text.getNumberOfChars(), 0)",
    )
}

#[test]
fn a_word_is_marked_in_a_graph_until_it_is_dismissed() {
    check("ch03.html", |browser| {
        let all = characters(browser);
        let branches = browser.texts(".cfg text").concat().matches("cf.cond_br").count();
        assert!(branches > 0);

        browser.visit(&url("ch03.html?highlight=cf.cond_br"));
        assert_eq!(marked(browser, ".cfg"), vec!["cf.cond_br"; branches]);
        browser.prefer_theme("dark");
        let style = |selector, property| -> String {
            browser.run(&format!(
                "return getComputedStyle(document.querySelector('{selector}')).{property}"
            ))
        };
        assert_eq!(style(".cfg [data-markjs]", "fill"), style("p mark", "color"));

        // A link within the page makes mdBook mark the words again.
        browser.visit(&url("ch03.html?highlight=cf.cond_br#block-arguments"));
        assert_eq!(characters(browser), all);

        browser.press(&[key::ESCAPE]);
        assert_eq!((marked(browser, "main").len(), characters(browser)), (0, all));

        browser.visit(&url("ch03.html?highlight=true"));
        let condition = browser.find(".condition [data-markjs]", "true");
        browser.scroll_to(&condition);
        browser.click(&condition);
        browser.wait_until("!document.querySelector('[data-markjs]')");
    });
}

#[test]
fn a_word_is_marked_in_a_diagram_and_in_a_chart() {
    check("ch04.html?highlight=translation", |browser| {
        assert!(marked(browser, ".drawing").contains(&"translation".into()));
        browser.visit(&url("ch08.html?highlight=peak"));
        assert!(marked(browser, ".drawing").contains(&"peak".into()));
    });
}

#[test]
fn only_the_answers_and_spoilers_that_hold_the_word_open() {
    check("appendix/writing.html?highlight=seven", |browser| {
        let open = || browser.texts("details[open] > summary");
        assert_eq!(marked(browser, "details"), ["Seven"]);
        assert_eq!(open(), ["Show the answer"]);

        // The answer's title has the second word, and is in sight already.
        browser.visit(&url("appendix/writing.html?highlight=axis%20answer"));
        assert_eq!(open(), ["Hint"]);
    });
}
