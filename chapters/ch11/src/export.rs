//! From the `bril` dialect back to Bril. A block's arguments become `get`, and what a branch
//! passes becomes `set`.

use std::collections::HashMap;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Block, Module, Op, Result, Symbol, Value};

use crate::bril::{BrilOp, FuncOp, from_mlir};
use crate::syntax::{Code, Function, Instruction, Literal, Position, Program, Type};

/// The program that a verified module of `bril` ops stands for. It has no positions.
pub fn export(module: &Module) -> Result<Program> {
    let function = |op: Op| {
        let function = op.view().ok_or_else(|| op.error("is not a Bril function"))?;
        Exporter::default().function(function)
    };
    let functions = Op::root(module).children().into_iter().map(function).collect::<Result<_>>()?;
    Ok(Program { file: String::new(), functions })
}

#[derive(Default)]
struct Exporter<'c> {
    /// By the id of a value.
    numbers: HashMap<usize, usize>,
    labels: HashMap<Block<'c>, String>,
    code: Vec<Code>,
}

impl<'c> Exporter<'c> {
    // ANCHOR: function
    fn function(mut self, function: FuncOp<'c>) -> Result<Function> {
        let blocks = function.block_list();
        self.labels
            .extend(blocks.iter().enumerate().map(|(number, &it)| (it, format!("b{number}"))));
        let args = blocks[0]
            .arguments()
            .into_iter()
            .map(|it| Ok((self.name(it), from_mlir(it.r#type())?)));
        let args = args.collect::<Result<_>>()?;

        for (block, ops) in blocks.iter().zip(function.blocks()) {
            if *block != blocks[0] {
                self.code.push(Code::Label(self.labels[block].clone(), Position::default()));
                block
                    .arguments()
                    .into_iter()
                    .try_for_each(|it| self.push("get", &[], Some(it)).map(drop))?;
            }
            ops.into_iter().try_for_each(|op| self.op(op))?;
        }
        let r#type = function.result_type().map(from_mlir).transpose()?;
        Ok(Function {
            name: function.sym_name(),
            args,
            r#type,
            code: self.code,
            ..Function::default()
        })
    }

    fn op(&mut self, op: Op<'c>) -> Result {
        let (operands, result): (Vec<_>, _) = (op.operands().collect(), op.results().next());
        match op.view().ok_or_else(|| op.error("is not a Bril instruction"))? {
            BrilOp::Jmp(_) => self.jump(op.successors()[0], &operands)?,
            BrilOp::Br(br) => self.branch(
                br.condition(),
                op.successors(),
                [br.true_operands(), br.false_operands()],
            )?,
            BrilOp::Const(it) => {
                self.constant(it.literal().expect("it is verified"), it.result())?
            }
            _ => {
                let callee = op.attribute::<Symbol>("callee").map(|it| it.0);
                self.push(&op.name()["bril.".len()..], &operands, result)?.funcs.extend(callee);
            }
        }
        Ok(())
    }

    fn jump(&mut self, to: Block<'c>, values: &[Value<'c>]) -> Result {
        self.set(to, values)?;
        self.push("jmp", &[], None)?.labels = vec![self.labels[&to].clone()];
        Ok(())
    }

    fn set(&mut self, block: Block<'c>, values: &[Value<'c>]) -> Result {
        block
            .arguments()
            .into_iter()
            .zip(values)
            .try_for_each(|(shadow, &it)| self.push("set", &[shadow, it], None).map(drop))
    }
    // ANCHOR_END: function

    /// Setting the shadows of the block that is not taken does no harm, unless it is the same block.
    /// Then the second way gets a block of its own.
    fn branch(
        &mut self,
        condition: Value<'c>,
        to: Vec<Block<'c>>,
        [yes, no]: [Vec<Value<'c>>; 2],
    ) -> Result {
        let detour = (to[0] == to[1] && yes != no).then(|| format!("else{}", self.code.len()));
        self.set(to[1], if detour.is_some() { &[] } else { &no })?;
        self.set(to[0], &yes)?;
        let labels = vec![
            self.labels[&to[0]].clone(),
            detour.clone().unwrap_or(self.labels[&to[1]].clone()),
        ];
        self.push("br", &[condition], None)?.labels = labels;
        detour.map_or(Ok(()), |label| {
            self.code.push(Code::Label(label, Position::default()));
            self.jump(to[1], &no)
        })
    }

    /// JSON has no infinities and no NaN, so those are written as their bits.
    fn constant(&mut self, literal: Literal, result: Value<'c>) -> Result {
        let constant = self.push("const", &[], Some(result))?;
        constant.value = Some(literal);
        if let Literal::Float(number) = literal
            && !number.is_finite()
        {
            let bits = format!("{}.bits", constant.dest.take().unwrap_or_default());
            (constant.dest, constant.r#type) = (Some(bits.clone()), Some(Type::Int));
            constant.value = Some(Literal::Int(number.to_bits() as i64));
            self.push("bits2float", &[], Some(result))?.args.push(bits);
        }
        Ok(())
    }

    fn push(
        &mut self,
        op: &str,
        args: &[Value<'c>],
        result: Option<Value<'c>>,
    ) -> Result<&mut Instruction> {
        let instruction = Instruction {
            op: op.to_owned(),
            args: args.iter().map(|&it| self.name(it)).collect(),
            dest: result.map(|it| self.name(it)),
            r#type: result.map(|it| from_mlir(it.r#type())).transpose()?,
            ..Instruction::default()
        };
        self.code.push(Code::Instruction(instruction));
        match self.code.last_mut() {
            Some(Code::Instruction(it)) => Ok(it),
            _ => unreachable!("it was just pushed"),
        }
    }

    fn name(&mut self, value: Value) -> String {
        let next = self.numbers.len();
        format!("v{}", self.numbers.entry(value.id()).or_insert(next))
    }
}
