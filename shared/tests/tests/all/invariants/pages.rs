//! What each chapter of the book must have, and the commands of the README.

use std::collections::BTreeSet;
use std::fs::{read_dir, read_to_string};

use crate::support::{Shell, assert_contains, root};

#[test]
fn every_chapter_has_its_explorer_diagram_errors_and_exercises() {
    let page = |name: &str| read_to_string(root().join(format!("book/src/{name}.md"))).unwrap();
    for (name, _) in snapshots::CHAPTERS {
        // A long chapter goes on in a folder of its name.
        let later = read_dir(root().join("book/src").join(name)).into_iter().flatten();
        let text = page(name)
            + &String::from_iter(later.map(|it| read_to_string(it.unwrap().path()).unwrap()));
        let explorer = format!("{{{{#explorer {name}/");
        for part in [&explorer, "{{#diagram ", "## Errors you may meet"] {
            assert!(text.contains(part), "{name} lacks `{part}`");
        }
        assert_contains(&page("SUMMARY"), &format!("(exercises/{name}.md)"));
    }
}

#[test]
fn the_appendix_names_every_pass_that_opt_adds_to_upstreams() {
    let flags = |command: &str| -> BTreeSet<String> {
        let help = Shell::new().stdout(&format!("{command} --help"));
        let words = help.lines().filter_map(|line| line.strip_prefix("      --"));
        words.filter_map(|it| it.split_whitespace().next()).map(str::to_owned).collect()
    };
    let (page, upstreams) = (
        read_to_string(root().join("book/src/appendix/command-line.md")).unwrap(),
        flags(".llvm/bin/mlir-opt"),
    );
    for (name, _) in snapshots::CHAPTERS {
        let own = &flags(&format!("{name} opt")) - &upstreams;
        assert!(!own.is_empty(), "{name}");
        let missing = Vec::from_iter(own.iter().filter(|it| !page.contains(&format!("`--{it}`"))));
        assert!(missing.is_empty(), "{name} has {missing:?}");
    }
}

#[test]
fn the_commands_of_the_readme_run() {
    let readme = read_to_string(root().join("README.md")).unwrap();
    // What is under `target` has to be downloaded first.
    let is_runnable =
        |line: &&str| line.starts_with("cargo run -p ch") && !line.contains("target/");
    let commands: Vec<_> = readme.lines().filter(is_runnable).collect();
    assert!(!commands.is_empty());
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for command in commands {
        let has_notes = command.contains("--remarks") || command.contains("ch16");
        let printed =
            Shell::new().stdout(&format!("{}{command}", if has_notes { "2>&1 " } else { "" }));
        if let Some((_, promised)) = command.split_once("# prints") {
            assert_contains(&squeezed(&printed), &squeezed(promised));
        }
    }
}
