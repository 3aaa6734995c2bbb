//! A program's way through the stages.

use std::collections::HashSet;
use std::mem::take;

use mountain_goat_bridge::{
    Dense, Editor, Module, Note, Op, Place, Result, Stage, StageKind, apply_schedule, ensure,
    print, print_lines, run_passes_with_remarks,
};
use mountain_goat_explorer::Language;
use mountain_goat_runtime::{Hardware, Target, debug, without_weights};

use crate::diagnostic;

/// A program at some stage of a pipeline.
pub struct Compilation<'c> {
    module: Module<'c>,
    /// The stage that the module is at, and those to come.
    stages: &'c [Stage],
    target: Target,
    schedule: Option<Module<'c>>,
    /// What the quiet stages have said and is yet to be printed, if that is wanted.
    held_remarks: Option<Vec<Note>>,
}

impl<'c> Compilation<'c> {
    /// Takes a module to the first of some stages that is MLIR.
    pub fn new(module: Module<'c>, stages: &'c [Stage]) -> Result<Self> {
        let stages =
            &stages[stages.iter().take_while(|it| it.kind() == StageKind::Source).count()..];
        ensure!(!stages.is_empty(), "a pipeline needs a stage");
        let mut compilation =
            Self { module, stages, target: Target::default(), schedule: None, held_remarks: None };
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

    /// Has it print the remarks of [quiet](Stage::quiet) stages too.
    pub fn show_all_remarks(&mut self) {
        self.held_remarks = Some(Vec::new());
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

    /// [`text`](Self::text), without the bytes of resources. A last line says so, if there are any.
    pub fn text_without_resources(&self) -> Result<String> {
        const LEFT_OUT: &str =
            "The weights are left out here. `--emit STAGE -o FILE` writes them too.";
        let holds_one = |op: Op| {
            op.attributes().into_iter().any(|(_, it)| Dense::of(it).is_some_and(Dense::is_resource))
        };
        if !Op::root(&self.module).descendants().into_iter().any(holds_one) {
            return self.text();
        } else if self.language() == Language::LlvmIr {
            let module = without_weights(&self.module);
            return Ok(format!("{}; {LEFT_OUT}\n", debug::to_llvm_ir(&module, &self.target)?));
        }
        let lines = print_lines(&self.module).into_iter().map(|(line, _)| line + "\n");
        Ok(format!("{}// {LEFT_OUT}\n", String::from_iter(lines)))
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
        self.say_held_remarks();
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
            stage => {
                let (outcome, remarks) = run_passes_with_remarks(&mut self.module, stage.passes);
                match &mut self.held_remarks {
                    _ if !stage.is_quiet() => remarks.iter().for_each(diagnostic::say_remark),
                    Some(held) => held.extend(remarks),
                    None => {}
                }
                if outcome.is_err() || !self.next_stage().is_some_and(Stage::is_quiet) {
                    self.say_held_remarks();
                }
                outcome
            }
        }
    }

    /// In the order of the source, so that all that has happened to one op stands together.
    fn say_held_remarks(&mut self) {
        let mut held = self.held_remarks.as_mut().map(take).unwrap_or_default();
        // Upstream drops the locations of constants, and then nothing tells which op is meant.
        held.retain(|note| note.place.is_some());
        held.sort_by_key(|note| note.place.as_ref().map(|place| (place.line, place.column)));
        let mut said = HashSet::new();
        held.retain(|note| {
            said.insert((note.message.clone(), note.place.as_ref().map(Place::to_string)))
        });
        held.iter().for_each(diagnostic::say_remark);
    }

    fn run_schedule(&mut self) -> Result {
        let Hardware { vector_bytes, registers, cache } = self.target.cpu.hardware();
        let editor = Editor::new(&mut self.module);
        let set = |name, number: usize| editor.set_attribute(editor.root(), name, number as i64);
        set("target.vector_bytes", vector_bytes);
        set("target.registers", registers);
        set("target.cache", cache);
        set("target.threads", self.target.threads.get());
        if self.target.debug_info {
            editor.set_attribute(editor.root(), "target.debug", ());
        }
        if self.target.timers {
            editor.set_attribute(editor.root(), "target.profile", ());
        }
        let Some(schedule) = &self.schedule else { return Ok(()) };
        editor.set_attribute(editor.root(), "target.scheduled", ());
        drop(editor);
        apply_schedule(&mut self.module, schedule)
    }
}
