// The `toy` dialect. Its verifiers, rewrites and interfaces are in src/toy and src/infer.

include "Bridge.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/LoopLikeInterface.td"

def Toy_Dialect : Bridge_Dialect<"toy"> {
  let hasInliner = 1;
  let description = [{
    `toy` says what a Toy program says, in SSA form. A value is a tensor, a lone
    number of type `f64`, or a struct. Until shapes are inferred, `tensor<*xf64>`
    stands for any tensor or number, of any element type.
  }];
}

class Toy_Op<string mnemonic, list<Trait> traits = []> : Op<Toy_Dialect, mnemonic, traits>;

// Types and attributes

// ANCHOR: struct-type
def Toy_StructType : TypeDef<Toy_Dialect, "Struct"> {
  let mnemonic = "struct";
  let summary = "struct";
  let parameters = (ins ArrayRefParameter<"::mlir::Type">:$fields);
  let assemblyFormat = "`<` $fields `>`";
  let genVerifyDecl = 1;
}

def Toy_Array : AnyTypeOf<[AnyTensor, F64], "tensor or number">;
def Toy_Value : AnyTypeOf<[Toy_Array, Toy_StructType], "tensor, number or struct">;
// ANCHOR_END: struct-type

// ANCHOR: enums
// Each case is also a name in C++, where `and` is taken.
class Toy_Enum<string name, string summary, list<string> words> : I32EnumAttr<name, summary,
    !foreach(i, !range(words), I32EnumAttrCase<words[i] # "_", i, words[i]>)> {
  let cppNamespace = Toy_Dialect.cppNamespace;
}

def Toy_Reduction : Toy_Enum<"Reduction", "a way to combine elements", ["sum", "mean", "max", "min"]>;
// ANCHOR_END: enums

def Toy_Elementwise : Toy_Enum<"Elementwise", "a function of elements", [
    "add", "sub", "mul", "div", "neg", "abs", "relu",
    "exp", "log", "sqrt", "tanh", "sin", "cos", "floor",
    "lt", "le", "gt", "ge", "eq", "ne", "and", "or", "not", "where",
    "to_f32", "to_f64", "to_i32", "to_i64"]>;

// ANCHOR: slice-attribute
def Toy_SliceAttr : AttrDef<Toy_Dialect, "Slice"> {
  let mnemonic = "slice";
  let summary = "numpy's start:stop:step";
  let parameters = (ins OptionalParameter<"std::optional<int64_t>">:$start,
                        OptionalParameter<"std::optional<int64_t>">:$stop,
                        OptionalParameter<"std::optional<int64_t>">:$step);
  let assemblyFormat = "`<` struct(params) `>`";
}
// ANCHOR_END: slice-attribute

// Arithmetic

// ANCHOR: interface
def Toy_InferShape : OpInterface<"InferShape"> {
  let cppNamespace = Toy_Dialect.cppNamespace;
  let description = "The op has one result, whose type follows from those of its operands.";
  let methods = [
    InterfaceMethod<"The type of the result. Those of the operands are known.",
                    "::llvm::FailureOr<::mlir::Type>", "inferShape">,
  ];
}

class Toy_InferredOp<string mnemonic, dag ins, string syntax, list<Trait> traits = []>
    : Toy_Op<mnemonic, [NoMemoryEffect, DeclareOpInterfaceMethods<Toy_InferShape>] # traits> {
  let arguments = ins;
  let results = (outs Toy_Array:$result);
  let assemblyFormat = syntax # " attr-dict `:` functional-type(operands, results)";
}
// ANCHOR_END: interface

def Toy_NumberOp : Toy_Op<"number", [Pure]> {
  let summary = "a lone number, which takes the element type of what it meets";
  let arguments = (ins F64Attr:$value);
  let results = (outs F64:$result);
  let assemblyFormat = "$value attr-dict";
}

def Toy_ConstantOp : Toy_Op<"constant", [Pure, AllTypesMatch<["value", "result"]>]> {
  let summary = "a tensor that the program spells out";
  let arguments = (ins Bridge_DenseAttr:$value);
  let results = (outs RankedTensorOf<[F64]>:$result);
  let assemblyFormat = "$value attr-dict";
}

// ANCHOR: map
def Toy_MapOp : Toy_InferredOp<"map", (ins Variadic<Toy_Array>:$inputs, Toy_Elementwise:$function),
                               "$function $inputs"> {
  let summary = "a function of the elements at each position, after numpy's broadcasting";
  let hasVerifier = 1;
}
// ANCHOR_END: map

