//! A program's way through the stages.

use mountain_goat_bridge::{
    Editor, Module, Result, Stage, StageKind, apply_schedule, ensure, print,
    run_passes_with_remarks,
};
use mountain_goat_explorer::Language;
use mountain_goat_runtime::{Hardware, Target, debug};

use crate::diagnostic;

/// A program at some stage of a pipeline.
pub struct Compilation<'c> {
    module: Module<'c>,
    /// The stage that the module is at, and those to come.
    stages: &'c [Stage],
    target: Target,
    schedule: Option<Module<'c>>,
}

impl<'c> Compilation<'c> {
    /// Takes a module to the first of some stages that is MLIR.
    pub fn new(module: Module<'c>, stages: &'c [Stage]) -> Result<Self> {
        let stages =
            &stages[stages.iter().take_while(|it| it.kind() == StageKind::Source).count()..];
        ensure!(!stages.is_empty(), "a pipeline needs a stage");
        let mut compilation = Self { module, stages, target: Target::default(), schedule: None };
        compilation.run_stage()?;
        Ok(compilation)
    }

    /// The program.
    pub fn module(&self) -> &Module<'c> {
        &self.module
    }

    /// The program, to change between stages.
    pub fn editor(&mut self) -> Editor<'_> {
        Editor::new(&mut self.module)
    }

    /// What it is being compiled for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Chooses what the stages to come compile for.
    pub fn set_target(&mut self, target: Target) {
        self.target = target;
    }

    /// Gives it a script of the `transform` dialect, for its [schedule stage](Stage::schedule).
    pub fn set_schedule(&mut self, schedule: Module<'c>) {
        self.schedule = Some(schedule);
    }

    /// The stage that it is at.
    pub fn stage(&self) -> Stage {
        self.stages[0]
    }

    /// The stage that comes next, if any does.
    pub fn next_stage(&self) -> Option<Stage> {
        self.stages.get(1).copied()
    }

    /// The program as text.
    pub fn text(&self) -> Result<String> {
        match self.language() {
            Language::LlvmIr => debug::to_llvm_ir(&self.module, &self.target),
            _ => Ok(print(&self.module)),
        }
    }

    /// Goes on to the next stage, and returns whether there was one.
    pub fn advance(&mut self) -> Result<bool> {
        if self.stages.len() == 1 {
            return Ok(false);
        }
        self.stages = &self.stages[1..];
        self.run_stage()?;
        Ok(true)
    }

    /// Goes on to the stage of that name.
    pub fn advance_to(&mut self, name: &str) -> Result {
        while self.stage().name != name {
            ensure!(self.advance()?, "no stage named `{name}` lies ahead");
        }
        Ok(())
    }

    /// Goes on to the last stage.
    pub fn finish(&mut self) -> Result {
        while self.advance()? {}
        Ok(())
    }

    /// Looks at the program at this stage and at each later one.
    pub fn map_stages<T>(mut self, mut look: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        let mut seen = vec![look(&self)?];
        while self.advance()? {
            seen.push(look(&self)?);
        }
        Ok(seen)
    }

    pub(crate) fn language(&self) -> Language {
        if self.stage().kind() == StageKind::LlvmIr { Language::LlvmIr } else { Language::Mlir }
    }

    fn run_stage(&mut self) -> Result {
        match self.stage() {
            stage if stage.kind() == StageKind::Schedule => self.run_schedule(),
            Stage { passes: "", .. } => Ok(()),
            Stage { passes, .. } => {
                let (outcome, remarks) = run_passes_with_remarks(&mut self.module, passes);
                remarks.iter().for_each(diagnostic::say_remark);
                outcome
            }
        }
    }

    fn run_schedule(&mut self) -> Result {
        let Hardware { vector_bytes, registers, cache } = self.target.cpu.hardware();
        let editor = Editor::new(&mut self.module);
        let set = |name, number: usize| editor.set_attribute(editor.root(), name, number as i64);
        set("target.vector_bytes", vector_bytes);
        set("target.registers", registers);
        set("target.cache", cache);
        set("target.threads", self.target.threads.get());
        let Some(schedule) = &self.schedule else { return Ok(()) };
        editor.set_attribute(editor.root(), "target.scheduled", ());
        drop(editor);
        apply_schedule(&mut self.module, schedule)
    }
}
