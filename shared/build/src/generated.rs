//! The C++ that `mlir-tblgen` generates, and the few things that the glue must know or change in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Result;

use crate::Llvm;
use crate::ods::{Dialect, Enum};

const PARTS: [&str; 11] = [
    "dialect-decls",
    "dialect-defs",
    "enum-decls",
    "enum-defs",
    "attrdef-decls",
    "attrdef-defs",
    "typedef-decls",
    "typedef-defs",
    "op-decls",
    "op-defs",
    "rewriters",
];

/// The text of each part.
pub struct Generated(BTreeMap<&'static str, String>);

/// What a class has of a method.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Absent,
    Declared,
    Defined,
}

impl Generated {
    pub fn new(llvm: &Llvm, dialect: &Dialect, file: &Path, includes: &[&Path]) -> Result<Self> {
        let name = &dialect.name;
        let filters =
            ["dialect", "attrdefs-dialect", "typedefs-dialect"].map(|it| format!("--{it}={name}"));
        let mut parts = BTreeMap::new();
        for part in PARTS {
            let own = [format!("--gen-{part}"), format!("--op-include-regex=^{name}[.]")];
            let flags: Vec<_> = own.iter().chain(&filters).map(String::as_str).collect();
            let text = llvm.tablegen("mlir-tblgen", &flags, file, includes)?;
            parts.insert(
                part,
                if part.starts_with("enum") { only(&dialect.enums, &text) } else { text },
            );
        }
        Ok(Self(parts))
    }

    pub fn write(&self, folder: &Path, dialect: &str) -> io::Result<()> {
        self.0.iter().try_for_each(|(part, text)| {
            fs::write(folder.join(format!("{dialect}.{part}.inc")), text)
        })
    }

    pub fn presence(&self, class: &str, method: &str) -> Presence {
        let (call, definition) = (format!("{method}("), format!("{class}::{method}("));
        let is_whole_word = |text: &str, at: usize| {
            !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_')
        };
        let mut definitions =
            self.0.iter().filter(|(part, _)| part.ends_with("defs")).flat_map(|(_, it)| it.lines());
        // What is indented is a statement.
        if definitions.any(|line| {
            !line.starts_with(' ')
                && line.find(&definition).is_some_and(|at| is_whole_word(line, at))
        }) {
            return Presence::Defined;
        }
        let body = self.class(class).map(|(_, body)| body).unwrap_or_default();
        let is_member = |&(at, _): &(usize, &str)| {
            is_whole_word(body, at)
                && body[..at].matches('{').count() == body[..at].matches('}').count() + 1
        };
        let ends = body
            .match_indices(&call)
            .filter(is_member)
            .map(|(at, _)| body[at..].chars().find(|c| ";{".contains(*c)));
        match ends.max() {
            Some(Some('{')) => Presence::Defined,
            Some(_) => Presence::Declared,
            None => Presence::Absent,
        }
    }

    /// Whether ODS has given a class some trait, perhaps of its own accord.
    pub fn has_trait(&self, class: &str, name: &str) -> bool {
        self.class(class)
            .is_some_and(|(_, body)| body.lines().next().is_some_and(|it| it.contains(name)))
    }

    /// Adds a public member to a class.
    pub fn declare(&mut self, class: &str, member: &str) {
        let (part, body) = self.class(class).expect("the class has been generated");
        let (old, new) =
            (body.to_owned(), body.replacen("public:", &format!("public:\n  {member};"), 1));
        self.0.entry(part).and_modify(|text| *text = text.replacen(&old, &new, 1));
    }

    /// The classes of the DRR patterns.
    pub fn patterns(&self) -> Vec<&str> {
        let classes =
            self.0["rewriters"].lines().filter_map(|it| it.trim().strip_prefix("patterns.add<"));
        classes.filter_map(|rest| Some(rest.split_once('>')?.0)).collect()
    }

    /// The part that has a class, and the text of the class.
    fn class(&self, name: &str) -> Option<(&'static str, &str)> {
        let heading = format!("\nclass {name} : ");
        self.0.iter().find_map(|(&part, text)| {
            let rest = &text[text.find(&heading)? + 1..];
            Some((part, &rest[..rest.find("\n};")?]))
        })
    }
}

/// `mlir-tblgen` generates every enum that a file includes, and upstream's headers have theirs.
fn only(own: &[Enum], text: &str) -> String {
    let class_on = |line: &str| {
        let declared = line.strip_prefix("enum class ");
        let defined = || {
            line.split_once(" stringify")
                .filter(|_| line.ends_with('{') && !line.starts_with(['i', ' ']))
                .map(|it| it.1)
        };
        Some(declared.or_else(defined)?.split([' ', '(']).next()?.to_owned())
    };
    // An enum starts at its first line of code, with the namespace and the comment before that.
    let (mut kept, mut opening, mut is_own) = (String::new(), String::new(), false);
    for line in text.lines() {
        if let Some(class) = class_on(line) {
            let is_in = |namespace: &str| match namespace.trim_start_matches(':') {
                "" => !opening.contains("namespace "),
                name => opening.contains(&format!("namespace {name} {{")),
            };
            is_own = own.iter().any(|it| it.class == class && is_in(&it.cpp_namespace));
        }
        opening += &format!("{line}\n");
        if !(line.is_empty() || line.starts_with("//") || line.starts_with("namespace ")) {
            kept += if is_own { &opening } else { "" };
            opening.clear();
        }
    }
    kept
}

/// The headers that go with some of upstream's ODS files, and with some of its dialects' classes.
pub fn headers(include: &Path, ods_files: &[PathBuf], dialects: &[String]) -> Vec<PathBuf> {
    let home = include.join("mlir/Dialect");
    let folder_of = |class: &String| {
        home.join(crate::rust_type::last_part(class).trim_end_matches("Dialect")).join("IR")
    };
    let in_dialects =
        ods_files.iter().filter(|it| it.starts_with(&home)).filter_map(|it| it.parent());
    let folders = in_dialects.map(Path::to_owned).chain(dialects.iter().map(folder_of));
    let all_in = folders.flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let mut headers: Vec<_> =
        ods_files.iter().map(|it| it.with_extension("h")).chain(all_in).collect();
    headers.retain(|it| it.extension().is_some_and(|it| it == "h") && it.exists());
    headers.sort();
    headers.dedup();
    headers
}
