//! `If`. Its inputs are the condition, what the first branch gives, and what the second gives.

use std::iter::zip;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Result, Shaped, VerifyRegions, bail, ensure};
use mountain_goat_tensor::{DType, Tensor};
use nn::{Dim, IfOp, Net, Number, Term, YieldOp};

use super::body::Body;
use super::elementwise::boolean;
use super::formulas::{cannot_stay, elements_of};
use super::order::Step;
use crate::onnx::{BRANCHES, Node};

impl<'c> Body<'_, 'c> {
    /// Exporters mostly branch on a shape, and the other branch may then make no sense. So if the
    /// condition is known, only one is imported.
    pub(super) fn branch(
        &mut self,
        net: Net<'c>,
        node: &Node,
        branches: &[Vec<Step>; 2],
    ) -> Result<Vec<Term<'c>>> {
        let is_known = |name: &str| BRANCHES.contains(&name) || name.starts_with("__");
        if let Some((name, _)) = node.attributes.iter().find(|it| !is_known(&it.0)) {
            bail!("has the attribute `{name}`, which is not supported");
        }
        let count = node.outputs.len();
        ensure!(node.inputs.len() == 1 + 2 * count, "lacks its branches");
        let condition = boolean(self.term(net, &node.inputs[0])?)?.scalar()?;
        let sides =
            [0, 1].map(|side| (&branches[side][..], &node.inputs[1 + side * count..][..count]));
        if let Some(known) = self.known.constant(condition) {
            return self.side(net, sides[taken(&known)]);
        }

        let formula = elements_of(condition, |it| self.known.constant(it)).map(|all| all[0]);
        let undecided = |formula| cannot_stay(formula, "its condition");

        // The results' types are known once the branches are written.
        let op =
            IfOp::build(&net.0, condition.value, &vec![*condition.value.shape(); count], &[], &[]);
        let insides = [op.then(), op.otherwise()].map(|region| Net(net.0.inside_region(region).0));
        let mut outputs = [Vec::new(), Vec::new()];
        for side in 0..2 {
            let imported = self.side(insides[side], sides[side]);
            outputs[side] = imported.map_err(|error| formula.map_or(error, undecided))?;
            self.known.forget();
        }
        let [first, second] = outputs.each_ref().map(|terms| terms.iter().map(|it| it.sizes()));
        let differ = first.ne(second);
        if let Some(formula) = formula.filter(|_| differ) {
            return Err(undecided(formula));
        } else if differ && let Some(given) = self.known.for_given_inputs(condition) {
            let side = taken(&given);
            outputs[1 - side] = refuse(insides[1 - side], &outputs[side])?;
        }
        for (inside, terms) in zip(insides, outputs) {
            let given = Vec::from_iter(terms.iter().map(|term| *term.value));
            YieldOp::build(&inside.0, &given);
            zip(op.results(), given)
                .for_each(|(result, it)| self.editor.set_type(result, it.r#type()));
        }
        op.verify_regions().or_else(|error| {
            bail!("has a condition that is not known at compile time, so it {error}")
        })?;
        Ok(op.results().map(|result| net.term(Shaped::new(result))).collect())
    }

    /// Imports one branch, whose values no later node may see.
    fn side(
        &mut self,
        net: Net<'c>,
        (steps, outputs): (&[Step], &[String]),
    ) -> Result<Vec<Term<'c>>> {
        self.add(&net.0, steps)?;
        let outputs = outputs.iter().map(|name| self.term(net, name)).collect();
        for name in steps.iter().flat_map(|step| &self.import.model.nodes[step.node].outputs) {
            self.values.remove(&**name);
        }
        outputs
    }
}

/// The number of the branch that a condition chooses.
fn taken(condition: &Tensor) -> usize {
    usize::from(condition.at(&[]) == Number::Integer(0))
}

/// Branches that give different shapes cannot both be compiled. The one that the given inputs do not
/// take fails, and gives tensors like the other's for form's sake.
fn refuse<'c>(inside: Net<'c>, like: &[Term]) -> Result<Vec<Term<'c>>> {
    let zeros = |element, sizes: &[Dim]| inside.filled(element, sizes, Number::Integer(0));
    let complaint = "the model was compiled for the other branch, which gives other shapes";
    zeros(DType::Bool, &[])?.expect_all(complaint.to_owned())?;
    like.iter().map(|term| zeros(term.element(), &term.sizes())).collect()
}
