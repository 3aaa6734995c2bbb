//! The files in this package's folders, and how insta is asked about them.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use crate::root;

/// Compares text with `snapshots/<folder>/<name>.snap`.
pub fn snapshot(folder: &str, name: &str, text: &str) {
    Snapshot::new(folder, name).assert(text);
}

/// What is to be done about a text that has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Fail, and write nothing: `cargo insta test --check`, and CI.
    Check,
    /// Leave it for `cargo insta review`.
    Review,
    /// Take it unseen: `./run-all.sh accept`.
    Accept,
}

impl Mode {
    /// The mode that insta is in.
    pub fn current() -> Self {
        match env::var("INSTA_UPDATE").as_deref() {
            Ok("always" | "force") => Self::Accept,
            Ok("no") => Self::Check,
            Ok("auto") | Err(_) if env::var_os("CI").is_some() => Self::Check,
            _ => Self::Review,
        }
    }
}

/// The file `snapshots/<folder>/<name>.snap`.
pub struct Snapshot {
    folder: String,
    name: String,
    description: Option<&'static str>,
}

impl Snapshot {
    /// It need not exist yet.
    pub fn new(folder: &str, name: &str) -> Self {
        Self { folder: folder.to_owned(), name: name.to_owned(), description: None }
    }

    /// Has a review show some words above the diff.
    pub fn described(self, description: &'static str) -> Self {
        Self { description: Some(description), ..self }
    }

    /// Where it is.
    pub fn path(&self) -> PathBuf {
        root().join(format!("snapshots/{self}.snap"))
    }

    /// Whether this is the text that was last accepted.
    pub fn holds(&self, text: &str) -> bool {
        let file = fs::read_to_string(self.path()).unwrap_or_default();
        file.split_once("\n---\n").is_some_and(|(_, held)| held.lines().eq(text.trim_end().lines()))
    }

    /// Has insta compare a text with it. Addresses become `0x...`, and a GPU's name `...`.
    pub fn assert(&self, text: &str) {
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(root().join("snapshots").join(&self.folder));
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        if let Some(description) = self.description {
            settings.set_description(description);
        }
        let text = without_device(&without_addresses(text));
        settings.bind(|| insta::allow_duplicates!(insta::assert_snapshot!(&*self.name, text)));
    }

    /// Leaves it as it is, and out of the review.
    pub fn pass_over(&self) {
        _ = fs::remove_file(self.path().with_extension("snap.new"));
        // Otherwise `cargo insta test --unreferenced` would take it for a leftover.
        if let Some(references) = env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE") {
            let mut file = File::options().append(true).create(true).open(references).unwrap();
            file.write_all(format!("{}\n", self.path().display()).as_bytes()).unwrap();
        }
    }
}

impl std::fmt::Display for Snapshot {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}/{}", self.folder, self.name)
    }
}

fn without_addresses(text: &str) -> String {
    const BEFORE: &str = "base@ = 0x";
    let mut pieces = text.split(BEFORE);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        done + BEFORE + "..." + piece.trim_start_matches(|c: char| c.is_ascii_hexdigit())
    })
}

fn without_device(text: &str) -> String {
    const BEFORE: &str = "note: running on ";
    let hidden =
        |line: &str| match line.strip_prefix(BEFORE).and_then(|rest| rest.rsplit_once(", through"))
        {
            Some((_, api)) => format!("{BEFORE}..., through{api}"),
            None => line.to_owned(),
        };
    text.split_inclusive('\n').map(hidden).collect()
}
