//! Which panes are on show, and where.

use crate::programs::small;
use crate::{check, lit, panes};

#[test]
fn buttons_add_and_remove_panes_but_leave_one() {
    check(&small(), "", |browser| {
        assert_eq!(panes(browser), ["source", "mg", "llvm"]);
        browser.click(&browser.find("button", "affine"));
        assert_eq!(panes(browser), ["source", "mg", "affine", "llvm"]);
        for name in ["source", "mg", "llvm", "affine"] {
            browser.click(&browser.find("button", name));
        }
        assert_eq!(panes(browser), ["affine"]);
    });
}

#[test]
fn the_url_picks_panes_and_pins_an_op() {
    check(&small(), "stages=llvm,unknown,affine&pin=4", |browser| {
        assert_eq!(panes(browser), ["affine", "llvm"]);
        assert_eq!(lit(browser, "affine"), ["arith.negf"]);

        browser.open(&small().to_html(), "stages=%&diff=mg&pin=99&theme=red");
        assert_eq!(panes(browser), ["source", "mg", "llvm"]);
        assert!(browser.texts(".lit").is_empty());
    });
}

#[test]
fn panes_wrap_and_then_stack_as_the_page_narrows() {
    check(&small(), "", |browser| {
        for (width, rows) in [(1280, 1), (750, 2), (320, 3)] {
            browser.resize(width, 720);
            let measured: [u32; 2] = browser.run(
                "const tops = [...document.querySelectorAll('.pane')].map((pane) => pane.offsetTop);
                return [document.documentElement.scrollWidth, new Set(tops).size]",
            );
            assert_eq!(measured, [width, rows]);
        }
    });
}
