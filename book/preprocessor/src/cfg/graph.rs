//! The blocks and branches of a function in MLIR or LLVM IR.

use crate::problem::Outcome;
use crate::select::{self, indentation};

/// A function's control flow. The first block is its entry.
pub struct Graph {
    pub blocks: Vec<Block>,
    pub edges: Vec<Edge>,
}

/// A basic block.
pub struct Block {
    /// The name and the arguments, such as `^bb1(%0: index)`.
    pub label: String,
    /// The ops, each with all its lines.
    pub ops: Vec<Vec<String>>,
}

/// A branch from one block to another, both by index.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// When the branch is taken, or nothing if it always is.
    pub condition: String,
}

impl Graph {
    /// Reads the function called `function` in `text`.
    pub fn parse(text: &str, function: &str) -> Outcome<Self> {
        let lines: Vec<_> = text.lines().collect();
        let [signature, body @ .., _] = &lines[select::function(&lines, function)?] else {
            return Err(format!("{function} has no body"));
        };
        let blocks = blocks(signature, body);

        let mut edges = Vec::new();
        for (from, block) in blocks.iter().enumerate() {
            let terminator = block.ops.last().map_or(&[][..], Vec::as_slice);
            for (name, condition) in branches(terminator) {
                let to = blocks.iter().position(|block| block.name() == name);
                let to = to.ok_or(format!("{function} branches to `{name}`, which it lacks"))?;
                edges.push(Edge { from, to, condition: condition.to_owned() });
            }
        }
        Ok(Self { blocks, edges })
    }

    /// The blocks that `block` branches to, in the order of its terminator.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.edges.iter().filter(move |edge| edge.from == block).map(|edge| edge.to)
    }
}

impl Block {
    fn name(&self) -> &str {
        identifier(self.label.trim_start_matches('^'))
    }
}

/// Splits a function's body. Labels line up with the signature, and ops are indented by two.
fn blocks(signature: &str, body: &[&str]) -> Vec<Block> {
    let margin = indentation(signature);
    let mut blocks = Vec::new();
    let mut block = Block { label: entry_label(signature), ops: Vec::new() };
    for line in body.iter().filter(|line| !line.trim().is_empty()) {
        if indentation(line) <= margin {
            let label = line.split("//").flat_map(|code| code.split(';')).next().unwrap_or(line);
            let label = label.trim().trim_end_matches(':').to_owned();
            let previous = std::mem::replace(&mut block, Block { label, ops: Vec::new() });
            // An entry block with a label of its own needs no made-up one.
            blocks.extend(Some(previous).filter(|block| !block.ops.is_empty()));
            continue;
        }
        let text = line.get(margin + 2..).unwrap_or(line.trim()).to_owned();
        match block.ops.last_mut() {
            Some(op) if text.starts_with([' ', '}', ']', '^']) => op.push(text),
            _ => block.ops.push(vec![text]),
        }
    }
    blocks.push(block);
    blocks
}

/// The printer leaves out the entry block's label. Its arguments are the function's.
fn entry_label(signature: &str) -> String {
    let rest = &signature[signature.find('@').unwrap_or(0)..];
    let rest = &rest[rest.find('(').unwrap_or(0)..];
    let mut depth = 0;
    let end = rest.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    match &rest[..end.map_or(0, |end| end + 1)] {
        "()" => "entry".to_owned(),
        arguments => format!("entry{arguments}"),
    }
}

/// The blocks that a terminator names, each with the condition for going there.
fn branches(terminator: &[String]) -> Vec<(&str, &str)> {
    let mut branches = Vec::new();
    for line in terminator {
        let names = line.split('^').skip(1).chain(line.split("label %").skip(1));
        branches.extend(names.map(|rest| (identifier(rest), case(line))));
    }
    match (terminator.len(), branches.as_slice()) {
        (1, &[(only, _)]) => vec![(only, "")],
        (1, &[(then, _), (otherwise, _)]) => vec![(then, "true"), (otherwise, "false")],
        _ => branches,
    }
}

/// The value on a line of a switch: `42: ^bb1` in MLIR, and `i32 42, label %1` in LLVM IR.
fn case(line: &str) -> &str {
    if line.starts_with("switch") {
        return "default";
    }
    let value = line.split([':', ',']).next().unwrap_or_default();
    value.split_whitespace().last().unwrap_or_default()
}

fn identifier(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_.$-".contains(c));
    &text[..end.unwrap_or(text.len())]
}
