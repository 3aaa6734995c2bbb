// Polynomials with i32 coefficients, and enough of a language around them to need every interface.

// ANCHOR: dialect
include "Bridge.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/MemorySlotInterfaces.td"

def Poly_Dialect : Bridge_Dialect<"poly"> {
  let hasInliner = 1;
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

class Poly_Op<string mnemonic, list<Trait> traits = []> : Op<Poly_Dialect, mnemonic, traits>;
// ANCHOR_END: dialect

// ANCHOR: types
def Poly_PolyType : TypeDef<Poly_Dialect, "Poly"> {
  let mnemonic = "poly";
  let summary = "a polynomial with so many coefficients";
  let parameters = (ins "unsigned":$length);
  let assemblyFormat = "`<` $length `>`";
  let genVerifyDecl = 1;
}

def Poly_StructType : TypeDef<Poly_Dialect, "Struct"> {
  let mnemonic = "struct";
  let summary = "a value of each of some types";
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$fields);
  let assemblyFormat = "`<` $fields `>`";
}
// ANCHOR_END: types

// ANCHOR: attributes
def Poly_TermsAttr : AttrDef<Poly_Dialect, "Terms"> {
  let mnemonic = "terms";
  let summary = "coefficients, from the constant one up";
  let parameters = (ins ArrayRefParameter<"int32_t">:$coefficients);
  let assemblyFormat = "`<` $coefficients `>`";
}

def Poly_Rounding : I32EnumAttr<"Rounding", "where an odd number goes", [
    I32EnumAttrCase<"Down", 0, "down">, I32EnumAttrCase<"Up", 1, "up">]> {
  let cppNamespace = Poly_Dialect.cppNamespace;
}

def Poly_HalveOp : Poly_Op<"halve", [Pure, DeclareOpInterfaceMethods<InferIntRangeInterface>]> {
  let arguments = (ins I32:$x, Poly_Rounding:$rounding);
  let results = (outs I32:$result);
  let assemblyFormat = "$rounding $x attr-dict";
}
// ANCHOR_END: attributes

// ANCHOR: interface
def Poly_Cost : OpInterface<"Cost"> {
  let cppNamespace = Poly_Dialect.cppNamespace;
  let methods = [
    InterfaceMethod<"The op's cost, given that of one multiplication.", "size_t", "cost",
                    (ins "size_t":$multiplication)>,
  ];
}

def Poly_EvalOp : Poly_Op<"eval", [Pure, DeclareOpInterfaceMethods<Poly_Cost>]> {
  let arguments = (ins Poly_PolyType:$polynomial, I32:$x);
  let results = (outs I32:$result);
  let assemblyFormat = "$polynomial `at` $x attr-dict `:` qualified(type($polynomial))";
}
// ANCHOR_END: interface

// ANCHOR: inference
def Poly_ConstantOp : Poly_Op<"constant", [Pure, DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins Poly_TermsAttr:$terms);
  let results = (outs Poly_PolyType:$result);
  let assemblyFormat = "$terms attr-dict";
}

def Poly_FieldOp : Poly_Op<"field", [Pure, DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins Poly_StructType:$input, I64Attr:$index);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$input `[` $index `]` attr-dict `:` qualified(type($input))";
  let hasFolder = 1;
}
// ANCHOR_END: inference

def Poly_PackOp : Poly_Op<"pack", [Pure, DeclareOpInterfaceMethods<InferTypeOpInterface>]> {
  let arguments = (ins Variadic<AnyType>:$fields);
  let results = (outs Poly_StructType:$result);
  let assemblyFormat = "$fields attr-dict `:` type($fields)";
}

def Poly_AddOp : Poly_Op<"add", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Poly_PolyType:$lhs, Poly_PolyType:$rhs);
  let results = (outs Poly_PolyType:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` qualified(type($result))";
}

def Poly_NegOp : Poly_Op<"neg", [Pure, SameOperandsAndResultType]> {
  let arguments = (ins Poly_PolyType:$input);
  let results = (outs Poly_PolyType:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($result))";
}

// ANCHOR: loop
def Poly_RepeatOp : Poly_Op<"repeat", [RecursiveMemoryEffects,
                                       DeclareOpInterfaceMethods<LoopLikeOpInterface>,
                                       DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let summary = "runs its body, which gets the round's number and the carried values";
  let arguments = (ins I32:$count, Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$last);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$count `(` $initial `)` attr-dict `:` functional-type($initial, $last) $body";
  let hasRegionVerifier = 1;
}

def Poly_YieldOp : Poly_Op<"yield", [Pure, ReturnLike, Terminator, HasParent<"RepeatOp">]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "($values^ `:` type($values))? attr-dict";
}
// ANCHOR_END: loop

// ANCHOR: calls
def Poly_FuncOp : Bridge_FunctionOp<Poly_Dialect, "func">;

def Poly_ReturnOp : Poly_Op<"return", [Pure, ReturnLike, Terminator, HasParent<"FuncOp">]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "($values^ `:` type($values))? attr-dict";
}

// Unlike a `Bridge_CallOp`, it may pass a shorter polynomial than its callee takes.
def Poly_CallOp : Poly_Op<"call", [DeclareOpInterfaceMethods<CallOpInterface>,
                                   DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$inputs);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

def Poly_WidenOp : Poly_Op<"widen", [Pure, DeclareOpInterfaceMethods<CastOpInterface>]> {
  let arguments = (ins Poly_PolyType:$input);
  let results = (outs Poly_PolyType:$result);
  let assemblyFormat = "$input attr-dict `:` qualified(type($input)) `to` qualified(type($result))";
}
// ANCHOR_END: calls

// ANCHOR: memory
def Poly_CellType : TypeDef<Poly_Dialect, "Cell"> {
  let mnemonic = "cell";
  let summary = "a place that holds an i32";
}

def Poly_CellOp : Poly_Op<"cell", [DeclareOpInterfaceMethods<PromotableAllocationOpInterface>]> {
  let results = (outs Res<Poly_CellType, "", [MemAlloc]>:$cell);
  let assemblyFormat = "attr-dict";
}

def Poly_StoreOp : Poly_Op<"store", [DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let arguments = (ins I32:$value, Arg<Poly_CellType, "", [MemWrite]>:$cell);
  let assemblyFormat = "$value `,` $cell attr-dict";
}

// With `volatile` it must happen, even if nothing uses its result.
def Poly_LoadOp : Poly_Op<"load", [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
                                   DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let arguments = (ins Poly_CellType:$cell, UnitAttr:$is_volatile);
  let results = (outs I32:$result);
  let assemblyFormat = "(`volatile` $is_volatile^)? $cell attr-dict";
}
// ANCHOR_END: memory

// ANCHOR: drr
def IsZero : Bridge_Constraint<(ins "TermsAttr":$terms)>;
def Negated : Bridge_Helper<"TermsAttr", (ins "TermsAttr":$terms)>;

def : Pat<(Poly_NegOp (Poly_NegOp $p)), (replaceWithValue $p)>;
def : Pat<(Poly_NegOp (Poly_ConstantOp $terms)), (Poly_ConstantOp (Negated $terms))>;
def : Pat<(Poly_AddOp $p, (Poly_ConstantOp $terms)), (replaceWithValue $p), [(IsZero $terms)]>;

def HalveByDividing : Bridge_Group<"divisions">,
    Pat<(Poly_HalveOp $x, ConstantEnumCase<Poly_Rounding, "down">),
        (Arith_FloorDivSIOp $x, (Arith_ConstantOp ConstantAttr<I32Attr, "2">))>;
// ANCHOR_END: drr
