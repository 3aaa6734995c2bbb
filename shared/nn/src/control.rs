//! The ops that have regions: how to write them, and what they must obey.

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{
    Context, Region, Result, Shaped, Type, Value, VerifyRegions, bail, ensure,
};

use crate::build::values;
use crate::types::tensor_type;
use crate::verify::{check_types, expect_flag};
use crate::{IfOp, Net, ScanOp, Term, YieldOp, dims, element, shapes};

impl<'c> Term<'c> {
    /// `nn.scan`. `step` gets a slice of this tensor and the states, and gives the next states.
    pub fn scan(
        self,
        initial: &[Self],
        backwards: bool,
        step: impl FnOnce(Self, &[Self]) -> Result<Vec<Self>>,
    ) -> Result<Vec<Self>> {
        let (b, initial) = (&self.net.0, values(initial));
        let Signature { arguments, results } =
            Signature::of_scan(*self.value, &initial, b.context())?;
        let op = ScanOp::build(b, self.value, &initial, backwards, &results, &arguments);
        let (inside, arguments) = b.inside_region(op.body());
        let arguments = Net(inside).terms(arguments);
        YieldOp::build(&inside, &values(&step(arguments[0], &arguments[1..])?));
        op.verify_regions()?;
        Ok(self.net.terms(op.results()))
    }
}

impl<'c> Net<'c> {
    fn terms(self, values: impl IntoIterator<Item = Value<'c>>) -> Vec<Term<'c>> {
        values.into_iter().map(|value| self.term(Shaped::new(value))).collect()
    }
}

/// The types of a body's arguments, and of its op's results.
struct Signature<'c> {
    arguments: Vec<Type<'c>>,
    results: Vec<Type<'c>>,
}

impl<'c> Signature<'c> {
    fn of_scan(sequence: Value<'c>, initial: &[Value<'c>], context: &'c Context) -> Result<Self> {
        let whole = dims(sequence);
        let Some((&length, slice)) = whole.split_first() else {
            bail!("needs a sequence with an axis");
        };
        let history = |&state: &Value<'c>| {
            let sizes = [vec![length], dims(state)].concat();
            shapes::check_sizes(&sizes)?;
            Ok(*tensor_type(context, element(state), &sizes))
        };
        let slice = *tensor_type(context, element(sequence), slice);
        Ok(Self {
            arguments: [vec![slice], types(initial.iter().copied())].concat(),
            results: initial.iter().map(history).collect::<Result<_>>()?,
        })
    }
}

impl VerifyRegions for ScanOp<'_> {
    fn verify_regions(self) -> Result {
        check_types(*self)?;
        let initial: Vec<_> = self.operands().skip(1).collect();
        let wanted = Signature::of_scan(self.operand(0), &initial, self.context())?;
        expect_types("a body that takes", types(self.body().arguments()), &wanted.arguments)?;
        expect_types("results of", types(self.results()), &wanted.results)?;
        expect_yield(self.body(), &types(initial))
    }
}

impl VerifyRegions for IfOp<'_> {
    fn verify_regions(self) -> Result {
        check_types(*self)?;
        expect_flag(self.condition())?;
        let results = types(self.results());
        self.regions().into_iter().try_for_each(|branch| expect_yield(branch, &results))
    }
}

fn expect_yield<'c>(region: Region<'c>, wanted: &[Type<'c>]) -> Result {
    match region.entry().terminator().and_then(YieldOp::of) {
        Some(end) => expect_types("each region to yield", types(end.operands()), wanted),
        None => bail!("has a region that must end in `nn.yield`"),
    }
}

fn expect_types<'c>(what: &str, actual: Vec<Type<'c>>, wanted: &[Type<'c>]) -> Result {
    let list = |types: &[Type]| Vec::from_iter(types.iter().map(Type::to_string)).join(", ");
    ensure!(actual == wanted, "needs {what} ({}), but has ({})", list(wanted), list(&actual));
    Ok(())
}

fn types<'c>(values: impl IntoIterator<Item = Value<'c>>) -> Vec<Type<'c>> {
    values.into_iter().map(|value| value.r#type()).collect()
}
