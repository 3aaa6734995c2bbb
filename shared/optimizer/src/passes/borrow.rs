//! One-Shot Bufferize takes it that a function may overwrite its arguments. Ours only borrow them,
//! but for those that are donated.

use mountain_goat_bridge::melior::ir::Identifier;
use mountain_goat_bridge::melior::ir::attribute::DictionaryAttribute;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::upstream::BUFFERIZATION;
use mountain_goat_bridge::{
    Attribute, AttributeValue, Dialect, Editor, Function, Pass, Result, Type,
};

/// `--borrow-arguments`
pub struct BorrowArguments;

impl Pass for BorrowArguments {
    const NAME: &str = "borrow-arguments";
    const DESCRIPTION: &str = "Tell One-Shot Bufferize not to write to the arguments of functions";
    const CREATES: &[Dialect] = &[BUFFERIZATION];

    fn run(module: &mut Editor) -> Result {
        let context = module.root().context();
        let read_only =
            (Identifier::new(context, "bufferization.writable"), false.into_attribute(context));
        for function in module
            .root()
            .find_all::<Function>()
            .into_iter()
            .filter(|function| !function.is_external())
        {
            let old: Vec<Attribute> = function.attribute("arg_attrs").unwrap_or_default();
            let donated = mountain_goat_passes::donations(function)?;
            let marked = |(position, r#type): (usize, Type)| {
                let old =
                    old.get(position).and_then(|&old| DictionaryAttribute::try_from(old).ok());
                let mut entries: Vec<_> = old
                    .iter()
                    .flat_map(|old| (0..old.len()).flat_map(|entry| old.element(entry)))
                    .collect();
                let is_unmarked = entries.iter().all(|(name, _)| *name != read_only.0);
                let is_borrowed = donated.iter().all(|&(argument, _)| argument != position);
                entries.extend(
                    (r#type.is_tensor() && is_unmarked && is_borrowed).then_some(read_only),
                );
                DictionaryAttribute::new(context, &entries).into()
            };
            let types = function.argument_types();
            if types.iter().any(|r#type| r#type.is_tensor()) {
                let all: Vec<Attribute> = types.into_iter().enumerate().map(marked).collect();
                module.set_attribute(*function, "arg_attrs", all);
            }
        }
        Ok(())
    }
}
