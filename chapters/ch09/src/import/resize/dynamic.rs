//! Along a dynamic axis, the program works the coordinates out itself. It can for the nearest element
//! and for the line between two.

use mountain_goat_bridge::Result;
use mountain_goat_tensor::DType::{F32, I64};
use nn::{Dim, Operand, Term};

use super::{COORDINATES, Method, Wanted};
use crate::import::formulas::{cannot_stay, fixed};
use crate::import::indexing::places;

/// A scale that is a multiple of one over this has an exact product with any usual size.
const DENOMINATOR: usize = 64;

/// A size times a scale, rounded down.
pub fn scaled(size: Dim, scale: f32) -> Result<Dim> {
    let numerator = scale * DENOMINATOR as f32;
    match size.known() {
        None if numerator.fract() == 0.0 => Ok(size * numerator as usize / DENOMINATOR),
        _ => Ok(((scale * fixed(size, COORDINATES)? as f32) as usize).into()),
    }
}

pub fn resize<'c>(x: Term<'c>, method: &Method, axis: &Wanted) -> Result<Term<'c>> {
    let unsupported = || cannot_stay(axis.old + axis.new, COORDINATES);
    if method.mode == "cubic" || method.antialiases {
        return Err(unsupported());
    }
    let mut sizes = x.sizes();
    sizes[axis.number] = axis.new;
    let index = places(x.net, &sizes, axis.number)?.cast(F32)?;
    let (old, new) = (axis.old.beside(index)?, axis.new.beside(index)?);
    let scale = axis.scale.map_or_else(|| new.div(old), |scale| f64::from(scale).beside(index))?;
    let centred = index.add(0.5)?.div(scale)?.sub(0.5)?;
    let source = match method.transform {
        "half_pixel" => centred,
        "asymmetric" => index.div(scale)?,
        "pytorch_half_pixel" => new.equal(1.0)?.select(index, centred)?,
        "align_corners" => index.mul(old.sub(1.0)?)?.div(new.sub(1.0)?.max(1.0)?)?,
        _ => return Err(unsupported()),
    };
    let at = |place: Term<'c>| {
        let inside = place.cast(I64)?.min(axis.old - 1)?.max(0.0)?;
        x.gather(inside.reshape(&[axis.new])?, axis.number)
    };

    let (below, above) = (source.apply("floor")?, source.apply("ceil")?);
    if method.mode == "linear" {
        let (low, share) = (at(below)?, source.sub(below)?.cast(x.element())?);
        return low.mul(1.0.beside(share)?.sub(share)?)?.add(at(below.add(1.0)?)?.mul(share)?);
    }
    at(match method.rounding {
        "round_prefer_floor" => source.sub(0.5)?.apply("ceil")?,
        "round_prefer_ceil" => source.add(0.5)?.apply("floor")?,
        "ceil" => above,
        "simple" => scale.less(1.0)?.select(above, below)?,
        _ => below,
    })
}