def Toy_ReduceOp : Toy_InferredOp<"reduce",
    (ins Toy_Array:$input, Toy_Reduction:$function, OptionalAttr<I64Attr>:$axis),
    "$function $input (`along` $axis^)?"> {
  let summary = "all elements combined, or those along an axis, which stays with size 1";
}

def Toy_MatmulOp : Toy_InferredOp<"matmul", (ins Toy_Array:$lhs, Toy_Array:$rhs), "operands"> {
  let summary = "numpy's product of vectors, matrices or stacks of them";
}

def Toy_TransposeOp : Toy_InferredOp<"transpose", (ins Toy_Array:$input), "$input"> {
  let summary = "a tensor with all its axes in reverse order";
}

def Toy_ReshapeOp : Toy_InferredOp<"reshape", (ins Toy_Array:$input, DenseI64ArrayAttr:$shape),
                                   "$input `to` $shape"> {
  let summary = "the same elements in another shape, or a single one repeated";
  let description = [{ One size may be -1, and is then whatever makes the elements fit. }];
}

def Toy_DynamicReshapeOp : Toy_InferredOp<"dynamic_reshape",
    (ins Toy_Array:$input, Variadic<Toy_Array>:$sizes), "$input `to` `[` $sizes `]`"> {
  let summary = "a `toy.reshape` to sizes that are computed from those of tensors";
  let description = [{ Each size is arithmetic on numbers and `toy.size`, of which inference makes a formula. }];
}

def Toy_StackOp : Toy_InferredOp<"stack", (ins Variadic<Toy_Array>:$inputs), "$inputs"> {
  let summary = "tensors of one shape, along a new first axis";
}

def Toy_SizeOp : Toy_InferredOp<"size", (ins Toy_Array:$input, OptionalAttr<I64Attr>:$axis),
                                "$input (`along` $axis^)?"> {
  let summary = "the number of elements, in all or along an axis";
}

def Toy_SubscriptOp : Toy_InferredOp<"subscript",
    (ins Toy_Array:$input, Variadic<Toy_Array>:$indices, ArrayAttr:$subscripts),
    "$input $subscripts (`by` $indices^)?"> {
  let summary = "a part of a tensor";
  let description = [{
    Each subscript is for one axis. It is a `#toy.slice`, an integer, or `unit`,
    which stands for the next of the indices. `"range"` stands for the next two,
    a start and a stop that are computed from sizes.
  }];
}

def Toy_AssignOp : Toy_InferredOp<"assign",
    (ins Toy_Array:$input, Toy_Array:$part, Variadic<Toy_Array>:$indices, ArrayAttr:$subscripts),
    "$part `to` $input $subscripts (`by` $indices^)?"> {
  let summary = "a tensor with a part replaced";
  let description = [{ The subscripts are those of `toy.subscript`. The input does not change. }];
}

def Toy_PrintOp : Toy_Op<"print"> {
  let summary = "write each tensor to standard output, as nested lists";
  let arguments = (ins Variadic<Toy_Value>:$inputs);
  let assemblyFormat = "$inputs attr-dict `:` type($inputs)";
}

// Structs

// ANCHOR: struct-ops
def Toy_PackOp : Toy_InferredOp<"pack", (ins Variadic<Toy_Value>:$fields), "$fields"> {
  let summary = "a struct, from its fields";
  let results = (outs Toy_StructType:$result);
  let hasVerifier = 1;
}

def Toy_FieldOp : Toy_InferredOp<"field", (ins Toy_StructType:$input, I64Attr:$index),
                                 "$input `[` $index `]`"> {
  let summary = "one field of a struct";
  let results = (outs Toy_Value:$result);
  let hasVerifier = 1;
  let hasFolder = 1;
}
// ANCHOR_END: struct-ops

// Loops and branches

// ANCHOR: for
class Toy_LoopOp<string mnemonic> : Toy_Op<mnemonic, [
    RecursiveMemoryEffects,
    DeclareOpInterfaceMethods<LoopLikeOpInterface>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let results = (outs Variadic<Toy_Value>:$last);
  let hasRegionVerifier = 1;
}

def Toy_ForOp : Toy_LoopOp<"for"> {
  let summary = "run a body for each index in a range";
  let description = [{ The body gets the index and the carried values, and yields the next ones. }];
  let arguments = (ins Index:$start, Index:$end, Variadic<Toy_Value>:$initial);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $start `to` $end `(` $initial `)` attr-dict `:` functional-type($initial, $last) $body
  }];
}

