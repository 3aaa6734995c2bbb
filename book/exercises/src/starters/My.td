// `my`: your dialect, for the exercises of chapters 1 and 12.

include "Bridge.td"

def My_Dialect : Bridge_Dialect<"my"> {
  let hasConstantMaterializer = 1;
}

class My_Op<string mnemonic, list<Trait> traits = []>
    : Op<My_Dialect, mnemonic, traits>;

def My_Tensor : RankedTensorOf<[F32, F64]>;
def My_Vector : RankedTensorOf<[F32, F64], [HasAnyRankOfPred<[1]>], "vector">;

def My_FlipOp : My_Op<"flip", [Pure, AllTypesMatch<["input", "result"]>]> {
  let summary = "a vector, back to front";
  let arguments = (ins My_Vector:$input);
  let results = (outs My_Vector:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
  let hasFolder = 1;
}

// TODO: declare `my.clamp` as `My_ClampOp`.

// TODO, in chapter 12: declare an enum of directions, and `my.round`.
