//! `llama.toy`, given the types of one checkpoint.

use ch12::toy::Array;
use mountain_goat_bridge::{Context, Editor, Module, Result, ensure};
use mountain_goat_driver::{Source, donate};
use mountain_goat_runtime::{Target, jit_function};
use mountain_goat_tensor::{DType, Function, Names};
use nn::{Dim, shapes};

use crate::weights::{self, Weights};
use crate::{chapter, language};

/// The text of `llama.toy`.
pub const LLAMA: &str = include_str!("../llama.toy");

/// The function that a model is.
pub const ENTRY: &str = "main";

/// `llama.toy`, or a program that takes and returns the same.
pub struct Llama {
    pub source: Source,
    pub tree: ch12::syntax::Program,
}

impl Llama {
    pub fn built_in() -> Result<Self> {
        Self::parse(Source::new("llama.toy", LLAMA)?)
    }

    pub fn parse(source: Source) -> Result<Self> {
        Ok(Self { tree: ch12::parse(&source, &language())?, source })
    }

    pub fn names(&self) -> Names {
        Names::new(ch12::tensor_names(&self.tree, ENTRY), Vec::new())
    }

    /// The keys and the values, which come after the weights.
    pub fn donated(&self) -> Vec<String> {
        self.names().arguments.into_iter().skip(weights::COUNT).take(2).collect()
    }

    // ANCHOR: import
    /// The weights have sizes that are numbers. The others have names, and so stay dynamic.
    pub fn import<'c>(&self, context: &'c Context, weights: &Weights) -> Result<Module<'c>> {
        let config = weights.config();
        let known =
            |(dtype, shape): (DType, Vec<usize>)| Array::holding(dtype, shapes::all(&shape));
        let cache = [
            config.layers.into(),
            config.key_heads.into(),
            Dim::named("room"),
            config.width.into(),
        ];

        let mut inputs = Vec::from_iter(weights.types().into_iter().map(known));
        inputs.extend([(); 2].map(|()| Array::holding(DType::F32, cache.to_vec())));
        inputs.extend(
            ["seen", "fresh"].map(|name| Array::holding(DType::I32, vec![Dim::named(name)])),
        );
        // ANCHOR_END: import

        let mut module = ch12::import(context, &self.tree, &language())?;
        ensure!(
            self.names().arguments.len() == inputs.len(),
            "{} must have a `{ENTRY}` with the parameters that it has in llama.toy",
            self.source.name()
        );
        ch12::specialize(&Editor::new(&mut module), ENTRY, Some(&inputs))?;
        Ok(module)
    }

    /// What the driver does for the command line.
    pub fn compile(&self, weights: &Weights, target: &Target) -> Result<Function> {
        let chapter = chapter();
        let context = chapter.context();
        let (mut program, entry) =
            chapter.start_call(self.import(&context, weights)?, ENTRY, target)?;
        let entry = donate(&mut program, entry.named(self.names()), &self.donated())?;
        program.finish()?;
        jit_function(program.module(), &entry, target)
    }
}
