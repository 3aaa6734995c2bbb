//! The page without a pointer.

use mountain_goat_browser::{Browser, key};

use crate::programs::{large, small};
use crate::{check, lit, op};

/// The name of the focused pane and the text of its active op, as a screen reader is told them.
fn focus(browser: &Browser) -> [String; 2] {
    browser.run(
        "const pane = document.activeElement;
        return [pane.ariaLabel, pane.ariaActiveDescendantElement.textContent.trim()]",
    )
}

fn tab_to_first_pane(browser: &Browser) {
    for _ in browser.texts("button") {
        browser.press(&[key::TAB]);
    }
    browser.press(&[key::TAB]);
}

#[test]
fn arrows_move_between_ops_and_tab_follows_them() {
    check(&small(), "stages=source,affine,llvm", |browser| {
        tab_to_first_pane(browser);
        assert_eq!(lit(browser, "affine"), ["affine.for", "arith.addf"]);
        browser.press(&[key::DOWN]);
        assert_eq!(focus(browser), ["source", "%c = mg.neg %b"]);
        browser.press(&[key::TAB]);
        assert_eq!(focus(browser), ["affine", "%1 = arith.negf %0"]);
        browser.press(&[key::UP]);
        assert_eq!(lit(browser, "source"), ["mg.add"]);
    });
}

#[test]
fn enter_pins_and_shift_keeps_to_the_lit_ops() {
    check(&small(), "stages=source,llvm", |browser| {
        tab_to_first_pane(browser);
        browser.press(&[key::ENTER]);
        browser.press(&[key::TAB]);
        browser.press(&[key::END]);
        assert_eq!(lit(browser, "source"), ["mg.add"]);
        for _ in 0..3 {
            browser.press(&[key::SHIFT, key::UP]);
        }
        assert_eq!(focus(browser), ["llvm", "%0 = llvm.fadd %a, %a"]);
        browser.press(&[key::ESCAPE]);
        assert!(browser.texts(".lit").is_empty());
    });
}

#[test]
fn the_cursor_stays_in_sight_in_a_long_pane() {
    check(&large(), "", |browser| {
        tab_to_first_pane(browser);
        browser.press(&[key::END]);
        assert!(browser.is_in_sight(&op(browser, "source", "x.op6000_")));
        assert!(browser.is_in_sight(&op(browser, "weights", "x.op6000_")));

        browser.press(&[key::HOME]);
        browser.press(&[key::PAGE_DOWN]);
        browser.press(&[key::PAGE_DOWN]);
        assert!(!browser.is_in_sight(&op(browser, "source", "x.op1_")));
        assert!(browser.is_in_sight(&browser.find(".cursor .hljs-keyword", "")));
    });
}
