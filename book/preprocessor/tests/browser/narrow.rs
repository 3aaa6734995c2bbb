//! Drawings, tables and listings on a phone.

use mountain_goat_browser::{Browser, key};

use crate::{check, url};

const PHONE: (u32, u32) = (390, 800);

#[test]
fn whatever_is_cut_off_anywhere_in_the_book_says_that_it_scrolls() {
    check("index.html", |browser| {
        browser.resize(PHONE.0, PHONE.1);
        browser.visit(&url("print.html"));
        browser
            .run::<()>("for (const box of document.querySelectorAll('details')) box.open = true");
        browser.scroll_to(&browser.find("details", ""));
        let unannounced: Vec<String> = browser.run(
            "const isAnnounced = ({ previousElementSibling: above }) =>
                above?.matches('.scroll-hint') && above.checkVisibility();
            return [...document.querySelectorAll('main, main :is(div, figure, pre > code)')]
                .filter((box) => box.scrollWidth > box.clientWidth + 1 && !isAnnounced(box))
                .map((box) => `${box.className}: ${box.textContent.trim().slice(0, 40)}`)",
        );
        assert_eq!(unannounced, [""; 0]);
    });
}

/// Checks that the arrow keys scroll the box that has the focus, and stay in the chapter.
#[track_caller]
fn assert_arrows_scroll(browser: &Browser) {
    let chapter: String = browser.run("return location.href");
    browser.press(&[key::LEFT]);
    browser.press(&[key::RIGHT]);
    assert_eq!(browser.run::<String>("return location.href"), chapter);
    browser.wait_until("document.activeElement.scrollLeft > 0");
}

#[test]
fn a_drawing_fits_until_it_is_enlarged() {
    check("ch04.html", |browser| {
        let button = browser.find(".diagram button", "Enlarge");
        browser.scroll_to(&button);
        assert!(!browser.is_in_sight(&button));

        browser.resize(PHONE.0, PHONE.1);
        browser.reload();
        let scale = || -> f64 {
            browser.run("return document.querySelector('.diagram svg').getScreenCTM().a")
        };
        let drawing = browser.find(".diagram .drawing", "");
        browser.scroll_to(&drawing);
        browser.click(&drawing);
        browser.press(&[key::RIGHT]);
        assert_eq!(browser.run::<String>("return location.href"), url("ch04.html"));
        assert!(scale() < 0.6);

        browser.tap(&browser.find(".diagram button", "Enlarge"));
        assert!((scale() - 1.0).abs() < 0.01);
        assert!(browser.is_in_sight(&browser.find(".diagram .scroll-hint", "")));
        assert_arrows_scroll(browser);

        browser.tap(&browser.find(".diagram button", "Fit"));
        assert!(scale() < 0.6);
    });
}

#[test]
fn arrows_scroll_a_wide_table_and_turn_the_page_elsewhere() {
    check("appendix/command-line.html", |browser| {
        browser.resize(PHONE.0, PHONE.1);
        browser.reload();
        browser.run::<()>(
            "[...document.querySelectorAll('.table-wrapper')]
                .find((table) => table.scrollWidth > table.clientWidth).focus()",
        );
        assert_arrows_scroll(browser);

        browser.run::<()>("document.activeElement.blur()");
        browser.press(&[key::RIGHT]);
        assert_ne!(
            browser.run::<String>("return location.href"),
            url("appendix/command-line.html")
        );
    });
}
