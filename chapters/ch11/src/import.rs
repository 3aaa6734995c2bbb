//! From a Bril program to the `bril` dialect.

use mountain_goat_bridge::melior::ir::r#type::FunctionType;
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Block, Builder, Context, Editor, Location, Module, Result, Symbol, Type, Value, verify,
};

use crate::bril::{self, to_attribute, to_mlir};
use crate::profile::INSTRUCTIONS;
use crate::ssa::{self, Definition, Ssa, ValueId};
use crate::syntax::{self, Function, Instruction, Position, Program};

/// Puts each function into SSA form, and verifies the result.
pub fn import<'c>(context: &'c Context, program: &Program) -> Result<Module<'c>> {
    import_with(context, program, false)
}

/// With `counts`, each terminator also says how many of the source's instructions its block has.
pub fn import_with<'c>(
    context: &'c Context,
    program: &Program,
    counts: bool,
) -> Result<Module<'c>> {
    context.get_or_load_dialect(bril::DIALECT.name());
    // Nothing in the text stands for the module. MLIR's own parser says line 0 for that too.
    let mut module = Module::new(Location::new(context, &program.file, 0, 0));
    let editor = Editor::new(&mut module);
    for function in &program.functions {
        let ssa = Ssa::of(function);
        let types = ssa::types(&program.file, function, &ssa)?;
        let (values, may_be_unassigned) = (vec![None; types.len()], ssa.may_be_unassigned());
        Importer {
            file: &program.file,
            function,
            is_result_ignored: function.name == "main" && !program.calls("main"),
            counts,
            ssa: &ssa,
            types,
            may_be_unassigned,
            values,
            blocks: Vec::new(),
        }
        .write(&editor.append())?;
    }
    drop(editor);
    verify(&module).map(|()| module)
}

struct Importer<'a, 'c> {
    file: &'a str,
    function: &'a Function,
    is_result_ignored: bool,
    counts: bool,
    ssa: &'a Ssa<'a>,
    /// These three by value.
    types: Vec<Option<&'a syntax::Type>>,
    may_be_unassigned: Vec<bool>,
    values: Vec<Option<Value<'c>>>,
    blocks: Vec<Block<'c>>,
}

