// `kid`: the solution to chapter 1's exercises, and the ops that later exercises lower.

include "Bridge.td"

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
