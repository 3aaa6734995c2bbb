//! The difference between two stages.

use mountain_goat_browser::{Browser, key};

use crate::programs::{large, program, small, stage};
use crate::{check, panes};

fn toggle(browser: &Browser, option: &str) {
    browser.click(&browser.find("label", option));
}

/// Checks that the unfolded diff on show holds all of both texts, and counts the lines they share.
#[track_caller]
fn shared_lines(browser: &Browser, before: &[String], after: &[String]) -> usize {
    assert_eq!(browser.texts(".row.same, .row.removed"), before);
    assert_eq!(browser.texts(".row.same, .row.added"), after);
    browser.texts(".row.same").len()
}

#[test]
fn the_reader_picks_two_stages_and_points_across_them() {
    check(&small(), "", |browser| {
        browser.click(&browser.find("button", "Diff"));
        assert_eq!(panes(browser), ["source → mg"]);
        browser.run::<()>("document.getElementById('diff-to').focus()");
        browser.press(&[key::DOWN]);
        assert_eq!(panes(browser), ["source → affine"]);

        browser.point_at(&browser.find(".removed .hljs-keyword", "mg.neg"));
        assert_eq!(browser.texts(".added .lit"), ["%1 = arith.negf %0"]);
    });
}

#[test]
fn renumbering_is_ignored_and_distant_lines_are_folded() {
    let chain = |from: usize| (from..from + 10).map(move |n| format!("%{n} = x.op{}", n - from));
    let after = ["%0 = x.new".to_string()].into_iter().chain(chain(1));
    let stages = [stage("a", chain(0)), stage("b", after)];
    check(&program("", stages), "diff=a,b", |browser| {
        assert_eq!(browser.texts(".added, .removed"), ["%0 = x.new"]);
        assert_eq!(browser.texts(".gap"), ["7 unchanged lines"]);
        toggle(browser, "Changes only");
        assert_eq!(browser.texts(".same").len(), 10);
        toggle(browser, "Ignore names");
        assert_eq!(browser.texts(".removed").len(), 10);
    });
}

/// The length of the longest common subsequence, by the textbook's table.
fn longest_common(a: &[String], b: &[String]) -> usize {
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for (i, x) in a.iter().enumerate() {
        for (j, y) in b.iter().enumerate() {
            let diagonal = table[i][j] + usize::from(x == y);
            table[i + 1][j + 1] = diagonal.max(table[i][j + 1]).max(table[i + 1][j]);
        }
    }
    table[a.len()][b.len()]
}

#[test]
fn a_diff_is_minimal() {
    let scrambled = |length: usize| -> Vec<_> {
        let line = |n: usize| format!("x.op{}", n * n * (n + length) % 101 % (3 + length % 5));
        (0..length).map(line).collect()
    };
    let texts = [0, 1, 7, 60, 303].map(scrambled);
    let stages: Vec<_> = (0..).zip(&texts).map(|(n, text)| stage(&n.to_string(), text)).collect();
    check(&program("", stages), "", |browser| {
        let url: String = browser.run("return location.href.split('#')[0]");
        for (i, before) in texts.iter().enumerate() {
            for (j, after) in texts.iter().enumerate() {
                browser.visit(&format!("{url}#diff={i},{j}&changes-only=no"));
                assert_eq!(shared_lines(browser, before, after), longest_common(before, after));
            }
        }
    });
}

#[test]
fn a_diff_with_too_many_edits_for_one_search_is_still_complete() {
    let exploration = large();
    let before: Vec<_> = exploration.source.lines().map(String::from).collect();
    let after: Vec<_> = before.iter().rev().cloned().collect();
    check(&exploration, "diff=source,reversed", |browser| {
        assert!(shared_lines(browser, &before, &after) <= 1);
    });
}
