//! What may be written where.

use std::fs;
use std::path::Path;

use crate::support::{assert_contains, root};

/// The folders of the code that runs when a program is compiled.
const COMPILER: &[&str] = &[
    "chapters",
    "shared/bridge",
    "shared/dialect",
    "shared/driver",
    "shared/nn",
    "shared/optimizer",
    "shared/passes",
    "shared/runtime",
    "shared/tensor",
];

/// A path from the root, and the file's lines other than comments.
type Source = (String, String);

fn sources(folders: &[&str], extensions: &[&str]) -> Vec<Source> {
    let mut found = Vec::new();
    let mut ahead: Vec<_> = folders.iter().map(|it| root().join(it)).collect();
    while let Some(path) = ahead.pop() {
        if path.is_dir() {
            ahead.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if extensions.iter().any(|it| path.extension() == Some(it.as_ref())) {
            found.push((path.strip_prefix(root()).unwrap().display().to_string(), code(&path)));
        }
    }
    assert!(!found.is_empty(), "no {extensions:?} in {folders:?}");
    found.sort();
    found
}

fn code(path: &Path) -> String {
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The Rust files in some folders that have any of some texts.
fn files_with(folders: &[&str], texts: &[&str]) -> Vec<String> {
    let has_one =
        |(path, code): &Source| path != file!() && texts.iter().any(|it| code.contains(it));
    sources(folders, &["rs"]).into_iter().filter(has_one).map(|(path, _)| path).collect()
}

#[test]
fn unsafe_has_three_homes() {
    let files = files_with(&["book", "chapters", "shared", "snapshots"], &["unsafe "]);
    let mut homes: Vec<_> =
        files.iter().map(|it| it.split("/src/").next().unwrap().trim_end_matches("/gpu")).collect();
    homes.dedup();
    assert_eq!(homes, ["shared/bridge", "shared/runtime", "shared/tensor"]);
}

#[test]
fn a_chapter_is_a_safe_library_and_a_main_of_a_few_lines() {
    for (name, _) in snapshots::CHAPTERS {
        let [library, main] =
            ["lib", "main"].map(|it| code(&root().join(format!("chapters/{name}/src/{it}.rs"))));
        assert_contains(&library, "#![forbid(unsafe_code)]");
        assert_contains(&main, "#![forbid(unsafe_code)]");
        assert!(main.lines().count() < 10, "{name} has more in main.rs:\n{main}");
    }
}

/// C++ also stands in `Bridge.td`, and in the strings of the glue's generator.
#[test]
fn the_cpp_is_short_and_knows_no_op() {
    let mut cpp = sources(&["book", "chapters", "shared", "snapshots"], &["cc", "cpp", "hpp"]);
    cpp.extend(sources(&["shared/bridge"], &["h"]));
    let read = |path: &str| fs::read_to_string(root().join(path)).unwrap();
    let ods = sources(&["shared/bridge"], &["td"]);
    let whole: usize = cpp.iter().chain(&ods).map(|(path, _)| read(path).lines().count()).sum();

    const GLUE: &str = "shared/build/src/glue.rs";
    assert_eq!(files_with(&["shared/build"], &["extern \\\"C", "extern \"C", "#include"]), [GLUE]);
    let mut is_in_template = false;
    let mut is_cpp = |line: &&str| {
        is_in_template =
            line.contains("formatdoc!") || is_in_template && !line.trim().starts_with('"');
        is_in_template || line.contains('"')
    };
    let lines = whole + read(GLUE).lines().filter(&mut is_cpp).count();
    assert!(lines <= 1_300, "there are {lines} lines of C++");
    for (path, code) in &cpp {
        assert!(path.starts_with("shared/bridge/"), "{path} is C++ outside the bridge");
        let words = code.split(|it: char| !it.is_alphanumeric());
        let classes = words.filter(|it| it.starts_with(char::is_uppercase) && it.ends_with("Op"));
        let named: Vec<_> = classes.filter(|it| !["Op", "ModuleOp"].contains(it)).collect();
        assert!(named.is_empty(), "{path} names {named:?}");
    }
}

#[test]
fn only_the_linker_is_started_as_a_program() {
    let starts = ["process::Command", "process::{Command"];
    assert_eq!(files_with(COMPILER, &starts), ["shared/runtime/src/aot/link.rs"]);
}

/// Each of these makes one type or attribute that the C API has no function for.
#[test]
fn types_and_attributes_are_parsed_only_where_they_must_be() {
    let parses = ["Attribute::parse", "Type::parse", "ParseGet"];
    let excused = [
        "chapters/ch10/src/tosa/emit/moves.rs",
        "shared/bridge/src/builder/gpu.rs",
        "shared/bridge/src/builder/linalg.rs",
        "shared/bridge/src/builder/scf.rs",
        "shared/runtime/src/jit.rs",
    ];
    assert_eq!(files_with(COMPILER, &parses), excused);
}

/// Ops are parsed only from what a user has written.
#[test]
fn ir_is_built_and_not_parsed() {
    let readers = sources(COMPILER, &["rs"]).into_iter().filter(|(_, code)| parses_ops(code));
    let expected = [
        // `compile` takes a program as text.
        "chapters/ch06/src/lib.rs",
        // The text that this compiles is Toy.
        "chapters/ch14/examples/common/mod.rs",
        // `compile` takes a program as text.
        "chapters/ch16/src/lib.rs",
        "shared/bridge/src/ffi.rs",
        "shared/bridge/src/lib.rs",
        "shared/bridge/src/module.rs",
        // What `mlir-pdll` has made of a user's patterns.
        "shared/bridge/src/patterns/pdl.rs",
        "shared/driver/src/chapter.rs",
        "shared/driver/src/front_end.rs",
        "shared/driver/src/source.rs",
    ];
    assert_eq!(readers.map(|(path, _)| path).collect::<Vec<_>>(), expected);
}

/// Whether code can reach a parser of ops: the bridge's, the driver's, melior's or the C API's.
fn parses_ops(code: &str) -> bool {
    let names = [
        "Module::parse",
        "Operation::parse",
        "CreateParse",
        "bridgeParse",
        "bridge::parse",
        "bridge::*",
    ];
    let imports_it = |statement: &str| {
        let has_it =
            statement.split(|c: char| !c.is_alphanumeric() && c != '_').any(|it| it == "parse");
        has_it && ["use mountain_goat_bridge::", "module::"].iter().any(|it| statement.contains(it))
    };
    // The method of `Source` takes a context, and that of `str` nothing.
    let calls_method = code.replace(".parse()", "").contains(".parse(");
    let compiles_text = code.contains("Source::new(") && code.contains(".compile(");
    names.iter().any(|it| code.contains(it))
        || code.split(';').any(imports_it)
        || calls_method
        || compiles_text
}

#[test]
fn every_way_to_parse_ops_is_noticed() {
    for code in [
        "use mountain_goat_bridge::{Op,\n parse};",
        "use mountain_goat_bridge::parse as read;",
        "use mountain_goat_bridge::*;",
        "mountain_goat_bridge::parse(context, name, text)",
        "Source::new(name, text)?.parse(context)",
        "Module::parse(context, text)",
    ] {
        assert!(parses_ops(code), "{code}");
    }
    assert!(!parses_ops("use mountain_goat_bridge::prelude::*; let size: usize = word.parse()?;"));
}
