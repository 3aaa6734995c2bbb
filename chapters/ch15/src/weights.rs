//! From a checkpoint's tensors to the `Model` that `llama.toy` takes.

use mountain_goat_bridge::{Result, bail};
use mountain_goat_runtime::{Hardware, Target};
use mountain_goat_tensor::{DType, Scalar, Tensor, bf16, f16};

use crate::pack::{Panels, largest_divisor, quantize, to_integer, widen};
use crate::{Checkpoint, Config, Format};

/// How many tensors that struct has.
pub const COUNT: usize = 22;

const EMBEDDING: &str = "model.embed_tokens";

/// What will be loaded, and in which shapes. Everything has been checked, and nothing has been read.
pub struct Weights<'a> {
    checkpoint: &'a Checkpoint,
    format: Format,
    fields: Vec<Field>,
}

/// A field of the struct.
enum Field {
    /// As it is stored.
    Embedding(Stack, DType),
    Gains(Stack),
    Matrix(Stack, Panels),
    Number(Tensor),
}

/// One tensor of the checkpoint, or one from each layer.
struct Stack {
    name: &'static str,
    layers: Option<usize>,
    shape: Vec<usize>,
}

impl Stack {
    fn names(&self) -> impl Iterator<Item = String> {
        (0..self.layers.unwrap_or(1)).map(|layer| match self.layers {
            Some(_) => format!("model.layers.{layer}.{}.weight", self.name),
            None => format!("{}.weight", self.name),
        })
    }

    /// The shape of them all, if each has some shape.
    fn of(&self, each: &[usize]) -> Vec<usize> {
        [self.layers.as_slice(), each].concat()
    }
}

impl<'a> Weights<'a> {
    /// Without a format, the matrices keep that of the file.
    pub fn plan(
        checkpoint: &'a Checkpoint,
        format: Option<Format>,
        target: &Target,
    ) -> Result<Self> {
        let config @ &Config { hidden, intermediate, vocabulary, .. } = checkpoint.config();
        let [queries, keys] = [config.heads, config.key_heads].map(|heads| heads * config.width);
        let checked = |name, layers, shape: &[usize]| {
            let stack = Stack { name, layers, shape: shape.to_vec() };
            stack.names().try_for_each(|name| checkpoint.check(&name, shape).map(drop))?;
            Result::<_>::Ok(stack)
        };
        let embedding = checked(EMBEDDING, None, &[vocabulary, hidden])?;
        let stored = checkpoint.check(&format!("{EMBEDDING}.weight"), &embedding.shape)?;
        let format = format.unwrap_or(checkpoint.format());

        let (layers, widest) = (Some(config.layers), panel_width(target));
        let gains = |name, layers| checked(name, layers, &[hidden]).map(Field::Gains);
        let cut = |name, layers, shape: [usize; 2], columns| {
            checked(name, layers, &shape)
                .map(|stack| Field::Matrix(stack, Panels::new(shape, columns, format)))
        };
        let matrix =
            |name, shape: [usize; 2]| cut(name, layers, shape, largest_divisor(shape[0], widest));
        // ANCHOR: fields
        let fields = vec![
            Field::Embedding(embedding, stored),
            gains("input_layernorm", layers)?,
            matrix("self_attn.q_proj", [queries, hidden])?,
            matrix("self_attn.k_proj", [keys, hidden])?,
            matrix("self_attn.v_proj", [keys, hidden])?,
            matrix("self_attn.o_proj", [hidden, queries])?,
            gains("post_attention_layernorm", layers)?,
            matrix("mlp.gate_proj", [intermediate, hidden])?,
            matrix("mlp.up_proj", [intermediate, hidden])?,
            matrix("mlp.down_proj", [hidden, intermediate])?,
            gains("model.norm", None)?,
            // A vocabulary may have any size, so there may be a few scores too many.
            cut(
                if config.is_tied { EMBEDDING } else { "lm_head" },
                None,
                [vocabulary, hidden],
                widest,
            )?,
            Field::Number(Tensor::scalar(config.epsilon as f32)),
            Field::Number(Tensor::scalar(config.theta)),
        ];
        // ANCHOR_END: fields
        Ok(Self { checkpoint, format, fields })
    }