impl<'c> Importer<'_, 'c> {
    fn write(&mut self, module: &Builder<'c>) -> Result {
        let (b, function) = (self.at(module, self.function.position), self.function);
        let arguments: Vec<_> =
            function.args.iter().map(|it| to_mlir(b.context(), &it.1)).collect();
        let results = Vec::from_iter(function.r#type.iter().map(|it| to_mlir(b.context(), it)));
        let op = b
            .op("bril.func")
            .attribute("sym_name", function.name.clone())
            .attribute(
                "function_type",
                Type::from(FunctionType::new(b.context(), &arguments, &results)),
            )
            .region(&arguments)
            .insert();
        let (b, parameters) = b.enter(op, 0);
        for (value, (_, definition)) in self.values.iter_mut().zip(&self.ssa.values) {
            if let Definition::Parameter(index) = *definition {
                *value = Some(parameters[index]);
            }
        }

        // Every block must exist before a branch can name it.
        self.blocks.push(b.block());
        for (block, node) in self.ssa.blocks.iter().zip(&self.ssa.graph.blocks).skip(1) {
            let types = block.arguments.iter().map(|&it| self.type_of(&b, it, node.position));
            let new = self.at(&b, node.position).new_block(&types.collect::<Result<Vec<_>>>()?);
            block
                .arguments
                .iter()
                .zip(new.arguments())
                .for_each(|(&id, it)| self.values[id] = Some(it));
            self.blocks.push(new);
        }
        for (number, _) in self.ssa.graph.depth_first() {
            self.block(&b.at_end(self.blocks[number]), number)?;
        }
        Ok(())
    }

    fn block(&mut self, b: &Builder<'c>, number: usize) -> Result {
        let (node, block) = (&self.ssa.graph.blocks[number], &self.ssa.blocks[number]);
        let mut last_operands = Vec::new();
        for (&instruction, (ids, result)) in node.instructions.iter().zip(&block.steps) {
            let (b, position) = (self.at(b, instruction.position), instruction.position);
            let operands = ids
                .iter()
                .map(|&it| self.value(&b, it, None, position))
                .collect::<Result<Vec<_>>>()?;
            match (&*instruction.op, *result) {
                ("jmp" | "br" | "ret", _) => last_operands = operands,
                // These two only rename, unless they may meet a variable without a value.
                ("get" | "set", Some(result))
                    if !self.may_be_unassigned[ids[0]]
                        && self.types[result] == self.types[ids[0]] =>
                {
                    self.values[result] = Some(operands[0]);
                }
                (_, result) => {
                    let r#type = result.map(|it| self.type_of(&b, it, position)).transpose()?;
                    let made = write_instruction(&b, instruction, operands, r#type);
                    result.into_iter().for_each(|it| self.values[it] = made);
                }
            }
        }
        let last = node.instructions.last().map_or(node.position, |it| it.position);
        self.terminator(&self.at(b, last), number, last_operands)
    }

    /// A block that falls through gets a jump, and the last one a return.
    fn terminator(&self, b: &Builder<'c>, number: usize, operands: Vec<Value<'c>>) -> Result {
        let (node, mut passed) = (&self.ssa.graph.blocks[number], Vec::new());
        for (ids, &successor) in self.ssa.blocks[number].passes.iter().zip(&node.successors) {
            let pairs = ids.iter().zip(self.blocks[successor].arguments());
            passed.push(
                pairs
                    .map(|(&it, to)| self.value(b, it, Some(to.r#type()), node.position))
                    .collect::<Result<Vec<_>>>()?,
            );
        }
        // Each block but the first has a label.
        let labelled = b.with_label(self.at(b, node.position).location());
        let end = if number > 0 { &labelled } else { b };
        let op = match &passed[..] {
            [] if operands.is_empty() => end.op("bril.ret").operands(self.ignored_result(b)),
            [] => end.op("bril.ret").operands(operands),
            [only] => end.op("bril.jmp").operands(only.iter().copied()),
            [yes, no, ..] => end.op("bril.br").operand_groups(&[&operands, yes, no]),
        };
        let count = self.counts.then_some(node.instructions.len() as i64);
        let op = op.optional_attribute(INSTRUCTIONS, count);
        node.successors.iter().fold(op, |op, &it| op.successor(self.blocks[it])).insert();
        Ok(())
    }

    /// A `@main` that nothing calls may fall off its end though it has a type.
    fn ignored_result(&self, b: &Builder<'c>) -> Option<Value<'c>> {
        let r#type = self.function.r#type.as_ref().filter(|_| self.is_result_ignored)?;
        Some(bril::constant(b, r#type.zero()?))
    }

    /// A variable without a value gets a `bril.undef` where it is used, of the type that is wanted.
    fn value(
        &self,
        b: &Builder<'c>,
        id: ValueId,
        wanted: Option<Type<'c>>,
        at: Position,
    ) -> Result<Value<'c>> {
        let (variable, Definition::Unassigned) = &self.ssa.values[id] else {
            return Ok(self.values[id].expect("a block is written after those that dominate it"));
        };
        let r#type = wanted.map_or_else(|| self.type_of(b, id, at), Ok)?;
        Ok(b.op("bril.undef").attribute("unassigned", variable.name().to_owned()).value(r#type))
    }

    fn type_of(&self, b: &Builder<'c>, id: ValueId, at: Position) -> Result<Type<'c>> {
        let undefined = || {
            at.error(
                self.file,
                format!("the variable `{}` is never defined", self.ssa.values[id].0.name()),
            )
        };
        self.types[id].map(|it| to_mlir(b.context(), it)).ok_or_else(undefined)
    }

    fn at(&self, b: &Builder<'c>, Position(line, column): Position) -> Builder<'c> {
        b.with_location(Location::new(b.context(), self.file, line, column))
    }
}

/// An instruction is the op of the same name.
fn write_instruction<'c>(
    b: &Builder<'c>,
    it: &Instruction,
    operands: Vec<Value<'c>>,
    result: Option<Type<'c>>,
) -> Option<Value<'c>> {
    let name = if ["get", "set"].contains(&&*it.op) {
        "bril.id".to_owned()
    } else {
        format!("bril.{}", it.op)
    };
    let op = b
        .op(&name)
        .operands(operands)
        .optional_attribute(
            "value",
            it.value.filter(|_| it.op == "const").map(|it| to_attribute(b.context(), it)),
        )
        .optional_attribute("callee", it.funcs.first().cloned().map(Symbol))
        .results(result);
    op.insert().results().next()
}
