include "Bridge.td"

def Clock_Dialect : Bridge_Dialect<"clock"> {
  let hasConstantMaterializer = 1;
}

def Clock_WrapOp : Op<Clock_Dialect, "wrap", [Pure]> {
  let summary = "the hour that a clock shows, from 0 up to its period";
  let arguments = (ins I32:$hours, I64Attr:$period);
  let results = (outs I32:$result);
  let assemblyFormat = "$hours `at` $period attr-dict";
  let hasVerifier = 1;
  let hasFolder = 1;
}