    pub fn config(&self) -> &Config {
        self.checkpoint.config()
    }

    /// The element type and the shape of each tensor.
    pub fn types(&self) -> Vec<(DType, Vec<usize>)> {
        self.fields.iter().flat_map(|field| self.types_of(field)).collect()
    }

    fn types_of(&self, field: &Field) -> Vec<(DType, Vec<usize>)> {
        match field {
            Field::Embedding(stack, dtype) => vec![(*dtype, stack.shape.clone())],
            Field::Gains(stack) => vec![(DType::F32, stack.of(&stack.shape))],
            Field::Matrix(stack, Panels { count, groups, terms, columns }) => {
                let scales = [*count, *groups, 1, *columns];
                vec![
                    (self.format.dtype(), stack.of(&[*count, *groups, *terms, *columns])),
                    (
                        DType::F32,
                        stack.of(if self.format == Format::Int8 { &scales } else { &[1] }),
                    ),
                ]
            }
            Field::Number(number) => vec![(number.dtype(), Vec::new())],
        }
    }

    /// Reads each weight once, into the place where it stays.
    pub fn load(&self) -> Result<Vec<Tensor>> {
        let mut tensors = Vec::new();
        for field in &self.fields {
            let shapes = Vec::from_iter(self.types_of(field).into_iter().map(|(_, shape)| shape));
            match field {
                Field::Embedding(stack, _) => self.read(stack, |(dtype, bytes)| {
                    tensors.push(Tensor::from_bytes(dtype, &shapes[0], bytes));
                })?,
                Field::Gains(stack) => {
                    let mut gains = Vec::new();
                    self.read(stack, |stored| widen(stored, &mut gains))?;
                    tensors.push(Tensor::new(&shapes[0], gains));
                }
                Field::Matrix(stack, panels) => tensors.extend(match self.format {
                    Format::Bf16 => self.pack((stack, *panels), &shapes, bf16::from_f32)?,
                    Format::F16 => self.pack((stack, *panels), &shapes, f16::from_f32)?,
                    Format::F32 => self.pack((stack, *panels), &shapes, |weight| weight)?,
                    Format::Int8 => self.pack((stack, *panels), &shapes, to_integer)?,
                }),
                Field::Number(number) => tensors.push(Ok(number.clone())),
            }
        }
        tensors.into_iter().collect()
    }

    /// A matrix's weights and its scales.
    fn pack<T: Scalar>(
        &self,
        (stack, panels): (&Stack, Panels),
        shapes: &[Vec<usize>],
        narrow: impl Fn(f32) -> T,
    ) -> Result<[Result<Tensor>; 2]> {
        let (mut weights, mut scales, mut narrowed) = (Vec::new(), Vec::new(), Vec::new());
        if weights.try_reserve_exact(shapes[0].iter().product()).is_err() {
            bail!("there is not enough memory for `{}`", stack.name);
        }
        self.read(stack, |stored| {
            panels.for_each(stored, |rows| {
                if self.format == Format::Int8 {
                    panels.transpose(
                        &Vec::from_iter(rows.chunks_mut(panels.terms).map(quantize)),
                        &mut scales,
                    );
                }
                narrowed.clear();
                narrowed.extend(rows.iter().map(|&weight| narrow(weight)));
                panels.transpose(&narrowed, &mut weights);
            });
        })?;
        // Floats have one scale for a layer, which is never read.
        scales.resize(shapes[1].iter().product(), 1.0);
        Ok([Tensor::new(&shapes[0], weights), Tensor::new(&shapes[1], scales)])
    }

    fn read(&self, stack: &Stack, mut action: impl FnMut((DType, &[u8]))) -> Result {
        stack.names().try_for_each(|name| {
            self.checkpoint.read(&name, &stack.shape, |dtype, bytes| action((dtype, bytes)))
        })
    }
}

/// The width of the tile that the optimizer gives a large product: six rows of it take three quarters of the registers.
fn panel_width(target: &Target) -> usize {
    let Hardware { vector_bytes, registers, .. } = target.cpu.hardware();
    registers / 8 * vector_bytes / size_of::<f32>()
}