def Toy_YieldOp : Toy_Op<"yield", [Pure, ReturnLike, Terminator]> {
  let summary = "end a region, and hand values to the op around it";
  let arguments = (ins Variadic<Toy_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
// ANCHOR_END: for

def Toy_WhileOp : Toy_LoopOp<"while"> {
  let summary = "run a body for as long as a test holds";
  let description = [{ Both regions get the carried values. The test ends in `toy.condition`. }];
  let arguments = (ins Variadic<Toy_Value>:$initial);
  let regions = (region SizedRegion<1>:$test, SizedRegion<1>:$body);
  let assemblyFormat = [{
    `(` $initial `)` attr-dict `:` functional-type($initial, $last) $test `do` $body
  }];
}

def Toy_ConditionOp : Toy_Op<"condition", [
    Pure, Terminator, HasParent<"WhileOp">,
    DeclareOpInterfaceMethods<RegionBranchTerminatorOpInterface>]> {
  let summary = "hand values to a loop's body if a condition holds, and else to its results";
  let arguments = (ins I1:$condition, Variadic<Toy_Value>:$values);
  let assemblyFormat = "`(` $condition `)` attr-dict ($values^ `:` type($values))?";
}

def Toy_IfOp : Toy_Op<"if", [RecursiveMemoryEffects, NoRegionArguments,
                             DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let summary = "run one of two regions, and give what it yields";
  let arguments = (ins I1:$condition);
  let results = (outs Variadic<Toy_Value>:$outputs);
  let regions = (region SizedRegion<1>:$then, SizedRegion<1>:$otherwise);
  let assemblyFormat = "$condition attr-dict-with-keyword (`:` type($outputs)^)? $then `else` $otherwise";
  let hasRegionVerifier = 1;
}

def Toy_ToScalarOp : Toy_InferredOp<"to_scalar", (ins Toy_Array:$input), "$input"> {
  let summary = "a single element, as a loop's bound or as a condition";
  let description = [{ An `index` must be a whole number. An `i1` says that it is not zero. }];
  let results = (outs AnyTypeOf<[Index, I1]>:$result);
}

def Toy_FromIndexOp : Toy_Op<"from_index", [Pure]> {
  let summary = "a loop's index, as a lone number";
  let arguments = (ins Index:$input);
  let results = (outs F64:$result);
  let assemblyFormat = "$input attr-dict";
}

// Functions

// ANCHOR: calls
def Toy_FuncOp : Bridge_FunctionOp<Toy_Dialect, "func"> {
  let summary = "a function, which is generic if it takes `tensor<*xf64>`";
}

def Toy_CallOp : Toy_Op<"call", [DeclareOpInterfaceMethods<CallOpInterface>,
                                 DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "a call, whose arguments may have more exact types than the function states";
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<Toy_Value>:$inputs);
  let results = (outs Variadic<Toy_Value>:$outputs);
  let assemblyFormat = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)";
}

def Toy_CastOp : Toy_InferredOp<"cast", (ins Toy_Value:$input), "$input",
                                [DeclareOpInterfaceMethods<CastOpInterface>]> {
  let summary = "the same numbers, with another type";
  let results = (outs Toy_Value:$result);
}
// ANCHOR_END: calls

def Toy_ReturnOp : Toy_Op<"return", [Pure, ReturnLike, Terminator, HasParent<"FuncOp">]> {
  let summary = "end a function";
  let arguments = (ins Variadic<Toy_Value>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
  let hasVerifier = 1;
}

// Canonicalizations

// ANCHOR: rewrites
def SameType : Bridge_Constraint<(ins "::mlir::Value":$x, "::mlir::Value":$y)>;
def SameCount : Bridge_Constraint<(ins "::mlir::Value":$x, "::mlir::Value":$y)>;
def IsInferred : Bridge_Constraint<(ins "::mlir::Value":$x)>;
def Reshaped : Bridge_Helper<"::mlir::DenseElementsAttr",
                             (ins "::mlir::DenseElementsAttr":$elements, "::mlir::Value":$like)>;

def : Pat<(Toy_TransposeOp:$result (Toy_TransposeOp $x)), (replaceWithValue $x),
          [(SameType $x, $result)]>;

def : Pat<(Toy_ReshapeOp:$result $x, $_), (replaceWithValue $x),
          [(IsInferred $result), (SameType $x, $result)]>;

def : Pat<(Toy_ReshapeOp:$result (Toy_ReshapeOp:$inner $x, $_), $shape), (Toy_ReshapeOp $x, $shape),
          [(IsInferred $result), (SameCount $x, $inner)]>;

def : Pat<(Toy_ReshapeOp:$result (Toy_ConstantOp $elements), $_),
          (Toy_ConstantOp (Reshaped $elements, $result)), [(IsInferred $result)]>;
// ANCHOR_END: rewrites
