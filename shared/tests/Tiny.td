// A second dialect, to show that the bridge knows nothing of `mg`.

include "Bridge.td"

def Tiny_Dialect : Bridge_Dialect<"tiny"> {
  let hasConstantMaterializer = 1;
}

class Tiny_Op<string mnemonic, list<Trait> traits = []> : Op<Tiny_Dialect, mnemonic, traits>;

def Tiny_NumberOp : Tiny_Op<"number", [Pure, ConstantLike]> {
  let arguments = (ins I64Attr:$value);
  let results = (outs I64:$result);
  let assemblyFormat = "$value attr-dict";
  let hasFolder = 1;
}

// first * (the sum of the terms) - last
def Tiny_MixOp : Tiny_Op<"mix", [Pure]> {
  let arguments = (ins I64:$first, Variadic<I64>:$terms, I64:$last, OptionalAttr<StrAttr>:$type);
  let results = (outs I64:$result);
  let assemblyFormat = "$first `(` $terms `)` $last attr-dict";
  let hasVerifier = 1;
  let hasFolder = 1;
  let hasCanonicalizeMethod = 1;
}
