// The `train` dialect. The rules of its interface are in src/rules.rs, and its ops in src/language.

include "Bridge.td"

def Train_Dialect : Bridge_Dialect<"train"> {
  let description = [{
    `train` is what chapter 14 adds to Toy. Three ops ask for gradients, and stay until
    `--differentiate` has answered. The others are the builtins of a network, and become `nn`.
  }];
}

// ANCHOR: interface
def Train_Differentiable : OpInterface<"Differentiable"> {
  let cppNamespace = Train_Dialect.cppNamespace;
  let description = "The op has one result, and knows its derivative.";
  let methods = [
    InterfaceMethod<"What an operand gets of the result's gradient. An index gets nothing.",
                    "::llvm::FailureOr<std::optional<::mlir::Value>>", "pullBack",
                    (ins "::mlir::OpBuilder &":$b, "size_t":$operand, "::mlir::Value":$gradient)>,
  ];
}
// ANCHOR_END: interface

def Train_Array : AnyTypeOf<[AnyTensor, F64], "tensor or number">;

class Train_Op<string mnemonic, dag ins, string syntax, list<Trait> traits = [NoMemoryEffect]>
    : Op<Train_Dialect, mnemonic, traits> {
  let arguments = ins;
  let results = (outs Train_Array:$result);
  let assemblyFormat = syntax # " attr-dict `:` functional-type(operands, results)";
}

// Gradients

// ANCHOR: ops
// It does not say that it has no effect, so `cse` never makes one of two.
def Train_VariableOp : Train_Op<"variable", (ins Train_Array:$input), "$input", []> {
  let summary = "the same tensor, as a value of its own to differentiate by";
}

def Train_GradientOp : Train_Op<"gradient", (ins Train_Array:$output, Train_Array:$variable),
                                "$output `by` $variable"> {
  let summary = "how fast a single float changes with each element of a `train.variable`";
}
// ANCHOR_END: ops

def Train_StopOp : Train_Op<"stop", (ins Train_Array:$input), "$input"> {
  let summary = "the same tensor, which every gradient takes for a constant";
}

// Networks

def Train_ConvOp : Train_Op<"conv", (ins Train_Array:$input, Train_Array:$filters,
                                         I64Attr:$stride, I64Attr:$padding, I64Attr:$dilation), "operands"> {
  let summary = "`nn.conv`, with a border of zeros and the same numbers for every axis";
}

class Train_PoolOp<string mnemonic>
    : Train_Op<mnemonic, (ins Train_Array:$input, I64Attr:$size, I64Attr:$stride), "$input">;

def Train_MaxPoolOp : Train_PoolOp<"max_pool"> {
  let summary = "the maximum of each window, over the axes after the batch and the channels";
}

def Train_MeanPoolOp : Train_PoolOp<"mean_pool"> {
  let summary = "the mean of each window, over the axes after the batch and the channels";
}

def Train_TransposeOp : Train_Op<"transpose", (ins Train_Array:$input, DenseI64ArrayAttr:$axes),
                                 "$input `to` $axes"> {
  let summary = "a tensor with its axes in a given order";
}

def Train_ArgmaxOp : Train_Op<"argmax", (ins Train_Array:$input), "$input"> {
  let summary = "where the first maximum along the last axis is, which stays with size 1";
}

def Train_ArangeOp : Train_Op<"arange", (ins Train_Array:$count), "$count"> {
  let summary = "the numbers 0, 1, 2 and so on, as `i64`";
}

class Train_RandomOp<string mnemonic>
    : Train_Op<mnemonic, (ins Train_Array:$seed, DenseI64ArrayAttr:$shape), "$shape `from` $seed">;

def Train_UniformOp : Train_RandomOp<"uniform"> {
  let summary = "random numbers between 0 and 1, which are the same for the same seed";
}

def Train_NormalOp : Train_RandomOp<"normal"> {
  let summary = "random numbers with the mean 0 and the variance 1, likewise";
}
