//! Whatever the program holds is shown as text.

use crate::programs::{large, program, stage};
use crate::{check, panes};

#[test]
fn markup_stays_text() {
    let text = r#"</title></script><!--<script><img src=x onerror="alert(1)">&lt;{{script}}'"#;
    let line = format!("x.y {text}");
    let mut exploration = program(&line, [stage(text, [format!("{line} {text} @ 1:1")])]);
    exploration.title = text.into();
    check(&exploration, "pin=1", |browser| {
        let tags = "img, script:not(body > script)";
        assert_eq!(browser.texts("h1"), [text]);
        assert_eq!(panes(browser), ["source", text]);
        assert_eq!(browser.texts(".lit"), [line.clone(), format!("{line} {text}")]);
        assert!(browser.texts("#status")[0].contains(text));
        assert!(browser.texts(tags).is_empty());

        browser.click(&browser.find("button", "Diff"));
        assert_eq!(browser.texts(".removed"), [line]);
        assert!(browser.texts(tags).is_empty());
    });
}

#[test]
fn a_huge_constant_is_shown_by_its_ends() {
    check(&large(), "stages=weights", |browser| {
        let row = &browser.texts(".row:has(.elided)")[0];
        assert!(row.starts_with("x.big dense<[1.5, ") && row.ends_with("]> : T"));
        assert!(row.len() < 400);
    });
}

#[test]
fn an_empty_program_makes_a_page_without_panes() {
    check(&program("", []), "pin=1", |browser| {
        assert!(panes(browser).is_empty());
    });
}
