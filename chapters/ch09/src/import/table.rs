//! Every supported operator.

use std::collections::BTreeMap;

use mountain_goat_bridge::{Error, Note, Result, ensure};
use nn::Term;

use super::call::Call;
use super::subject::Import;
use super::{
    attention, bits, cuts, einsum, elementwise as e, functions as f, indexing, layers, normalize,
    quantized as q, rearrange as r, recurrent, reductions, resize, scatter, windows,
};
use Importer::*;

/// The last opset whose changes the table follows.
const NEWEST_OPSET: i64 = 29;

const NAMES_IN_A_NOTE: usize = 8;

// ANCHOR: importer
enum Importer {
    /// `nn.map` of the one input.
    Unary(&'static str),
    /// `nn.map` of the two inputs.
    Binary(&'static str),
    /// `nn.map` of two inputs at a time.
    Chain(&'static str),
    /// Anything with one output.
    One(for<'c> fn(&Call<'_, 'c>) -> Result<Term<'c>>),
    Several(for<'c> fn(&Call<'_, 'c>) -> Result<Vec<Term<'c>>>),
    /// It has graphs inside it, and is no `Call`.
    Nested,
}

/// The operator, the first opset that is supported for it, and how to import it.
#[rustfmt::skip]
const OPERATORS: &[(&str, i64, Importer)] = &[
    ("Abs", 6, Unary("abs")),
    ("Acos", 7, Unary("acos")),
    ("Acosh", 9, One(|it| f::acosh(it.floats()?))),
    ("Add", 7, Binary("add")),
    ("And", 7, One(|it| e::logical(it, "min"))),
    ("ArgMax", 1, One(|it| reductions::place_of(it, "max"))),
// ANCHOR_END: importer
    ("ArgMin", 1, One(|it| reductions::place_of(it, "min"))),
    ("Asin", 7, Unary("asin")),
    ("Asinh", 9, One(|it| f::asinh(it.floats()?))),
    ("Atan", 7, Unary("atan")),
    ("Atanh", 9, One(|it| f::atanh(it.floats()?))),
    ("Attention", 23, Several(attention::attention)),
    ("AveragePool", 7, One(windows::average_pool)),
    ("BatchNormalization", 7, Several(layers::batch_normalization)),
    ("BitShift", 11, One(bits::shift)),
    ("BitwiseAnd", 18, Binary("and")),
    ("BitwiseNot", 18, One(|it| bits::not(it.input(0)?))),
    ("BitwiseOr", 18, Binary("or")),
    ("BitwiseXor", 18, Binary("xor")),
    ("Cast", 6, One(e::cast)),
    ("CastLike", 15, One(|it| e::cast_to(it, it.input(1)?.element()))),
    ("Ceil", 6, Unary("ceil")),
    ("Celu", 12, One(f::celu)),
    ("Clip", 6, One(e::clip)),
    ("Concat", 4, One(r::concat)),
    ("Constant", 1, One(e::constant)),
    ("ConstantOfShape", 9, One(e::constant_of_shape)),
    ("Conv", 1, One(windows::conv)),
    ("ConvInteger", 10, One(q::conv_integer)),
    ("ConvTranspose", 1, One(windows::conv_transpose)),
    ("Cos", 7, Unary("cos")),
    ("Cosh", 9, Unary("cosh")),
    ("CumSum", 11, One(reductions::running_sum)),
    ("DepthToSpace", 1, One(r::depth_to_space)),
    ("DequantizeLinear", 10, One(q::dequantize)),
    ("Div", 7, Binary("div")),
    ("Dropout", 7, Several(e::dropout)),
    ("DynamicQuantizeLinear", 11, Several(q::quantize_dynamically)),
    ("Einsum", 12, One(einsum::einsum)),
    ("Elu", 6, One(|it| e::elu(it.floats()?, it.float("alpha", 1.0)?))),
    ("Equal", 7, Binary("equal")),
    ("Erf", 9, One(e::erf)),
    ("Exp", 6, Unary("exp")),
    ("Expand", 8, One(r::expand)),
    ("Expm1", 29, One(|it| f::expm1(it.floats()?))),
    ("EyeLike", 9, One(indexing::eye_like)),
    ("Flatten", 1, One(r::flatten)),
    ("Floor", 6, Unary("floor")),
    ("GRU", 7, Several(recurrent::gru)),
    ("Gather", 1, One(r::gather)),
    ("GatherElements", 11, One(indexing::gather_elements)),
    ("GatherND", 11, One(indexing::gather_nd)),
    ("Gelu", 20, One(e::gelu)),
    ("Gemm", 7, One(layers::gemm)),
    ("GlobalAveragePool", 1, One(|it| reductions::global(it, "mean"))),
    ("GlobalMaxPool", 1, One(|it| reductions::global(it, "max"))),
    ("Greater", 7, One(|it| it.net.map("less", &[it.input(1)?, it.input(0)?]))),
    ("GreaterOrEqual", 12, One(|it| it.net.map("less_equal", &[it.input(1)?, it.input(0)?]))),
    ("GroupNormalization", 18, One(normalize::group)),
    ("HardSigmoid", 6, One(|it| e::ramp(it.floats()?, it.float("alpha", 0.2)?, it.float("beta", 0.5)?))),
    ("HardSwish", 14, One(|it| it.floats()?.mul(e::ramp(it.floats()?, 1.0 / 6.0, 0.5)?))),
    ("Hardmax", 1, One(reductions::hardmax)),
    ("Identity", 1, One(|it| it.input(0))),
    ("If", 1, Nested),
    ("InstanceNormalization", 6, One(normalize::instance)),
    ("IsInf", 10, One(f::is_inf)),
    ("IsNaN", 9, One(|it| f::is_nan(it.floats()?))),
    ("LRN", 1, One(normalize::local_response)),
    ("LSTM", 7, Several(recurrent::lstm)),
    ("LayerNormalization", 17, Several(layers::layer_normalization)),
    ("LeakyRelu", 6, One(|it| e::leaky(it.floats()?, it.float("alpha", 0.01)?))),
    ("Less", 7, Binary("less")),
    ("LessOrEqual", 12, Binary("less_equal")),
    ("Log", 6, Unary("log")),
    ("Log1p", 29, One(|it| f::log1p(it.floats()?))),
    ("LogSoftmax", 1, One(reductions::log_softmax)),
    ("LpNormalization", 1, One(normalize::by_norm)),
    ("MatMul", 1, One(|it| layers::matmul(it.input(0)?, it.input(1)?))),
    ("MatMulInteger", 10, One(q::matmul_integer)),
    ("Max", 6, Chain("max")),
    ("MaxPool", 1, Several(windows::max_pool)),
    ("Mean", 6, One(f::mean)),
    ("Min", 6, Chain("min")),
    ("Mish", 18, One(|it| it.floats()?.mul(e::softplus(it.floats()?)?.apply("tanh")?))),
    ("Mod", 10, One(f::modulo)),
    ("Mul", 7, Binary("mul")),
    ("Neg", 6, One(e::negate)),
    ("Not", 1, One(|it| e::boolean(it.input(0)?)?.equal(0.0))),
    ("OneHot", 9, One(indexing::one_hot)),
    ("Or", 7, One(|it| e::logical(it, "max"))),
    ("PRelu", 7, One(|it| e::leaky(it.input(0)?, it.input(1)?.broadcast(&it.input(0)?.sizes())?))),
    ("Pad", 2, One(cuts::pad)),
    ("Pow", 7, One(e::power)),
    ("QLinearConv", 10, One(q::conv)),
    ("QLinearMatMul", 10, One(q::matmul)),
    ("QuantizeLinear", 10, One(q::quantize)),
    ("RMSNormalization", 23, One(normalize::rms)),
    ("RNN", 7, Several(recurrent::rnn)),
    ("Range", 11, One(e::range)),
    ("Reciprocal", 6, One(|it| e::reciprocal(it.floats()?))),
    ("ReduceL1", 1, One(|it| reductions::reduce(it, "l1", 18))),
    ("ReduceL2", 1, One(|it| reductions::reduce(it, "l2", 18))),
    ("ReduceLogSum", 1, One(|it| reductions::reduce(it, "log_sum", 18))),
    ("ReduceLogSumExp", 1, One(|it| reductions::reduce(it, "log_sum_exp", 18))),
    ("ReduceMax", 1, One(|it| reductions::reduce(it, "max", 18))),
    ("ReduceMean", 1, One(|it| reductions::reduce(it, "mean", 18))),
    ("ReduceMin", 1, One(|it| reductions::reduce(it, "min", 18))),
    ("ReduceProd", 1, One(|it| reductions::reduce(it, "mul", 18))),
    ("ReduceSum", 1, One(|it| reductions::reduce(it, "add", 13))),
    ("ReduceSumSquare", 1, One(|it| reductions::reduce(it, "sum_square", 18))),
    ("Relu", 6, One(|it| it.input(0)?.max(0.0))),
    ("Reshape", 5, One(r::reshape)),
    ("Resize", 10, One(resize::resize)),
    ("RotaryEmbedding", 23, One(indexing::rotary_embedding)),
    ("Round", 11, Unary("round")),
    ("ScatterElements", 11, One(scatter::elements)),
    ("ScatterND", 11, One(scatter::slices)),
    ("Selu", 6, One(f::selu)),
    ("Shape", 1, One(r::shape)),
    ("Sigmoid", 6, One(|it| e::sigmoid(it.floats()?))),
    ("Sign", 9, One(|it| f::sign(it.input(0)?))),
    ("Sin", 7, Unary("sin")),
    ("Sinh", 9, Unary("sinh")),
    ("Size", 1, One(|it| it.net.sizes(&[it.input(0)?.count()], &[]))),
    ("Slice", 1, One(cuts::slice)),
    ("Softmax", 1, One(reductions::softmax)),
    ("Softplus", 1, One(|it| e::softplus(it.floats()?))),
    ("Softsign", 1, One(|it| f::softsign(it.floats()?))),
    ("SpaceToDepth", 1, One(r::space_to_depth)),
    ("Split", 2, Several(cuts::split)),
    ("Sqrt", 6, Unary("sqrt")),
    ("Squeeze", 1, One(r::squeeze)),
    ("Sub", 7, Binary("sub")),
    ("Sum", 6, Chain("add")),
    ("Swish", 24, One(|it| it.floats()?.mul(e::sigmoid(it.floats()?.mul(it.float("alpha", 1.0)?)?)?))),
    ("Tan", 7, Unary("tan")),
    ("Tanh", 6, Unary("tanh")),
    ("ThresholdedRelu", 10, One(|it| f::thresholded_relu(it.floats()?, it.float("alpha", 1.0)?))),
    ("Tile", 6, One(r::tile)),
    ("TopK", 1, Several(reductions::top_k)),
    ("Transpose", 1, One(r::transpose)),
    ("Trilu", 14, One(indexing::trilu)),
    ("Unsqueeze", 1, One(r::unsqueeze)),
    ("Upsample", 7, One(resize::resize)),
    ("Where", 9, One(|it| it.input(0)?.select(it.input(1)?, it.input(2)?))),
    ("Xor", 7, One(|it| f::xor(it.input(0)?, it.input(1)?))),
];

/// The supported operators and their opsets, as a Markdown table.
pub fn reference() -> String {
    let row =
        |(name, since, _): &(&str, i64, _)| format!("| `{name}` | {since} to {NEWEST_OPSET} |\n");
    "| operator | opsets |\n|---|---|\n".to_owned() + &OPERATORS.iter().map(row).collect::<String>()
}

fn find(operator: &str, opset: i64) -> Option<&'static Importer> {
    OPERATORS.iter().find(|row| row.0 == operator && row.1 <= opset).map(|row| &row.2)
}

pub fn run<'c>(operator: &str, call: &Call<'_, 'c>) -> Result<Vec<Term<'c>>> {
    Ok(vec![match find(operator, call.opset).expect("`check_operators` has passed") {
        Unary(function) => call.input(0)?.apply(function)?,
        Binary(function) => call.net.map(function, &[call.input(0)?, call.input(1)?])?,
        Chain(function) => {
            let all = call.all_inputs()?;
            all[1..].iter().try_fold(all[0], |x, &y| call.net.map(function, &[x, y]))?
        }
        One(import) => import(call)?,
        Several(import) => return import(call),
        Nested => unreachable!("`Body::branch` imports it"),
    }])
}

impl Import<'_> {
    /// Fails with one error for all the nodes whose operators are not supported.
    pub fn check_operators(&self) -> Result {
        let opset = self.model.opset;
        ensure!(
            opset <= NEWEST_OPSET,
            "the model is for opset {opset}, but the newest supported is {NEWEST_OPSET}; {}",
            how_to_convert(NEWEST_OPSET)
        );
        let mut missing = BTreeMap::<_, Vec<_>>::new();
        for node in self.model.nodes.iter().filter(|it| find(&it.operator, opset).is_none()) {
            missing.entry(&*node.operator).or_default().push(format!("`{}`", node.name));
        }
        if missing.is_empty() {
            return Ok(());
        }
        let names = missing.keys().copied().collect::<Vec<_>>().join(", ");
        let mut error = Error::new(format!(
            "the model uses operators that are not supported at opset {opset}: {names}"
        ));
        let mut note = |message| error.notes.push(Note { message, place: None });
        for (operator, nodes) in &missing {
            for some in nodes.chunks(NAMES_IN_A_NOTE) {
                note(format!("{operator} is used by {}", some.join(", ")));
            }
            if let Some(since) = first_opset(operator) {
                note(format!("{operator} works from opset {since}"));
            }
        }
        match missing.into_keys().filter_map(first_opset).max() {
            Some(_) if opset == 0 => note("the model imports no opset of `ai.onnx`".to_owned()),
            Some(needed) => note(how_to_convert(needed)),
            None => {}
        }
        Err(error)
    }
}

fn first_opset(operator: &str) -> Option<i64> {
    OPERATORS.iter().find(|row| row.0 == operator).map(|row| row.1)
}

fn how_to_convert(opset: i64) -> String {
    format!(
        "convert the model in Python, with `onnx.version_converter.convert_version(model, {opset})`"
    )
}
