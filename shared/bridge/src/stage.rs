//! Pipelines, as data. The driver takes a program through one.

// ANCHOR: stage
/// A list of named stages. The command line, the snapshots, the book and the explorer all read it.
pub type Pipeline = Vec<Stage>;

/// A point at which a program can be looked at, and the passes that lead there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stage {
    /// Its name, for `--emit`.
    pub name: &'static str,
    /// What a program is like at this stage.
    pub summary: &'static str,
    /// The passes that lead here from the stage before, as `--pass-pipeline` takes them.
    pub passes: &'static str,
    kind: StageKind,
    is_quiet: bool,
}
// ANCHOR_END: stage

/// Which of its constructors made a [`Stage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StageKind {
    /// [`Stage::source`]
    Source,
    /// [`Stage::new`]
    Passes,
    /// [`Stage::schedule`]
    Schedule,
    /// [`Stage::llvm_ir`]
    LlvmIr,
}

impl Stage {
    /// A stage that is printed as MLIR.
    pub const fn new(name: &'static str, summary: &'static str, passes: &'static str) -> Self {
        Self { name, summary, passes, kind: StageKind::Passes, is_quiet: false }
    }

    /// A first stage that is a front end's own text of a program.
    pub const fn source(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, passes: "", kind: StageKind::Source, is_quiet: false }
    }

    /// A stage that is the one before, translated from the LLVM dialect to LLVM IR.
    pub const fn llvm_ir(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, passes: "", kind: StageKind::LlvmIr, is_quiet: false }
    }

    /// A stage that writes the target's numbers into the module's attributes, for later passes to
    /// read, and applies the reader's schedule. A chapter with one takes the flags for both.
    pub const fn schedule(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, passes: "", kind: StageKind::Schedule, is_quiet: false }
    }

    /// The same stage, whose remarks the driver prints only under `--remarks`.
    pub const fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    /// Whether it is [`quiet`](Self::quiet).
    pub const fn is_quiet(self) -> bool {
        self.is_quiet
    }

    /// How a program gets to it, and is printed there.
    pub const fn kind(self) -> StageKind {
        self.kind
    }
}
