//! Out of SSA form: from the `bril` dialect to Bril that has no `get`, `set` or `undef`.

mod copies;
mod layout;
mod variables;

use ch11::bril::{BrilOp, FuncOp, from_mlir};
use ch11::syntax::{Function, Instruction, Literal, Program, Type};
use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Editor, Module, Op, Pass, Result, Symbol, Value, duplicate};

use crate::edges::Edge;
use crate::graph::{Graph, Node};
use crate::loops::Loops;
use crate::split::SplitEdges;
use copies::{Assignment, in_sequence};
use layout::{Exit, Piece};
use variables::Variables;

/// The program that a module stands for, at any of the [stages](crate::OPTIMIZING) from `guarded` on.
pub fn export(module: &Module) -> Result<Program> {
    let mut copy = duplicate(module);
    let mut module = Editor::new(&mut copy);
    SplitEdges::run(&mut module)?;
    let function = |op: Op| {
        let function: FuncOp = op.view().ok_or_else(|| op.error("is not a Bril function"))?;
        let Listing { args, code, .. } = Listing::of(&Graph::of(&module, function))?;
        let r#type = function.result_type().map(from_mlir).transpose()?;
        Ok(Function { name: function.sym_name(), args, r#type, code, ..Function::default() })
    };
    let functions = module.root().children().into_iter().map(function).collect::<Result<_>>()?;
    Ok(Program { file: String::new(), functions })
}

/// A function's body as Bril.
pub struct Listing {
    args: Vec<(String, Type)>,
    code: Vec<ch11::syntax::Code>,
    /// For each node of the graph, how many instructions are executed on the way through it.
    pub counts: Vec<usize>,
}

impl Listing {
    /// The graph's edges must have been split.
    pub fn of(graph: &Graph) -> Result<Self> {
        let loops = Loops::of(graph);
        let mut writer = Writer { graph, variables: Variables::coalesce(graph, &loops) };
        let parameters = graph.nodes[0].block.arguments().into_iter();
        let args = parameters.map(|it| writer.declare(it)).collect::<Result<_>>()?;
        let pieces = graph.nodes.iter().map(|node| writer.piece(node, loops.frequency(node.block)));
        let (code, counts) = layout::lay_out(pieces.collect::<Result<_>>()?);
        Ok(Self { args, code, counts })
    }
}

struct Writer<'g, 'c> {
    graph: &'g Graph<'c>,
    variables: Variables<'c>,
}

impl<'c> Writer<'_, 'c> {
    fn piece(&mut self, node: &Node<'c>, frequency: f64) -> Result<Piece> {
        let mut code = Vec::new();
        for op in node.block.ops().into_iter().filter(|&op| op != node.terminator) {
            code.extend(self.instructions(op)?);
        }
        let edges: Vec<_> = Edge::leaving(node.terminator).collect();
        let graph = self.graph;
        let target = |edge: Edge<'c>| graph[edge.target()].number;
        let exit = match (&edges[..], node.terminator.operands().next()) {
            (&[edge], _) => {
                code.extend(self.copies(edge)?);
                Exit::Jump(target(edge))
            }
            (&[yes, no], Some(condition)) => {
                Exit::Branch(self.variables.name(condition), [yes, no].map(target))
            }
            (_, Some(value)) => Exit::Return(self.variables.name(value)),
            (_, None) => Exit::Jump(graph.nodes.len()),
        };
        Ok(Piece { code, exit, frequency })
    }

    /// What takes the place of a jump's operands.
    fn copies(&mut self, edge: Edge<'c>) -> Result<Vec<Instruction>> {
        let mut all = Vec::new();
        for (argument, value) in edge.target().arguments().into_iter().zip(edge.passed()) {
            let (to, r#type) = self.declare(argument)?;
            all.push(Assignment { to, r#type, from: self.variables.name(value) });
        }
        Ok(in_sequence(all).into_iter().map(Assignment::into_instruction).collect())
    }

    fn instructions(&mut self, op: Op<'c>) -> Result<Vec<Instruction>> {
        let view = op.view().ok_or_else(|| op.error("is not a Bril instruction"))?;
        let (dest, r#type) = op.results().next().map(|it| self.declare(it)).transpose()?.unzip();
        let plain = Instruction {
            op: op.name()["bril.".len()..].to_owned(),
            dest,
            r#type,
            args: op.operands().map(|operand| self.variables.name(operand)).collect(),
            funcs: op.attribute("callee").map(|Symbol(name)| name).into_iter().collect(),
            ..Instruction::default()
        };
        Ok(match view {
            BrilOp::Const(constant) => with_literal(plain, constant.literal()),
            // A variable that is only ever a copy of itself has a type, and no value.
            BrilOp::Undef(undef) => {
                let name = format!("{}.unassigned", undef.unassigned().unwrap_or("undef".into()));
                let copy = |to| Assignment { to, r#type: Type::Int, from: name.clone() };
                let both = [name.clone()].into_iter().chain(plain.dest);
                both.map(|to| copy(to).into_instruction()).collect()
            }
            _ => vec![plain],
        })
    }

    fn declare(&mut self, value: Value<'c>) -> Result<(String, Type)> {
        Ok((self.variables.name(value), from_mlir(value.r#type())?))
    }
}

/// JSON has no infinities and no NaN, so those are written as their bits.
fn with_literal(constant: Instruction, value: Option<Literal>) -> Vec<Instruction> {
    let bits = match value {
        Some(Literal::Float(number)) if !number.is_finite() => {
            Literal::Int(number.to_bits() as i64)
        }
        _ => return vec![Instruction { value, ..constant }],
    };
    let (dest, args) = (Some("bits".to_owned()), vec!["bits".to_owned()]);
    vec![
        Instruction { dest, r#type: Some(Type::Int), value: Some(bits), ..constant.clone() },
        Instruction { op: "bits2float".to_owned(), args, ..constant },
    ]
}
