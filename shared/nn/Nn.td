// The `nn` dialect. Its verifiers and folds are in src.

// ANCHOR: dialect
include "Bridge.td"

def Nn_Dialect : Bridge_Dialect<"nn"> {
  let hasConstantMaterializer = 1;
  let openEnum = "AnyOp";
  let description = [{
    `nn` is the few ops that neural networks are made of. Every size is a number,
    or a formula that the type states: `tensor<?x?x4xf32, "batch, past + 1">`.
    No op broadcasts, pads or converts unless that is its job. An `i8` has no
    sign, and a wider integer has one unless it says `ui`. An `i1` is a Boolean.
    `f16` and `bf16` are only for storage: ops move them and cast them.
  }];
}

def Nn_Tensor : RankedTensorOf<[F16, BF16, F32, F64, I1, I8, SI8, I16, UI16, I32, UI32, I64, UI64]> {
  let summary = "tensor";
}

class Nn_Op<string mnemonic, dag ins> : Op<Nn_Dialect, mnemonic, [Pure]> {
  let arguments = ins;
  let results = (outs Nn_Tensor:$result);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results)";
  let hasVerifier = 1;
  let hasFolder = 1;
}
// ANCHOR_END: dialect

def Nn_ConstantOp : Op<Nn_Dialect, "constant",
    [Pure, ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "a tensor that is part of the model";
  let description = [{ A single number stands for every element. A large one is a resource. }];
  let arguments = (ins Bridge_WeightsAttr:$value);
  let results = (outs Nn_Tensor:$result);
  let assemblyFormat = "$value attr-dict";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def Nn_SizesOp : Nn_Op<"sizes", (ins StrAttr:$formulas)> {
  let summary = "sizes as the elements of a tensor";
  let description = [{ A tensor of `i64` and of static shape, with a formula for each element. }];
  let assemblyFormat = "$formulas attr-dict `:` type($result)";
  let hasFolder = 0;
}

def Nn_IndexOp : Op<Nn_Dialect, "index", [Pure]> {
  let summary = "a size as an `index`";
  let description = [{ The lowering writes these, and replaces them when it ends. No program has one. }];
  let arguments = (ins StrAttr:$formula);
  let results = (outs Index:$result);
  let assemblyFormat = "$formula attr-dict";
}

def Nn_IotaOp : Nn_Op<"iota", (ins)> {
  let summary = "the numbers 0, 1, 2 and so on";
  let description = [{ The numbers 0, 1, 2 and so on, as a tensor of `i64` with rank 1. }];
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Nn_MapOp : Nn_Op<"map", (ins Variadic<Nn_Tensor>:$inputs, StrAttr:$function)> {
  let summary = "a function of the elements at each position";
  let description = [{
    The inputs and the result have one shape. The functions are:

    - on floats, `acos`, `asin`, `atan`, `ceil`, `cos`, `cosh`, `erf`, `exp`,
      `floor`, `log`, `neg`, `pow`, `sin`, `sinh`, `sqrt`, `tan` and `tanh`;
      `round`, which takes a tie to the even number; `rem`, which has the sign of
      its first input; and `scale`, a product that is 0 wherever its first input
      is, even beside an infinity or a NaN;
    - on numbers, `abs`, `add`, `sub`, `mul` and `div`. Integers wrap around,
      and their division truncates. One by zero, or one that overflows, is an error;
    - on integers, `and`, `or`, `xor`, `shift_left` and `shift_right`, which keeps
      the sign. A shift by a negative number, or by the width or more, moves
      every bit out;
    - on numbers and Booleans, `max` and `min`, which keep NaN; and `equal`,
      `less` and `less_equal`, which give `i1`;
    - on anything, `select` and `cast`.
  }];
  let assemblyFormat = "$function $inputs attr-dict `:` functional-type($inputs, results)";
}

def Nn_BroadcastOp : Nn_Op<"broadcast", (ins Nn_Tensor:$input)> {
  let summary = "repeat a tensor along axes that it lacks or has size 1 in";
  let description = [{
    Repeats the input along axes that it lacks or has size 1 in. As in numpy,
    the last axes of the two shapes line up. A formula may turn out to be 1.
  }];
}

def Nn_ReshapeOp : Nn_Op<"reshape", (ins Nn_Tensor:$input)> {
  let summary = "the same elements in another shape";
  let description = [{ The same elements in another shape, in the same row-major order. }];
}

def Nn_TransposeOp : Nn_Op<"transpose", (ins Nn_Tensor:$input, DenseI64ArrayAttr:$permutation)> {
  let summary = "a tensor with its axes in another order";
  let description = [{ Axis `i` of the result is axis `permutation[i]` of the input. }];
}

def Nn_ReverseOp : Nn_Op<"reverse", (ins Nn_Tensor:$input, DenseI64ArrayAttr:$axes)> {
  let summary = "a tensor read from its end along some axes";
  let description = [{ The input, from its last element to its first along `axes`, whose sizes are numbers. }];
  let hasFolder = 0;
}

def Nn_SliceOp : Nn_Op<"slice", (ins Nn_Tensor:$input, DenseI64ArrayAttr:$starts,
                                     DenseI64ArrayAttr:$steps)> {
  let summary = "evenly spaced elements of a tensor";
  let description = [{
    Evenly spaced elements. Steps are positive, and the result's type says how
    many to take.
  }];
}

def Nn_DynamicSliceOp : Nn_Op<"dynamic_slice", (ins Nn_Tensor:$input, StrAttr:$starts,
                                                    DenseI64ArrayAttr:$steps)> {
  let summary = "a slice whose starts are formulas";
  let description = [{ An `nn.slice` with a formula for each start. }];
  let hasFolder = 0;
}

def Nn_InsertOp : Nn_Op<"insert", (ins Nn_Tensor:$input, Nn_Tensor:$part, Variadic<Nn_Tensor>:$indices,
    StrAttr:$starts, DenseI64ArrayAttr:$steps, DenseI64ArrayAttr:$axes)> {
  let summary = "a tensor with a slice replaced";
  let description = [{
    The input, with `part` where `nn.dynamic_slice` would read it. Along each of `axes`
    the part has size 1, and one of the indices takes the place of the start. They have
    rank 0, and are otherwise as for `nn.gather`.
  }];
  let hasFolder = 0;
}

def Nn_PadOp : Nn_Op<"pad", (ins Nn_Tensor:$input, Nn_Tensor:$value, DenseI64ArrayAttr:$before)> {
  let summary = "a tensor with a border of one value";
  let description = [{
    The input with a border of `value`, which has rank 0. The result's type says
    how much comes after.
  }];
}

def Nn_ConcatOp : Nn_Op<"concat", (ins Variadic<Nn_Tensor>:$inputs, I64Attr:$axis)> {
  let summary = "tensors joined along an axis";
  let description = [{ The inputs, joined along `axis`. They agree in every other axis. }];
}

def Nn_GatherOp : Nn_Op<"gather", (ins Nn_Tensor:$input, Nn_Tensor:$indices, I64Attr:$axis)> {
  let summary = "the slices that some indices pick along an axis";
  let description = [{
    The axes of `indices`, which holds `i64`, take the place of `axis`. A
    negative index counts from the end. One that is out of range is an error.
  }];
}

def Nn_ScatterOp : Nn_Op<"scatter", (ins Nn_Tensor:$input, Nn_Tensor:$indices, Nn_Tensor:$updates,
    Bridge_OneOf<["replace", "add", "mul", "max", "min"]>:$function)> {
  let summary = "a matrix with some rows changed";
  let description = [{
    Each row of `updates` in turn replaces the row of `input` that its index
    names, or is combined with it. Indices are as for `nn.gather`, and have rank 1.
  }];
  let assemblyFormat = "$function operands attr-dict `:` functional-type(operands, results)";
  let hasFolder = 0;
}

def Nn_WindowsOp : Nn_Op<"windows", (ins Nn_Tensor:$input, DenseI64ArrayAttr:$strides,
                                         DenseI64ArrayAttr:$dilations)> {
  let summary = "each position of a sliding window";
  let description = [{
    `result[n, c, y, x, i, j] = input[n, c, y * stride + i * dilation, ...]`,
    over as many last axes as there are strides. Pooling is a reduction of this.
  }];
}

def Nn_ReduceOp : Nn_Op<"reduce", (ins Nn_Tensor:$input,
                                       Bridge_OneOf<["add", "max", "min"]>:$function,
                                       DenseI64ArrayAttr:$axes)> {
  let summary = "sum, maximum or minimum over some axes";
  let description = [{
    The sum, maximum or minimum over `axes`. The result lacks those axes, or has
    all of them with size 1.
  }];
  let assemblyFormat = "$function $input attr-dict `:` functional-type($input, results)";
}

def Nn_TopOp : Nn_Op<"top", (ins Nn_Tensor:$input, Bridge_OneOf<["max", "min"]>:$function)> {
  let summary = "where the largest or the smallest elements of each row are";
  let description = [{
    For each row of a matrix, the indices of as many elements as the result has
    columns, starting at the maximum or the minimum. Of equal elements the
    earlier comes first. A NaN is larger than any number.
  }];
  let assemblyFormat = "$function $input attr-dict `:` functional-type($input, results)";
  let hasFolder = 0;
}

def Nn_MatmulOp : Nn_Op<"matmul", (ins Nn_Tensor:$lhs, Nn_Tensor:$rhs)> {
  let summary = "matrix products";
  let description = [{ The last two axes are multiplied, and the others must agree. }];
  let hasFolder = 0;
}

def Nn_ConvOp : Nn_Op<"conv", (ins Nn_Tensor:$input, Nn_Tensor:$filters,
                                   DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations)> {
  let summary = "convolution, without padding";
  let description = [{
    The input is `[batch, channels, ...]`, and the filters are `[outputs,
    channels of a group, ...]`. The two numbers of channels give that of groups.
  }];
  let hasFolder = 0;
}

def Nn_ExpectOp : Op<Nn_Dialect, "expect"> {
  let summary = "fail unless a condition holds";
  let description = [{ Fails with `message` unless the condition, an `i1` of rank 0, holds. }];
  let arguments = (ins Nn_Tensor:$condition, StrAttr:$message);
  let assemblyFormat = "$condition `,` $message attr-dict `:` type($condition)";
  let hasVerifier = 1;
}

def Nn_ScanOp : Op<Nn_Dialect, "scan", [RecursiveMemoryEffects]> {
  let summary = "carry states along the first axis of a tensor";
  let description = [{
    For each slice of `sequence`, the body gets that slice and the states, and
    yields the next states. A result holds one state as it was after each slice.
    With `backwards`, the last slice comes first.
  }];
  let arguments = (ins Nn_Tensor:$sequence, Variadic<Nn_Tensor>:$initial, BoolAttr:$backwards);
  let results = (outs Variadic<Nn_Tensor>:$histories);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "operands attr-dict `:` functional-type(operands, results) $body";
  let hasRegionVerifier = 1;
}

def Nn_IfOp : Op<Nn_Dialect, "if", [RecursiveMemoryEffects, NoRegionArguments]> {
  let summary = "run one of two regions, and give what it yields";
  let description = [{ The condition is an `i1` of rank 0. }];
  let arguments = (ins Nn_Tensor:$condition);
  let results = (outs Variadic<Nn_Tensor>:$outputs);
  let regions = (region SizedRegion<1>:$then, SizedRegion<1>:$otherwise);
  let assemblyFormat = [{
    $condition attr-dict `:` functional-type($condition, results) $then `else` $otherwise
  }];
  let hasRegionVerifier = 1;
}

def Nn_YieldOp : Op<Nn_Dialect, "yield", [Pure, Terminator, ParentOneOf<["ScanOp", "IfOp"]>]> {
  let summary = "end a region, and hand tensors to the op around it";
  let description = [{ Ends a region, and hands tensors to the op around it. }];
  let arguments = (ins Variadic<Nn_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
