//! Cuts a product's constant factor into panels as wide as its tile, so that no run has to.

mod table;

use mountain_goat_bridge::prelude::*;
use mountain_goat_bridge::{Dialect, Editor, Pass, Result};

use super::CREATES;
use crate::analysis::arrays::Array;
use crate::analysis::extent::Extent;
use crate::plan::{Body, NestOp, Packing, Product, Role, Source, View};
use crate::program::Program;
use crate::weights;
use table::Table;

/// `--pack-constants`
pub struct PackConstants;

impl Pass for PackConstants {
    const NAME: &str = "pack-constants";
    const DESCRIPTION: &str = "Pack the constant factor of each product into panels";
    const CREATES: &[Dialect] = CREATES;

    fn run(module: &mut Editor) -> Result {
        Program::optimize(module, |program| {
            for op in program.all::<NestOp>().filter(|op| {
                op.packing().is_none() && op.blocks().is_none() && op.streams().is_none()
            }) {
                let mut nest = program.nest(op);
                let body = Body::of(*op);
                // The factor must serve nothing but the product.
                let is_private =
                    |product: &Product| body.elements[product.factors.vectors].users().len() == 1;
                let Some(product) = Product::of(op, &nest, &body).filter(is_private) else {
                    continue;
                };
                let (Some(view), factor) = (pack(program, &product), product.factors.vectors)
                else {
                    continue;
                };
                let table = Table::of(&product, &view);
                nest.inputs[factor] = view;
                // The terms now follow each other, so more loops may merge.
                nest.merge_loops();
                program.update_nest(op, &nest);
                program.set_attribute(*op, "packing", Packing::CompileTime);
                op.remark("has its constant factor packed into panels at compile time");
                table.inspect(|table| table.redirect_lookups(program));
            }
            Ok(())
        })
    }
}

// ANCHOR: pack
/// Past the last column, a panel holds zeros.
fn pack<'c>(program: &'c Program<'c>, product: &Product<'_, 'c>) -> Option<View<'c>> {
    let (nest, (_, strides)) = (product.nest, product.packed()?);
    let roles = [Role::Parallel, Role::Reduction, Role::Column];
    let order: Vec<_> = roles.iter().flat_map(|&role| nest.loops.with(role)).collect();
    let array = Array::along(&nest.loops, product.factor(), &order)?;
    let bytes = weights::gather(&array)?;

    let row = nest.loops.rounds(Role::Column)? * product.element_bytes();
    let width = product.panel_width() * product.element_bytes();
    let mut packed = Vec::with_capacity(bytes.len());
    for matrix in bytes.chunks(nest.loops.rounds(Role::Reduction)? * row) {
        for start in (0..row).step_by(width) {
            for term in matrix.chunks(row) {
                packed.extend_from_slice(&term[start..row.min(start + width)]);
                packed.resize(packed.len().next_multiple_of(width), 0);
            }
        }
    }
    let source = Source::Tensor(weights::add_constant(program, array.storage, packed));
    Some(View { source, offset: Extent::ZERO, strides })
}
// ANCHOR_END: pack
