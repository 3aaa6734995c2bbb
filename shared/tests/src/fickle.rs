//! Every kind of callback. Each panics if its op's attribute `panics` names it.

use std::ops::{Range, RangeInclusive};

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::*;

use crate::*;

#[track_caller]
fn trip(op: Op, hook: &str) {
    assert_ne!(op.attribute::<String>("panics").as_deref(), Some(hook), "bang");
}

impl<'c> VerifyAllType<'c> for AllType<'c> {
    fn verify(
        _: i64,
        _: bool,
        text: String,
        _: f64,
        _: Type,
        _: UnitType,
        _: Colour,
        _: Attribute,
        _: melior::ir::AffineMap,
        _: Option<Type>,
        _: Option<u32>,
    ) -> Result {
        assert_ne!(text, "explosive", "bang");
        Ok(())
    }
}

impl<'c> InferTypes<'c> for FickleOpAdaptor<'c> {
    fn result_types(self) -> Result<Vec<Type<'c>>> {
        assert_ne!(self.panics().as_deref(), Some("types"), "bang");
        Ok(vec![self.x().r#type()])
    }
}

impl InferIntRanges for FickleOp<'_> {
    fn result_ranges(self, operands: &[RangeInclusive<i128>]) -> Vec<RangeInclusive<i128>> {
        trip(*self, "ranges");
        operands.to_vec()
    }
}

impl<'c> MemoryEffects<'c> for FickleOp<'c> {
    fn memory_effects(self) -> Vec<Effect<'c>> {
        trip(*self, "effects");
        Vec::new()
    }
}

impl Speculatable for FickleOp<'_> {
    fn is_speculatable(self) -> bool {
        trip(*self, "speculatable");
        true
    }
}

impl<'c> VerifySymbolUses<'c> for FickleOp<'c> {
    fn verify_symbol_uses(self, _: &dyn Fn(&Symbol) -> Option<Op<'c>>) -> Result {
        trip(*self, "symbols");
        Ok(())
    }
}

impl VerifyRegions for OnceOp<'_> {
    fn verify_regions(self) -> Result {
        trip(*self, "regions");
        Ok(())
    }
}

impl<'c> RegionBranch<'c> for OnceOp<'c> {
    fn successors_of(self, from: Option<Region<'c>>) -> Vec<Successor<'c>> {
        trip(*self, "successors");
        vec![if from.is_none() { Successor::Region(self.body(), 0) } else { Successor::Results }]
    }

    fn entry_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        trip(*self, "entry");
        0..0
    }
}

impl<'c> RegionTerminator<'c> for LeaveOp<'c> {
    fn passed_operands(self, _: Option<Region<'c>>) -> Range<usize> {
        trip(*self, "passed");
        0..self.attribute::<i64>("passes").unwrap_or(0) as usize
    }
}

impl<'c> PromotableAllocation<'c> for SlotOp<'c> {
    fn element_type(self) -> Option<Type<'c>> {
        trip(*self, "element");
        Some(0_i64.into_attribute(self.context()).r#type())
    }

    fn initial_value(self, b: &Builder<'c>) -> Value<'c> {
        trip(*self, "initial");
        NumberOp::build(b, 0, b.integer_type(64)).result()
    }
}

impl<'c> PromotableAccess<'c> for GetOp<'c> {
    fn access(self) -> Option<Access<'c>> {
        trip(*self, "access");
        Some(Access::Load(self.slot()))
    }
}

impl Cast for CastOp<'_> {
    fn can_cast(_: &[Type], to: &[Type]) -> bool {
        let width = melior::ir::r#type::IntegerType::try_from(to[0]).map(|it| it.width());
        assert_ne!(width, Ok(13), "bang");
        true
    }
}

impl Inline for TinyDialect {
    fn may_inline_op(op: Op) -> bool {
        trip(op, "inline");
        true
    }
}

impl TinyNatives for TinyDialect {
    fn is_for_drr(result: Value) -> bool {
        let op = result.defining_op().unwrap();
        trip(op, "constraint");
        op.attribute::<String>("panics").as_deref() == Some("helper")
    }

    fn spoil<'c>(_: &Builder<'c>, _: Value<'c>) -> Result<Value<'c>> {
        panic!("bang")
    }
}

/// Replaces each `tiny.fickle` by its operand, in PDLL.
pub struct Rewrite;

impl Pass for Rewrite {
    const NAME: &str = "rewrite-fickle";
    const DESCRIPTION: &str = "Apply patterns";
    const CREATES: &[Dialect] = &[upstream::PDL];
    const ANCHOR: &str = "func.func";

    fn run(function: &mut Editor) -> Result {
        assert!(function.root().parent().is_none() && function.root().next().is_none());
        fn root<'c>(arguments: &[Matched<'c>], hook: &str) -> Op<'c> {
            let &[Matched::Op(op)] = arguments else { unreachable!() };
            trip(op, hook);
            op
        }
        let pdll = include_pdll!("Tiny")
            .constraint("Check", |it| root(it, "pdll-constraint").operands().len() == 1)
            .helper("Find", |it| Some(Matched::Value(root(it, "pdll-helper").operand(0))));
        let patterns = Patterns::new().pdll(pdll).pattern::<Op>(9, |_, op| {
            trip(op, "pattern");
            Ok(None)
        });
        function.apply_greedily(&patterns)
    }
}

/// Counts the ops that a value has come through, on a lattice without a greatest height.
pub struct Analyze;

#[derive(Clone, PartialEq)]
pub struct Depth(u64);

impl Lattice for Depth {
    fn top() -> Self {
        Self(u64::MAX)
    }

    fn join(&self, other: &Self) -> Self {
        assert_ne!(other.0, 666, "bang");
        Self(self.0.max(other.0))
    }
}

impl ForwardAnalysis for Analyze {
    type Lattice = Depth;

    fn transfer(&self, op: Op, operands: &[Depth]) -> Option<Vec<Depth>> {
        trip(op, "transfer");
        let deepest = operands.iter().map(|it| it.0.saturating_add(1)).max();
        let depth = op.attribute::<i64>("depth").map(|it| it as u64).or(deepest);
        Some(vec![Depth(depth.unwrap_or(0)); op.results().len()])
    }

    fn start(&self, _: Value) -> Depth {
        Depth(0)
    }
}

impl Pass for Analyze {
    const NAME: &str = "analyze-depth";
    const DESCRIPTION: &str = "Say how deep each result is";
    const CREATES: &[Dialect] = &[];
    const ANCHOR: &str = "func.func";

    fn run(function: &mut Editor) -> Result {
        let facts = function.analyze(&Self)?;
        let end = function.root().children().pop().unwrap();
        for depth in end.operands().filter_map(|it| facts.of(it)) {
            end.remark(format!("depth {}", depth.0));
        }
        Ok(())
    }
}
