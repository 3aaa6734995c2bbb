//! What the directives show.

use std::{fs, io};

use serde_json::{Value, json};

use crate::scratch::Scratch;

/// The text of `html` without its tags.
fn plain(html: &str) -> String {
    let text: String =
        html.split('<').map(|part| part.split_once('>').map_or(part, |p| p.1)).collect();
    text.replace("&#10;", "\n").replace("&gt;", ">")
}

/// Checks the lines that `directive` shows. `...` is a gap, and `!` is a line's emphasis.
#[track_caller]
fn check(directive: &str, expected: &[&str]) {
    let html = Scratch::new(directive).rendered();
    let lines = html.split("<span class=\"line").skip(1).map(|line| {
        let sign = match line.split('"').next().unwrap() {
            " gap" => return "...".to_owned(),
            " marked" => "!",
            _ => "",
        };
        sign.to_owned() + plain(line).lines().next().unwrap()
    });
    assert_eq!(lines.collect::<Vec<_>>(), expected);
}

#[test]
fn a_listing_is_dedented_and_loses_its_anchors() {
    check(
        "{{#listing src/tensor.rs:rank mark=len}}",
        &["#[inline]", "fn rank(&amp;self) -> usize {", "!    self.shape.len()", "}"],
    );
}

#[test]
fn a_function_may_have_a_signature_of_several_lines() {
    let program =
        "func.func @f(%x: f32)\n    -> f32 {\n  return %x : f32\n}\nfunc.func private @g()";
    let html = Scratch::new("{{#listing f.mlir fn=@f}}").file("f.mlir", program).rendered();
    let text = plain(&html);
    assert!(text.contains("return %x : f32\n}") && !text.contains("@g"), "{text}");
}

