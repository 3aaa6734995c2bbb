//! Whatever is missing, stale or broken fails the check, with its place.

use crate::scratch::Scratch;

/// Checks that `text` has one problem, on its first line, with a message that contains `expected`.
#[track_caller]
fn check(text: &str, expected: &str) {
    let problems = Scratch::new(text).problems();
    assert!(problems.starts_with("book/src/one.md:3: "), "{problems}");
    assert!(problems.contains(expected), "{problems}");
    assert_eq!(problems.lines().count(), 1, "{problems}");
}

#[test]
fn a_renamed_anchor() {
    let book = Scratch::new("{{#listing src/tensor.rs:rank}}");
    assert_eq!(mountain_goat_book::check(book.root()), Ok(()));
    let book = book.file("src/tensor.rs", "// ANCHOR: order\nfn rank() {}\n// ANCHOR_END: order");
    assert_eq!(book.problems(), "book/src/one.md:3: src/tensor.rs: there is no `ANCHOR: rank`");
}

#[test]
fn a_bad_listing() {
    check("{{#listing src/tensor.rs:nothing}}", "the listing is empty");
    check("{{#listing src/tensor.rs:2:4}}", "line numbers drift");
    check("{{#listing src/gone.rs}}", "src/gone.rs does not exist");
    check("{{#listing ../tensor.rs}}", "is not a path from the repository's root");
    check("{{#include ../../src/tensor.rs}}", "use `{{#listing}}`");
}

#[test]
fn a_stale_run() {
    check("{{#run ch/hello: echo bye}}", "records `$ echo hello`, not `$ echo bye`");
}

#[test]
fn one_snapshot_with_two_commands() {
    let book = Scratch::new("{{#run ch/new: true}}\n{{#run ch/new: false}}");
    assert_eq!(
        mountain_goat_book::runs(book.root()).unwrap_err().to_string(),
        "book/src/one.md:4: ch/new has another command at book/src/one.md:3"
    );
}

#[test]
fn a_missing_snapshot() {
    check("{{#ir ch/count.llvm}}", "snapshots/ch/count.llvm.snap does not exist");
    check("{{#run ch/new: true}}", "snapshots/ch/new.snap does not exist");
    check("{{#explorer ch/count stages=source,llvm}}", "has no stage `llvm`");
    check("{{#diagram gone}}", "book/src/diagrams/gone.svg does not exist");
}

#[test]
fn a_selector_that_matches_nothing() {
    for key in ["from", "to", "op", "only", "hide", "mark"] {
        let directive = format!("{{{{#ir ch/count.scf {key}=affine}}}}");
        check(&directive, &format!("`{key}=\"affine\"` matches no line"));
    }
    check("{{#ir ch/count.scf fn=@coun}}", "`fn=@coun` matches no function");
    check("{{#ir ch/count.scf from=return to=arith}}", "matches no line");
    check("{{#ir ch/count.scf op=scf.for mark=arith}}", "matches no line");
    check("{{#compare ch/count.scf ch/count.cf op=scf.for}}", "count.cf.snap: `op=");
    check("{{#cfg ch/count.cf fn=@log}}", "@log has no body");
    check("{{#diff ch/count.scf ch/count.cf only=constant}}", "do not differ");
}

#[test]
fn a_malformed_directive() {
    check("{{#iir ch/count.scf}}", "unknown directive `iir`");
    check("{{#ir ch/count.scf func=@count}}", "unknown or repeated option `func`");
    check("{{#ir ch/count.scf from=\"a}}", "is not closed");
    check("See {{#ir ch/count.scf}}", "one whole line");
    check("{{#run ch/hello}}", "expected a colon");
    check("{{#aside Why?}}", "has no `{{#end}}`");
    check("{{#reveal}}", "belongs after a `{{#predict}}`");
}

#[test]
fn a_pasted_listing() {
    for language in ["rust", "mlir", "tablegen", "cpp", "llvm", "console"] {
        check(&format!("```{language}\nx\n```"), &format!("a pasted `{language}` listing"));
    }
    check("> ~~~rust,ignore\n> x\n> ~~~", "a pasted `rust` listing");
    check("```\nx\n```", "without a language");
}

#[test]
fn a_broken_link() {
    check("[a](two.md)", "book/src/two.md does not exist");
    check("[a](part/two.md#three)", "part/two.md has no heading `#three`");
    check("[a](#two)", "one.md has no heading `#two`");
    check("[a](../../src/tensor.rs)", "leads out of the book");
    check("![a](gone.png)", "gone.png does not exist");
    check("<a href=\"gone.html\">a</a>", "gone.html does not exist");
    check("[a][gone]", "`[gone]` is not defined");
}

#[test]
fn a_link_after_a_directive_keeps_its_line() {
    let problems = Scratch::new("{{#ir ch/count.cf}}\n\n[a](gone.md)").problems();
    assert!(problems.starts_with("book/src/one.md:5: broken link"), "{problems}");
}

#[test]
fn a_page_outside_the_summary() {
    let book = Scratch::new("").file("book/src/part/three.md", "# Three");
    assert_eq!(book.problems(), "book/src/part/three.md:1: this page is not in SUMMARY.md");
}
