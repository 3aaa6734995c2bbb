// `kid`: the solution to chapter 1's exercises, and the ops that later exercises lower.

include "Bridge.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def Kid_Dialect : Bridge_Dialect<"kid"> {
  let hasConstantMaterializer = 1;
}

class Kid_Op<string mnemonic, list<Trait> traits = []>
    : Op<Kid_Dialect, mnemonic, traits>;

def Kid_Tensor : RankedTensorOf<[F32, F64]>;
def Kid_Vector : RankedTensorOf<[F32, F64], [HasAnyRankOfPred<[1]>], "vector">;

def Kid_FlipOp : Kid_Op<"flip", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "a vector, back to front";
  let arguments = (ins Kid_Vector:$input);
  let results = (outs Kid_Vector:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
  let hasFolder = 1;
}

// ANCHOR: clamp
def Kid_ClampOp : Kid_Op<"clamp", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "each element, kept between two bounds";
  let arguments = (ins Kid_Tensor:$input, F64Attr:$low, F64Attr:$high);
  let results = (outs Kid_Tensor:$result);
  let assemblyFormat = "$input `from` $low `to` $high attr-dict `:` type($input)";
  let hasVerifier = 1;
}
// ANCHOR_END: clamp

def Kid_AxpyOp : Kid_Op<"axpy", [Pure, AllTypesMatch<["x", "y", "result"]>]> {
  let summary = "a times x, plus y";
  let arguments = (ins F64Attr:$a, StaticShapeTensorOf<[F32, F64]>:$x,
                       StaticShapeTensorOf<[F32, F64]>:$y);
  let results = (outs Kid_Tensor:$result);
  let assemblyFormat = "$a `,` $x `,` $y attr-dict `:` type($x)";
}

// ANCHOR: diagonal
def Kid_DiagonalOp : Kid_Op<"diagonal", [Pure]> {
  let summary = "the elements of a matrix whose row and column are the same";
  let arguments = (ins AnyType:$matrix);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$matrix attr-dict `:` functional-type(operands, results)";
}
// ANCHOR_END: diagonal

// ANCHOR: repeat
def Kid_RepeatOp : Kid_Op<"repeat", [RecursiveMemoryEffects,
                                     DeclareOpInterfaceMethods<LoopLikeOpInterface>]> {
  let summary = "run a body, which gets the carried values and ends in `toy.yield`";
  let arguments = (ins Index:$count, Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$last);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$count `(` $initial `)` attr-dict `:` functional-type($initial, $last) $body";
}
// ANCHOR_END: repeat

// ANCHOR: round
def Kid_Direction : I32EnumAttr<"Direction", "where a fraction goes", [
    I32EnumAttrCase<"Down", 0, "down">,
    I32EnumAttrCase<"Up", 1, "up">,
    I32EnumAttrCase<"Inward", 2, "inward">]> {
  let cppNamespace = Kid_Dialect.cppNamespace;
}

def Kid_RoundOp : Kid_Op<"round", [Pure]> {
  let summary = "each element as a whole number";
  let arguments = (ins AnyType:$input, Kid_Direction:$direction);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$direction $input attr-dict `:` functional-type(operands, results)";
}
// ANCHOR_END: round
