//! Light and dark.

use mountain_goat_browser::Browser;

use crate::check;
use crate::programs::small;

fn theme(browser: &Browser) -> String {
    browser.run("return getComputedStyle(document.documentElement).colorScheme")
}

#[test]
fn the_system_decides_until_someone_else_does() {
    check(&small(), "", |browser| {
        browser.prefer_theme("dark");
        assert_eq!(theme(browser), "dark");
        browser.click(&browser.find("#theme", ""));
        assert_eq!(theme(browser), "light");

        browser.run::<()>(
            "for (const message of [null, { theme: 'dark' }, { theme: 'red' }, 'last']) {
                postMessage(message, '*');
            }
            return new Promise((done) => (onmessage = ({ data }) => data === 'last' && done()))",
        );
        assert_eq!(theme(browser), "dark");

        browser.open(&small().to_html(), "theme=light");
        assert_eq!(theme(browser), "light");
    });
}

/// The relative luminance of a colour such as `#1f5f8b`, as WCAG defines it.
fn luminance(colour: &str) -> f64 {
    let channel = |at: usize| match u8::from_str_radix(&colour[at..at + 2], 16).unwrap() {
        value @ ..=10 => f64::from(value) / 255.0 / 12.92,
        value => ((f64::from(value) / 255.0 + 0.055) / 1.055).powf(2.4),
    };
    0.2126 * channel(1) + 0.7152 * channel(3) + 0.0722 * channel(5)
}

#[test]
fn all_text_has_enough_contrast() {
    check(&small(), "", |browser| {
        let colours = |names: &'static str| -> Vec<_> {
            let style = "getComputedStyle(document.documentElement)";
            let colour = |name| format!("return {style}.getPropertyValue('--{name}')");
            let shade = |name| (name, luminance(&browser.run::<String>(&colour(name))));
            names.split(' ').map(shade).collect()
        };
        for theme in ["light", "dark"] {
            browser.prefer_theme(theme);
            let papers = colours("page paper accent-wash lit pointed added removed");
            for (ink, a) in colours("text muted accent keyword variable type constant string title")
            {
                for (paper, b) in &papers {
                    let contrast = (a.max(*b) + 0.05) / (a.min(*b) + 0.05);
                    assert!(contrast >= 4.5, "{theme}: {ink} on {paper} is {contrast}");
                }
            }
        }
    });
}
