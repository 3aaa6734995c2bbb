//! Whole loop nests as single ops: the `linalg` dialect, on tensors.

use melior::ir::ValueLike;

use crate::{Attribute, AttributeValue, Builder, IndexingMap, Shaped, Value};

/// A tensor, and the element of it that each step of a loop nest touches.
pub type Indexed<'c> = (Shaped<'c>, IndexingMap);

impl<'c> Builder<'c> {
    /// `linalg.generic ins(%inputs) outs(%outputs)`. `body` gets an element of each input and each
    /// output, and returns a new element for each output. A loop that moves no output is a reduction.
    pub fn generic(
        &self,
        inputs: &[Indexed<'c>],
        outputs: &[Indexed<'c>],
        body: impl FnOnce(&Self, &[Value<'c>]) -> Vec<Value<'c>>,
    ) -> Vec<Shaped<'c>> {
        let context = self.context();
        let iterator = |r#loop| {
            let text = match outputs.iter().any(|(_, map)| map.uses(r#loop)) {
                true => "#linalg.iterator_type<parallel>",
                false => "#linalg.iterator_type<reduction>",
            };
            // The C API has no other way to make this attribute.
            Attribute::parse(context, text).expect("the linalg dialect is loaded")
        };
        let maps = inputs.iter().chain(outputs).map(|(_, map)| map.clone().into_attribute(context));
        let attributes = [
            ("indexing_maps", maps.collect::<Vec<_>>().into_attribute(context)),
            (
                "iterator_types",
                (0..outputs[0].1.loops).map(iterator).collect::<Vec<_>>().into_attribute(context),
            ),
        ];
        let values = |all: &[Indexed<'c>]| all.iter().map(|(it, _)| **it).collect::<Vec<_>>();
        self.structured("linalg.generic", &values(inputs), &values(outputs), &attributes, body)
    }

    /// `linalg.fill ins(%value) outs(%destination)`
    pub fn fill(&self, value: Value<'c>, destination: Shaped<'c>) -> Shaped<'c> {
        self.structured("linalg.fill", &[value], &[*destination], &[], |_, it| vec![it[0]])[0]
    }

    /// `linalg.matmul ins(%lhs, %rhs) outs(%sum)`, on floats. It adds the product to `sum`.
    pub fn matmul(&self, lhs: Shaped<'c>, rhs: Shaped<'c>, sum: Shaped<'c>) -> Shaped<'c> {
        let body = |b: &Self, it: &[Value<'c>]| vec![b.addf(it[2], b.mulf(it[0], it[1]))];
        self.structured("linalg.matmul", &[*lhs, *rhs], &[*sum], &[], body)[0]
    }

    /// `linalg.index`: in the body of a `linalg.generic`, the index of one of its loops.
    pub fn loop_index(&self, r#loop: usize) -> Value<'c> {
        self.op("linalg.index").attribute("dim", r#loop as i64).value(self.index_type())
    }

    /// Any op with `ins` and `outs`. A named one has a body too, though it is not printed.
    pub fn structured(
        &self,
        name: &str,
        inputs: &[Value<'c>],
        outputs: &[Value<'c>],
        attributes: &[(&str, Attribute<'c>)],
        body: impl FnOnce(&Self, &[Value<'c>]) -> Vec<Value<'c>>,
    ) -> Vec<Shaped<'c>> {
        let element =
            |&it: &Value<'c>| Shaped::of(it).map_or(it.r#type(), |it| it.shape().element());
        let elements: Vec<_> = inputs.iter().chain(outputs).map(element).collect();
        let results = outputs.iter().map(|it| it.r#type());
        let op = attributes.iter().fold(self.op(name), |op, &(name, it)| op.attribute(name, it));
        let op = op
            .operand_groups(&[inputs, outputs])
            .results(results.filter(melior::ir::TypeLike::is_tensor))
            .region(&elements)
            .insert();
        let (b, arguments) = self.enter(op, 0);
        let yielded = body(&b, &arguments);
        b.op("linalg.yield").operands(yielded).insert();
        op.results().map(Shaped::new).collect()
    }
}
