//! The view, as the page's address holds it.

use mountain_goat_browser::{Browser, key};

use crate::programs::{large, program, small, stage};
use crate::{check, lit, op, panes};

/// The panes with their rows and lit ops, the controls, the status line and the theme.
fn view(browser: &Browser) -> Vec<String> {
    browser.run(
        "const all = (selector) => [...document.querySelectorAll(selector)];
        return [
            ...all('.pane h2, .row, #status').map((element) => element.textContent),
            ...all('.op').map((op) => `${op.matches('.lit')} ${op.matches('.pointed')}`),
            ...all(':not([hidden]) > [aria-pressed=true]').map((button) => button.outerHTML),
            ...all('#diff-controls:not([hidden]) :checked').map((choice) => choice.outerHTML),
        ]",
    )
}

fn fragment(browser: &Browser) -> String {
    browser.run("return location.hash.slice(1)")
}

#[track_caller]
fn assert_survives_a_reload(browser: &Browser) {
    let before = view(browser);
    browser.reload();
    assert_eq!(view(browser), before, "at #{}", fragment(browser));
}

#[test]
fn panes_pins_and_the_theme_survive_a_reload() {
    check(&small(), "", |browser| {
        let history = || browser.run::<usize>("return history.length");
        let entries = history();
        browser.click(&browser.find("button", "affine"));
        browser.click(&browser.find("#theme", ""));
        // One of two ops with the same origin, one with no place in the source, and one with two.
        for (stage, name) in [("affine", "addf"), ("llvm", "llvm.func"), ("llvm", "llvm.fma")] {
            browser.click(&op(browser, stage, name));
            assert_survives_a_reload(browser);
        }
        browser.click(&browser.find("button", "llvm"));
        assert_eq!(fragment(browser), "stages=source,mg,affine&pin=llvm,3&theme=dark");
        assert_survives_a_reload(browser);

        browser.press(&[key::ESCAPE]);
        browser.point_at(&op(browser, "mg", "mg.neg"));
        assert_eq!(fragment(browser), "stages=source,mg,affine&theme=dark");
        assert_eq!(history(), entries);
    });
}

#[test]
fn a_diff_keeps_its_options_and_its_pin() {
    check(&small(), "", |browser| {
        let (start, first_view) = (browser.run::<String>("return location.href"), view(browser));
        browser.click(&browser.find("button", "Diff"));
        browser.run::<()>("document.getElementById('diff-to').focus()");
        browser.press(&[key::DOWN]);
        for (side, name, option) in [("removed", "mg.neg", "Ignore"), ("added", "addf", "only")] {
            browser.click(&browser.find(&format!(".{side} .hljs-keyword"), name));
            browser.click(&browser.find("label", option));
            assert_eq!(browser.texts(&format!(".{side} .pointed")).len(), 1);
            assert_survives_a_reload(browser);
        }
        // An address that is pasted over another leaves nothing of that one.
        browser.visit(&start);
        assert_eq!(view(browser), first_view);
    });
}

#[test]
fn ops_that_share_a_line_and_stages_that_share_a_name_are_told_apart() {
    let names = ["cse", "cse", "tile{sizes=4,4}", "a&b=c #%+ <é>"];
    let stages = names.map(|name| stage(name, ["y.first @ 1:1", "y.second @ 1:14"]));
    check(&program("x.first %a = x.second", stages), "stages=source", |browser| {
        browser.click(&op(browser, "source", "x.second"));
        for button in 3..=5 {
            browser.click(&browser.find(&format!(".controls button:nth-child({button})"), ""));
        }
        assert_eq!(browser.texts(".pointed"), ["%a = x.second"]);
        assert_survives_a_reload(browser);

        browser.click(&op(browser, "cse", "y.first"));
        assert_survives_a_reload(browser);
    });
}

#[test]
fn a_pinned_op_comes_into_view() {
    check(&large(), "stages=reversed&pin=reversed,5000", |browser| {
        assert!(browser.is_in_sight(&browser.find(".pointed .hljs-keyword", "x.op1001_")));
    });
}

#[test]
fn what_an_address_gets_wrong_is_skipped() {
    check(&small(), "", |browser| {
        let (start, first_view) = (browser.run::<String>("return location.href"), view(browser));
        let (page, _) = start.split_once('#').unwrap();
        for fragment in [
            "%&=&%zz=%e9&stages=,,&diff=&pin=&theme=",
            "stages=@9,@-1,constructor&diff=mg&pin=llvm,99&theme=<b>",
            "diff=mg,gone&pin=gone,1&changes-only=maybe",
            "pin=affine,3",
            "pin=mg,1,7",
        ] {
            browser.visit(&format!("{page}#{fragment}"));
            assert_eq!(view(browser), first_view, "at #{fragment}");
        }
        browser.visit(&format!("{page}#stages=gone,affine&pin=4"));
        assert_eq!(panes(browser), ["affine"]);
        assert_eq!(lit(browser, "affine"), ["arith.negf"]);
    });
}
