//! `Resize` and `Upsample`, one axis at a time. Which elements each result takes, and with what
//! weights, is worked out here. Coordinates are `f32`, as in ONNX Runtime, so that ties fall alike.

mod dynamic;

use mountain_goat_bridge::{Result, bail, ensure};
use mountain_goat_tensor::DType::F64;
use mountain_goat_tensor::Tensor;
use nn::{Dim, Operand, Term};

use super::call::{self, Call};
use super::formulas::fixed;

/// The most weights for one axis.
const MAX_TAPS: usize = 1 << 24;

const CROP: &str = "tf_crop_and_resize";
const TRANSFORMS: &[&str] = &[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    CROP,
];

const COORDINATES: &str = "the coordinates of its result";

/// What becomes of one axis. Its sizes are formulas until they are known to be numbers.
struct Axis<Size = usize, Scale = f32> {
    number: usize,
    old: Size,
    new: Size,
    scale: Scale,
    /// The part that is cropped, from 0 to 1.
    region: [f32; 2],
}

/// Its scale is that of its sizes, unless it is given.
type Wanted = Axis<Dim, Option<f32>>;

struct Method {
    mode: &'static str,
    transform: &'static str,
    rounding: &'static str,
    cubic: f64,
    excludes_outside: bool,
    antialiases: bool,
    outside: f64,
}

pub fn resize<'c>(call: &Call<'_, 'c>) -> Result<Term<'c>> {
    let (input, method) = (call.input(0)?, Method::of(call)?);
    let is_rounded = method.mode != "nearest" && !input.element().is_float();
    let mut x = if is_rounded { input.cast(F64)? } else { input };
    for wanted in axes(call, &input.sizes(), &method)? {
        let Axis { number, old, new, scale, region } = wanted;
        x = match (old.known(), new.known()) {
            _ if new == old && scale.is_none_or(|it| it == 1.0) && region == [0.0, 1.0] => x,
            (Some(old), Some(new)) => {
                let scale = scale.unwrap_or(new as f32 / old as f32);
                method.apply(x, &Axis { number, old, new, scale, region })?
            }
            _ => dynamic::resize(x, &method, &wanted)?,
        };
    }
    if is_rounded { x.apply("round")?.cast(input.element()) } else { Ok(x) }
}

fn axes(call: &Call, shape: &[Dim], method: &Method) -> Result<Vec<Wanted>> {
    let given = if call.opset >= 18 { call.for_each_axis("axes")? } else { None };
    let numbers =
        given.map_or(Ok((0..shape.len()).collect()), |it| call::axes(&it, shape.len()))?;
    let floats = |index| -> Result<Vec<f32>> {
        Ok(call.known(index)?.into_iter().flatten().map(|it| it.as_f64() as f32).collect())
    };
    let (scales, sizes) = match call.opset {
        ..9 => (call.float_list("scales")?.unwrap_or_default(), Vec::new()),
        9 | 10 => (floats(1)?, Vec::new()),
        _ => (floats(2)?, call.sizes(call.formulas(3)?.or(Some(Vec::new())), "sizes")?),
    };
    let count = numbers.len();
    call.optional(1);
    let regions = if method.transform == CROP {
        floats(1)?
    } else {
        [vec![0.0; count], vec![1.0; count]].concat()
    };
    ensure!(
        [[count, 0], [0, count]].contains(&[scales.len(), sizes.len()])
            && regions.len() == 2 * count,
        "needs either a scale or a size for each of {count} axes, and to crop, two bounds for each"
    );
    ensure!(
        scales.iter().all(|&it| it > 0.0 && it.is_finite()),
        "needs positive scales, but has {scales:?}"
    );

    let ratio = |(&new, &axis): (&Dim, &usize)| {
        Ok(fixed(new, COORDINATES)? as f32 / fixed(shape[axis], COORDINATES)? as f32)
    };
    let ratios = || sizes.iter().zip(&numbers).map(ratio).collect::<Result<Vec<_>>>();
    let policies = ["stretch", "not_larger", "not_smaller"];
    let common = match if call.opset >= 18 {
        call.word("keep_aspect_ratio_policy", &policies)?
    } else {
        "stretch"
    } {
        "not_larger" => ratios()?.into_iter().reduce(f32::min),
        "not_smaller" => ratios()?.into_iter().reduce(f32::max),
        _ => None,
    };
    let axis = |(i, &number): (usize, &usize)| {
        let old = shape[number];
        let (scale, new) = match (scales.get(i), common) {
            (Some(&1.0), _) => (Some(1.0), old),
            (Some(&scale), _) => (Some(scale), dynamic::scaled(old, scale)?),
            (_, Some(scale)) => {
                (Some(scale), ((scale * fixed(old, COORDINATES)? as f32).round() as usize).into())
            }
            _ => (None, sizes[i]),
        };
        Ok(Axis { number, old, new, scale, region: [regions[i], regions[count + i]] })
    };
    numbers.iter().enumerate().map(axis).collect()
}

