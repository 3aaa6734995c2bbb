//! What follows from an op's operands: the types of its results, and their ranges.

use std::ops::RangeInclusive;

use melior::ir::AttributeLike;
use mlir_sys::mlirDictionaryAttrGetElementByName;

use crate::callback::shield_op;
use crate::definition::HasContext;
use crate::wire::Call;
use crate::{Attribute, AttributeValue, Context, Op, Result, Type, Value, View, ensure, ffi};

/// The Rust end of `InferTypeOpInterface`. It is implemented for an op's *adaptor*, such as
/// `AddOpAdaptor`, which has the op's accessors before there is an op.
#[diagnostic::on_unimplemented(note = "its op's ODS declares `InferTypeOpInterface`")]
pub trait InferTypes<'c> {
    /// The type of each result. It runs before the op is verified, so it must check what it needs.
    fn result_types(self) -> Result<Vec<Type<'c>>>;
}

/// The Rust end of `InferIntRangeInterface`, which `--int-range-optimizations` asks.
#[diagnostic::on_unimplemented(note = "its ODS declares `InferIntRangeInterface`")]
pub trait InferIntRanges {
    /// The range of each result, from that of each operand, as signed numbers. A range that does not
    /// fit its result's type stands for any number, so arithmetic that wraps needs no special care.
    fn result_ranges(self, operands: &[RangeInclusive<i128>]) -> Vec<RangeInclusive<i128>>;
}

/// The operands and attributes of an op that is not made yet.
#[doc(hidden)]
#[derive(Debug)]
pub struct Adaptor<'c> {
    operands: Vec<Value<'c>>,
    dictionary: Attribute<'c>,
}

#[allow(missing_docs)]
impl<'c> Adaptor<'c> {
    pub fn context(&self) -> &'c Context {
        self.dictionary.context_of()
    }

    pub fn operands(&self) -> &[Value<'c>] {
        &self.operands
    }

    pub fn operand(&self, index: usize) -> Value<'c> {
        self.operands[index]
    }

    pub fn operand_group(&self, index: usize) -> Vec<Value<'c>> {
        let sizes: Vec<i32> = self.attribute("operandSegmentSizes").unwrap_or_default();
        self.operands[sizes[..index].iter().sum::<i32>() as usize..][..sizes[index] as usize]
            .to_vec()
    }

    pub fn attribute<T: AttributeValue<'c>>(&self, name: &str) -> Option<T> {
        // SAFETY: it is a dictionary, which gives null for a name that it lacks.
        T::from_attribute(unsafe {
            let found =
                mlirDictionaryAttrGetElementByName(self.dictionary.to_raw(), ffi::string_ref(name));
            Attribute::from_option_raw(found)
        }?)
    }
}

#[allow(missing_docs, clippy::missing_safety_doc)]
pub mod glue {
    use super::*;

    pub unsafe fn infer_types<'c, A: From<Adaptor<'c>> + InferTypes<'c>>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the operands and a dictionary.
        unsafe {
            call.or_complain(|(operands, dictionary)| {
                A::from(Adaptor { operands, dictionary }).result_types()
            })
        }
    }

    /// C++ reads a list for each result: its two bounds, or nothing.
    pub unsafe fn int_ranges<'c, V: View<'c> + InferIntRanges>(call: &mut Call) -> bool {
        // SAFETY: the glue passes the op, and two bounds for each operand.
        let (op, bounds): (Op, Vec<Option<i64>>) = unsafe { call.take() };
        // Wider than any result that has a range, and narrow enough to add.
        const ANY: i128 = 1 << 64;
        let range = |&[low, high]: &[Option<i64>; 2]| {
            low.map_or(-ANY, i128::from)..=high.map_or(ANY, i128::from)
        };
        let operands: Vec<_> = bounds.as_chunks().0.iter().map(range).collect();
        let ranges = shield_op(op, || {
            let ranges = op.view::<V>().expect("the hook is this op's").result_ranges(&operands);
            let (results, given) = (op.results().len(), ranges.len());
            ensure!(results == given, "has {results} results, but gives {given} ranges");
            Ok(ranges)
        });
        (0..op.results().len()).all(|index| {
            let range = ranges.as_ref().map(|all| &all[index]).filter(|it| !it.is_empty());
            let narrow = |it: &RangeInclusive<i128>| {
                Some(vec![i64::try_from(*it.start()).ok()?, (*it.end()).try_into().ok()?])
            };
            call.reply(range.and_then(narrow).unwrap_or_default())
        })
    }
}