#[test]
fn a_spoiler_is_shut() {
    let html = Scratch::new("{{#spoiler Hints}}\nLook up.\n{{#end}}").rendered();
    assert!(html.starts_with(r#"<details class="spoiler"><summary>Hints</summary>"#), "{html}");
    assert!(html.trim_end().ends_with("</details>"), "{html}");
}

#[test]
fn selectors_trim_by_content() {
    check("{{#ir ch/count.scf fn=@log}}", &["func.func private @log(index)"]);
    check(
        "{{#ir ch/count.scf op=scf.for hide=call}}",
        &["...", "scf.for %i = %c0 to %n step %c1 {", "...", "}", "..."],
    );
    check(
        r#"{{#ir ch/count.cf fn=@count from="^bb3:" to=return only='constant 1'}}"#,
        &[
            "...",
            "  %c1 = arith.constant 1 : index",
            "...",
            "^bb3:  // pred: ^bb1",
            "  return",
            "...",
        ],
    );
    check(
        "{{#ir ch/count.cf op=cf.br op=cf.br}}",
        &["...", "cf.br ^bb1(%c0 : index)", "...", "cf.br ^bb1(%next : index)", "..."],
    );
}

#[test]
fn a_diff_keeps_the_context_of_its_changes() {
    check(
        "{{#diff ch/count.scf ch/count.cf context=1 left.to=scf.for right.to=cf.br}}",
        &[
            "...",
            "      %c1 = arith.constant 1 : index",
            "-     scf.for %i = %c0 to %n step %c1 {",
            "+     cf.br ^bb1(%c0 : index)",
            "...",
        ],
    );
}

#[test]
fn a_command_may_hold_pipes_quotes_and_braces() {
    let command = r#"ch opt -p='a(b{c=1 d={e}})' | grep "x: y" | awk '{print}' ${F:-{}}"#;
    let book = Scratch::new(&format!("{{{{#run ch/new mark=\"a: b\": {command}}}}}"));
    let runs = mountain_goat_book::runs(book.root()).unwrap();
    let found: Vec<_> = runs.iter().map(|run| (&*run.folder, &*run.name, &*run.command)).collect();
    assert_eq!(found, [("ch", "new", command)]);

    let html = book.snapshot("ch/new", &format!("$ {command}\na: b\n[exit status 1]")).rendered();
    assert!(plain(&html).contains("\na: b\nexit status 1"), "{html}");
}

#[test]
fn a_run_shown_twice_is_listed_once() {
    let book = Scratch::new("{{#run ch/hello: echo hello}}\n{{#run ch/hello as=mlir: echo hello}}");
    assert_eq!(mountain_goat_book::runs(book.root()).unwrap().len(), 1);
}

#[test]
fn a_graph_has_the_blocks_and_branches_of_its_function() {
    let html = Scratch::new("{{#cfg ch/count.cf fn=@count}}").rendered();
    let count = |text| html.matches(text).count();
    assert_eq!(count("class=\"block\""), 4);
    assert_eq!((count("class=\"arrow\""), count("class=\"arrow accent\"")), (3, 1));
    assert_eq!((count(">true<"), count(">false<")), (1, 1));
    assert!(plain(&html).contains("^bb1(%i: index)%more"), "{html}");
}

#[test]
fn generated_markdown_is_highlighted_and_can_be_linked_to() {
    let book = Scratch::new("[a](#mgadd)\n\n{{#markdown ch/ops}}");
    let html = book.snapshot("ch/ops", "## `mg.add`\n\n```mlir\nmg.add %a\n```\nAdds.").rendered();
    assert!(html.contains(r#"<span class="hljs-variable">%a</span>"#), "{html}");
    assert!(html.contains("</figure>\n\nAdds."), "{html}");
}

#[test]
fn a_benchmark_shows_its_report_or_says_how_to_make_one() {
    let book = || Scratch::new("{{#benchmark sort}}");
    let html = book().file("book/benchmarks/sort.md", "| quick | 3 ms |").rendered();
    assert!(html.contains("| quick | 3 ms |"), "{html}");
    assert!(book().problems().contains("run `./run-all.sh bench sort`"));
}

#[test]
fn a_figure_is_one_block_inside_its_list_item() {
    let html = Scratch::new("- a\n  {{#explorer ch/count stages=source,cf}}\n  b").rendered();
    let starts: Vec<_> = html.lines().map(|line| &line[..line.len().min(9)]).collect();
    assert_eq!(starts, ["- a", "  <figure", "  ", "  b"]);
}

#[test]
fn literal_directives_and_sound_links_are_left_alone() {
    let text = "\
`{{#ir a/b}}` \\{{#ir a/b}} <!-- {{#ir a/b}} -->

```text
{{#ir a/b}}
```

[a](part/two.md#whats-mgadd) [b](./part/two.html#again-1) [c](#one) [d](https://mlir.llvm.org)
";
    assert_eq!(Scratch::new(text).rendered().trim_end(), text.trim_end());
}

#[test]
fn mdbook_gets_its_chapters_back_filled_in() {
    let book = Scratch::new("{{#run ch/hello: echo hello}}");
    let one = json!({"Chapter": {"source_path": "one.md", "content": "", "sub_items": []}});
    let draft = json!({"Chapter": {"source_path": null, "content": "", "sub_items": [one]}});
    let input = json!([{"root": book.root().join("book")}, {"items": ["Separator", draft]}]);

    let mut output = Vec::new();
    mountain_goat_book::mdbook::preprocess(input.to_string().as_bytes(), &mut output).unwrap();
    let output: Value = serde_json::from_slice(&output).unwrap();
    let content = &output["items"][1]["Chapter"]["sub_items"][0]["Chapter"]["content"];
    assert_eq!(*content, format!("# One\n\n{}", book.rendered()));
}

#[test]
fn mdbook_finds_the_pages_of_the_explorers_that_the_book_now_shows() {
    let book = Scratch::new("{{#explorer ch/count}}").file("book/src/explorers/ch/old.html", "");
    let input = json!([{"root": book.root().join("book")}, {"items": []}]);
    mountain_goat_book::mdbook::preprocess(input.to_string().as_bytes(), io::sink()).unwrap();

    let page = |name| fs::read_to_string(book.root().join("book/src/explorers/ch").join(name));
    assert!(page("count.html").unwrap().contains("<h1>count.mlir</h1>"));
    assert!(page("old.html").is_err());
}