impl Method {
    fn of(call: &Call) -> Result<Self> {
        let mode = call
            .word("mode", &["nearest", "linear", "cubic"][..if call.opset < 11 { 2 } else { 3 }])?;
        let plain = Self {
            mode,
            transform: "asymmetric",
            rounding: "simple",
            cubic: 0.0,
            excludes_outside: false,
            antialiases: false,
            outside: 0.0,
        };
        if call.opset < 11 {
            return Ok(plain);
        }
        Ok(Self {
            transform: call.word("coordinate_transformation_mode", TRANSFORMS)?,
            rounding: call.word(
                "nearest_mode",
                &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"],
            )?,
            cubic: call.float("cubic_coeff_a", -0.75)?,
            excludes_outside: call.flag("exclude_outside", false)?,
            antialiases: call.flag_since("antialias", 18)?,
            outside: call.float("extrapolation_value", 0.0)?,
            ..plain
        })
    }

    fn apply<'c>(&self, x: Term<'c>, axis: &Axis) -> Result<Term<'c>> {
        let &Axis { number, old, new, .. } = axis;
        if new == 0 {
            return x.slice(number, 0, 1, 0);
        }
        // To shrink without aliasing, the filter is stretched.
        let density = if self.antialiases { f64::from(axis.scale.min(1.0)) } else { 1.0 };
        let radius = (if self.mode == "cubic" { 2.0 } else { 1.0 } / density).ceil() as usize;
        if old == 0 || new.saturating_mul(radius) > MAX_TAPS / 2 {
            bail!("cannot resize axis {number} from {old} to {new} elements");
        }
        let sources: Vec<_> = (0..new).map(|index| self.source(axis, index as f32)).collect();
        let inside = |place: i64| place.clamp(0, old as i64 - 1);
        let along = |values: Tensor, sizes: &[usize]| {
            x.net.tensor(&values)?.reshape(&[sizes, &vec![1; x.rank() - number - 1]].concat())
        };

        let resized = if self.mode == "nearest" {
            x.gather(
                x.net.integers(sources.iter().map(|&it| inside(self.round(it, axis))))?,
                number,
            )?
        } else {
            let taps =
                sources.iter().flat_map(|&source| self.taps(source.into(), radius, density, old));
            let (places, weights): (Vec<_>, Vec<f64>) = taps.unzip();
            let places =
                x.net.integers(places.into_iter().map(inside))?.reshape(&[new, 2 * radius])?;
            let weights = along(weights.into(), &[new, 2 * radius])?.cast(x.element())?;
            x.gather(places, number)?.mul(weights)?.reduce("add", &[number + 1], false)?
        };
        if self.transform != CROP {
            return Ok(resized);
        }
        let is_outside = sources.iter().map(|it| i64::from(!(0.0..=old as f32 - 1.0).contains(it)));
        along(Vec::from_iter(is_outside).into(), &[new])?
            .equal(1.0)?
            .select(self.outside.beside(x)?, resized)
    }

    /// Where in the old axis an element of the new one lies.
    fn source(&self, axis: &Axis, index: f32) -> f32 {
        let (old, new, scale, [start, end]) =
            (axis.old as f32, axis.new as f32, axis.scale, axis.region);
        let centred = (index + 0.5) / scale - 0.5;
        match self.transform {
            "asymmetric" => index / scale,
            "tf_half_pixel_for_nn" => centred + 0.5,
            "half_pixel_symmetric" => centred + old / 2.0 * (1.0 - new / (scale * old)),
            "pytorch_half_pixel" | "align_corners" if axis.new == 1 => 0.0,
            "align_corners" => index * (old - 1.0) / (new - 1.0),
            CROP if axis.new == 1 => (start + end) / 2.0 * (old - 1.0),
            CROP => start * (old - 1.0) + index * (end - start) * (old - 1.0) / (new - 1.0),
            _ => centred,
        }
    }

    fn round(&self, source: f32, axis: &Axis) -> i64 {
        (match self.rounding {
            "round_prefer_floor" => (source - 0.5).ceil(),
            "round_prefer_ceil" => (source + 0.5).floor(),
            "ceil" => source.ceil(),
            "simple" if axis.scale < 1.0 => source.ceil(),
            _ => source.floor(),
        }) as i64
    }

    /// The places around a source, each with its weight. The weights add up to 1.
    fn taps(&self, source: f64, radius: usize, density: f64, size: usize) -> Vec<(i64, f64)> {
        let first = source.floor() - radius as f64 + 1.0;
        let tap = |step| {
            let place = first + step as f64;
            let is_excluded = self.excludes_outside && !(0.0..size as f64).contains(&place);
            (
                place as i64,
                if is_excluded { 0.0 } else { self.filter((place - source).abs() * density) },
            )
        };
        let taps: Vec<_> = (0..2 * radius).map(tap).collect();
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        taps.into_iter().map(|(place, weight)| (place, weight / total)).collect()
    }

    fn filter(&self, distance: f64) -> f64 {
        let (a, d) = (self.cubic, distance);
        match self.mode {
            "linear" => (1.0 - d).max(0.0),
            _ if d <= 1.0 => ((a + 2.0) * d - (a + 3.0)) * d * d + 1.0,
            _ if d < 2.0 => ((d - 5.0) * d + 8.0) * d * a - 4.0 * a,
            _ => 0.0,
        }
    }
}
