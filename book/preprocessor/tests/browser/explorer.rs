//! The explorers that the chapters embed.

use crate::{check, url};

#[test]
fn a_new_tab_has_the_same_view_and_outlives_the_chapter() {
    check("ch03.html", |browser| {
        let view = || browser.texts(".pane h2, .pointed, .lit");
        browser.prefer_theme("dark");
        let frame = browser.find(".explorer iframe", "");
        browser.scroll_to(&frame);
        let embedded = browser.within(&frame, || {
            browser.wait_until("document.querySelector('.pane')");
            assert_eq!(browser.texts(".pane h2"), ["scf", "cf"]);
            browser.click(&browser.find("button", "source"));
            browser.click(&browser.find("[data-stage=source] .hljs-keyword", "mg.constant"));
            view()
        });
        let link = "document.querySelector('.explorer a[target=_blank]').href";
        browser.wait_until(&format!("{link}.includes('pin=')"));
        let address: String = browser.run(&format!("return {link}"));
        assert!(address.starts_with(&url("")), "{address}");

        browser.visit("about:blank");
        browser.prefer_theme("light");
        browser.visit(&address);
        assert_eq!(view(), embedded);
        assert_eq!(browser.run::<String>("return document.documentElement.dataset.theme"), "dark");
    });
}
