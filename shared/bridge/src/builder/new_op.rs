//! Making an op of any kind, by its name.

use melior::ir::operation::OperationBuilder;
use melior::ir::{Identifier, Region, RegionLike};

use crate::diagnostics::capture_here;
use crate::{Attribute, AttributeValue, Block, Builder, Op, Result, Type, Value};

impl<'c> Builder<'c> {
    /// Starts on an op of any kind. [`NewOp::insert`] finishes it.
    pub fn op<'b>(&'b self, name: &'b str) -> NewOp<'b, 'c> {
        NewOp {
            builder: self,
            name,
            operands: Vec::new(),
            attributes: Vec::new(),
            results: Vec::new(),
            regions: Vec::new(),
            successors: Vec::new(),
        }
    }
}

/// An op that is being put together.
#[must_use = "nothing is made until `insert` or `value` is called"]
pub struct NewOp<'b, 'c> {
    builder: &'b Builder<'c>,
    name: &'b str,
    operands: Vec<Value<'c>>,
    attributes: Vec<(Identifier<'c>, Attribute<'c>)>,
    results: Vec<Type<'c>>,
    regions: Vec<Region<'c>>,
    successors: Vec<Block<'c>>,
}

impl<'c> NewOp<'_, 'c> {
    /// Adds an operand.
    pub fn operand(self, value: impl Into<Value<'c>>) -> Self {
        self.operands([value])
    }

    /// Adds operands.
    pub fn operands(mut self, values: impl IntoIterator<Item: Into<Value<'c>>>) -> Self {
        self.operands.extend(values.into_iter().map(Into::into));
        self
    }

    /// Adds all the operands of an op with several variadic groups, which must record their sizes.
    pub fn operand_groups(self, groups: &[&[Value<'c>]]) -> Self {
        let sizes: Vec<_> = groups.iter().map(|group| group.len() as i32).collect();
        self.operands(groups.concat()).attribute("operandSegmentSizes", sizes)
    }

    /// Adds an attribute.
    pub fn attribute(mut self, name: &str, value: impl AttributeValue<'c>) -> Self {
        let context = self.builder.context();
        self.attributes.push((Identifier::new(context, name), value.into_attribute(context)));
        self
    }

    /// Adds an attribute if there is one.
    pub fn optional_attribute(self, name: &str, value: Option<impl AttributeValue<'c>>) -> Self {
        match value {
            Some(value) => self.attribute(name, value),
            None => self,
        }
    }

    /// Adds a result.
    pub fn result(self, r#type: impl Into<Type<'c>>) -> Self {
        self.results([r#type])
    }

    /// Adds results.
    pub fn results(mut self, types: impl IntoIterator<Item: Into<Type<'c>>>) -> Self {
        self.results.extend(types.into_iter().map(Into::into));
        self
    }

    /// Adds a region with one block, for [`Builder::enter`] to fill.
    pub fn region(mut self, arguments: &[Type<'c>]) -> Self {
        let arguments: Vec<_> = arguments.iter().map(|&it| (it, self.builder.location)).collect();
        let region = Region::new();
        region.append_block(melior::ir::Block::new(&arguments));
        self.regions.push(region);
        self
    }

    /// Adds a region without blocks, such as the body of an external function.
    pub fn empty_region(mut self) -> Self {
        self.regions.push(Region::new());
        self
    }

    /// Adds a block to which the op may branch.
    pub fn successor(mut self, block: Block<'c>) -> Self {
        self.builder.assert_may_touch(block.holder());
        self.successors.push(block);
        self
    }

    /// Makes the op. Panics if no loaded dialect has an op of its name.
    pub fn insert(self) -> Op<'c> {
        self.make(false).expect("only type inference can fail")
    }

    /// Makes an op that can infer the types of its results, and has been given none.
    pub fn infer(self) -> Result<Op<'c>> {
        capture_here(self.builder.context(), || self.make(true))
    }

    fn make(self, infers: bool) -> Option<Op<'c>> {
        let Self { builder, name, .. } = self;
        assert!(
            builder.context().is_registered_operation(name),
            "`{name}` is not known; is it spelled right, and its dialect in `CREATES`?"
        );
        builder.assert_may_touch(self.operands.iter().copied().filter_map(Op::owning));
        let successors: Vec<_> = self.successors.iter().map(|block| &*block.0).collect();
        let op = OperationBuilder::new(name, builder.location)
            .add_operands(&self.operands)
            .add_attributes(&self.attributes)
            .add_results(&self.results)
            .add_successors(&successors)
            .add_regions_vec(self.regions);
        let op = if infers { op.enable_result_type_inference() } else { op }.build().ok()?;
        // SAFETY: `into_raw` gives the op up.
        Some(unsafe { builder.insert(op.into_raw()) })
    }

    /// Makes the op with one result of the given type, and returns that result.
    pub fn value(self, r#type: impl Into<Type<'c>>) -> Value<'c> {
        self.result(r#type).insert().result(0)
    }
}
