//! The programs in `shared/examples`, and the expectations in their comments.

use std::fs;

use mountain_goat_driver::Source;

use crate::root;

/// A program in the repository.
pub struct Example {
    /// The file's name without `.mlir`.
    pub name: String,
    /// From the repository's root.
    pub path: String,
    /// What the file holds.
    pub text: String,
}

impl Example {
    /// The path is from the repository's root.
    pub fn read(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap().trim_end_matches(".mlir").to_owned();
        Self { name, path: path.to_owned(), text: fs::read_to_string(root().join(path)).unwrap() }
    }

    /// Every program in one folder of `shared/examples`.
    pub fn folder(folder: &str) -> Vec<Self> {
        let folder = format!("shared/examples/{folder}");
        let names = fs::read_dir(root().join(&folder)).unwrap().map(|it| it.unwrap().file_name());
        let mut paths: Vec<_> = names.map(|name| format!("{folder}/{}", name.display())).collect();
        paths.retain(|path| path.ends_with(".mlir"));
        paths.sort();
        assert!(!paths.is_empty(), "{folder} has no programs");
        paths.iter().map(|path| Self::read(path)).collect()
    }

    /// The programs whose every stage has a snapshot.
    pub fn programs() -> Vec<Self> {
        [Self::read("example.mlir")].into_iter().chain(Self::folder("programs")).collect()
    }

    /// As the driver would read it.
    pub fn source(&self) -> Source {
        Source::new(&self.path, &*self.text).unwrap()
    }

    /// What follows each `// KEY: `, with the number of the comment's line.
    pub fn expectations(&self, key: &str) -> Vec<(usize, &str)> {
        let prefix = format!("// {key}: ");
        let lines = self.text.lines().zip(1..);
        lines
            .filter_map(|(line, number)| Some((number, line.trim().strip_prefix(&prefix)?)))
            .collect()
    }

    /// The output that its `PRINTS` and `RETURNS` comments promise, in the form of [`Self::data`].
    pub fn expected_output(&self) -> String {
        let lines = [self.expectations("PRINTS"), self.expectations("RETURNS")].concat();
        lines.iter().flat_map(|(_, text)| text.split_whitespace()).collect()
    }

    /// A run's output without the runner's headers and without white space.
    pub fn data(stdout: &str) -> String {
        let lines = stdout.lines().filter(|line| !line.starts_with("Unranked Memref"));
        lines.flat_map(str::split_whitespace).collect()
    }
}
