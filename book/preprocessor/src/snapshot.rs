//! The insta files under `snapshots/`.

use std::path::Path;

use crate::arguments::Arguments;
use crate::page;
use crate::problem::Outcome;

/// `ch02/example.affine` names `snapshots/ch02/example.affine.snap`.
pub struct Name {
    /// The part before the slash.
    pub folder: String,
    /// The part after it.
    pub name: String,
}

impl Name {
    /// Takes the next word of a directive as the name of a snapshot.
    pub fn take(arguments: &mut Arguments) -> Outcome<Self> {
        let word = arguments.word("a snapshot, as `folder/name`")?;
        let is_plain = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        };
        match word.split_once('/') {
            Some((folder, name)) if is_plain(folder) && is_plain(name) => {
                Ok(Self { folder: folder.to_owned(), name: name.to_owned() })
            }
            _ => Err(format!("expected a snapshot, as `folder/name`, not `{word}`")),
        }
    }

    /// The file's path from the root of the repository.
    pub fn path(&self) -> String {
        format!("snapshots/{}/{}.snap", self.folder, self.name)
    }

    /// The path of the data of a program's explorer.
    pub fn explorer_path(&self) -> String {
        format!("snapshots/{}/{}.json", self.folder, self.name)
    }

    /// The program and the stage of a snapshot named `program.stage`.
    pub fn program_and_stage(&self) -> (&str, &str) {
        self.name.rsplit_once('.').unwrap_or((&self.name, ""))
    }

    /// Reads what follows the snapshot's header.
    pub fn read(&self, root: &Path) -> Outcome<String> {
        let path = self.path();
        let text = page::read(root, &path)?;
        match text.strip_prefix("---").and_then(|text| text.split_once("\n---\n")) {
            Some((_, content)) if !content.trim().is_empty() => Ok(content.trim_end().to_owned()),
            Some(_) => Err(format!("{path} is empty")),
            None => Err(format!("{path} has no header between `---` lines")),
        }
    }
}
