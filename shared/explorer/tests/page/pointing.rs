//! The mouse and the finger.

use mountain_goat_browser::key;

use crate::programs::{large, program, small, stage};
use crate::{check, lit, op, panes};

#[test]
fn pointing_lights_what_an_op_became_and_came_from() {
    check(&small(), "stages=source,affine,llvm", |browser| {
        browser.point_at(&op(browser, "source", "mg.add"));
        assert_eq!(lit(browser, "affine"), ["affine.for", "arith.addf"]);
        assert_eq!(lit(browser, "llvm"), ["llvm.fadd", "llvm.fma"]);

        browser.point_at(&op(browser, "llvm", "llvm.fma"));
        assert_eq!(
            browser.texts("[data-stage=source] .lit"),
            ["%b = mg.add %a, %a", ": T, T -> T", "%c = mg.neg %b"]
        );

        browser.point_at(&op(browser, "llvm", "llvm.func"));
        assert_eq!(browser.texts(".lit"), ["llvm.func @print(f64)"]);

        browser.point_at(&browser.find("h1", ""));
        assert!(browser.texts(".lit").is_empty());
    });
}

#[test]
fn a_click_pins_until_escape() {
    check(&small(), "stages=source,affine", |browser| {
        browser.click(&op(browser, "source", "mg.neg"));
        browser.point_at(&op(browser, "source", "mg.print"));
        assert_eq!(lit(browser, "affine"), ["arith.negf"]);

        browser.click(&browser.find("button", "llvm"));
        assert_eq!(lit(browser, "llvm"), ["llvm.fma"]);

        browser.press(&[key::ESCAPE]);
        assert!(browser.texts(".lit").is_empty());
    });
}

#[test]
fn a_tap_pins_and_another_releases() {
    check(&small(), "stages=source,affine", |browser| {
        browser.resize(375, 667);
        browser.tap(&op(browser, "affine", "func.call"));
        assert_eq!(lit(browser, "source"), ["mg.print"]);
        browser.tap(&op(browser, "affine", "func.call"));
        assert!(browser.texts(".lit").is_empty());
    });
}

#[test]
fn ops_on_one_line_light_up_apart() {
    let padding = "é".repeat(300);
    let source = format!(r#"x.first "{padding}" %b = x.second"#);
    let low = stage("low", ["y.first @ 1:1", "y.second @ 1:617"]);
    check(&program(&source, [low]), "", |browser| {
        let second = op(browser, "source", "x.second");
        assert!(!browser.is_in_sight(&second));
        browser.point_at(&op(browser, "low", "y.second"));
        assert_eq!(browser.texts("[data-stage=source] .lit"), ["%b = x.second"]);
        assert!(browser.is_in_sight(&second));
    });
}

#[test]
fn stages_are_linked_without_a_source() {
    let stages = [stage("a", ["x.a @ 9:9"]), stage("b", ["x.b @ 9:9"])];
    check(&program("", stages), "", |browser| {
        assert_eq!(panes(browser), ["a", "b"]);
        browser.point_at(&op(browser, "a", "x.a"));
        assert_eq!(lit(browser, "b"), ["x.b"]);
    });
}

#[test]
fn only_the_other_panes_scroll() {
    check(&large(), "", |browser| {
        browser.resize(375, 400);
        let far = op(browser, "reversed", "x.op2_");
        assert!(!browser.is_in_sight(&far));

        browser.point_at(&op(browser, "source", "x.op2_"));
        assert!(browser.is_in_sight(&far));
        let page_and_source = "return [scrollY, document.querySelector('.code').scrollTop]";
        assert_eq!(browser.run::<[f64; 2]>(page_and_source), [0.0, 0.0]);
    });
}

#[test]
fn the_rarest_of_many_lit_ops_comes_into_view() {
    let mut lines = vec!["llvm.insertvalue @ 1:1"; 400];
    lines[300] = "llvm.fadd @ 1:1";
    check(&program("mg.add", [stage("llvm", lines)]), "", |browser| {
        browser.point_at(&op(browser, "source", "mg.add"));
        assert!(browser.is_in_sight(&op(browser, "llvm", "llvm.fadd")));
    });
}
