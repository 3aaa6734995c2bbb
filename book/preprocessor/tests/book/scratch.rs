//! A small repository in a temporary folder.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

const SOURCE: &str = "\
impl Tensor {
    // ANCHOR: rank
    #[inline]
    fn rank(&self) -> usize {
        // ANCHOR: body
        self.shape.len()
        // ANCHOR_END: body
    }
    // ANCHOR_END: rank
    // ANCHOR: nothing

    // ANCHOR_END: nothing
}
";

const SCF: &str = "\
module {
  func.func private @log(index)
  func.func @count(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      func.call @log(%i) : (index) -> ()
    }
    return
  }
}";

const CF: &str = "\
module {
  func.func private @log(index)
  func.func @count(%n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    cf.br ^bb1(%c0 : index)
  ^bb1(%i: index):  // 2 preds: ^bb0, ^bb2
    %more = arith.cmpi slt, %i, %n : index
    cf.cond_br %more, ^bb2, ^bb3
  ^bb2:  // pred: ^bb1
    %next = arith.addi %i, %c1 : index
    cf.br ^bb1(%next : index)
  ^bb3:  // pred: ^bb1
    return
  }
}";

const EXPLORATION: &str = r#"{
  "title": "count.mlir",
  "source": "return",
  "stages": [{"name": "cf", "summary": "", "language": "mlir", "lines": [{"text": "return"}]}]
}"#;

/// A book of two pages, with a source file and a few snapshots.
pub struct Scratch(TempDir);

impl Scratch {
    /// A book in which `one.md` holds `text` from its third line on.
    pub fn new(text: &str) -> Self {
        Self(TempDir::new().unwrap())
            .file("book/src/SUMMARY.md", "- [One](one.md)\n- [Two](part/two.md)\n- [Draft]()\n")
            .file("book/src/one.md", &format!("# One\n\n{text}\n"))
            .file("book/src/part/two.md", "# Two\n\n## What's `mg.add`?\n\n## Again\n\n## Again\n")
            .file("src/tensor.rs", SOURCE)
            .snapshot("ch/count.scf", SCF)
            .snapshot("ch/count.cf", CF)
            .file("snapshots/ch/count.json", EXPLORATION)
            .snapshot("ch/hello", "$ echo hello\nhello")
    }

    pub fn file(self, path: &str, text: &str) -> Self {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    pub fn snapshot(self, name: &str, content: &str) -> Self {
        let text = format!("---\nsource: tests/main.rs\n---\n{content}\n");
        self.file(&format!("snapshots/{name}.snap"), &text)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// The text of `one.md` after its heading, with its directives filled in.
    pub fn rendered(&self) -> String {
        let pages = mountain_goat_book::render(self.root()).unwrap();
        pages[Path::new("one.md")]["# One\n\n".len()..].to_owned()
    }

    /// What the check says is wrong.
    pub fn problems(&self) -> String {
        mountain_goat_book::check(self.root()).unwrap_err().to_string()
    }
}
