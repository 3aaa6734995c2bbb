// The `bril` dialect. Its verifiers, folds and interfaces are in src/bril.rs and src/bril/.

include "mlir/Interfaces/MemorySlotInterfaces.td"

// ANCHOR: dialect
include "Bridge.td"

def Bril_Dialect : Bridge_Dialect<"bril"> {
  let hasConstantMaterializer = 1;
  let hasInliner = 1;
  let description = [{
    Bril, in SSA form. `int` is `i64`, `bool` is `i1`, `float` is `f64`, `char`
    is `i32`, and `ptr<T>` is `!bril.ptr<T>`. Each instruction is the op of the
    same name, but for `get` and `set`, which become block arguments.
  }];
}

def Bril_PtrType : Bridge_ElementType<Bril_Dialect, "Ptr", "ptr"> {
  let summary = "ptr";
}
// ANCHOR_END: dialect

class Bril_Builtin<Type type, string name> : Type<type.predicate, name, type.cppType>,
                                             SameBuildabilityAs<type, type.builderCall>;
def Bril_Int : Bril_Builtin<I64, "int (i64)">;
def Bril_Bool : Bril_Builtin<I1, "bool (i1)">;
def Bril_Float : Bril_Builtin<F64, "float (f64)">;
def Bril_Char : Bril_Builtin<I32, "char (i32)">;
def Bril_Any : AnyTypeOf<[Bril_Int, Bril_Bool, Bril_Float, Bril_Char, Bril_PtrType]>;

class Bril_Op<string mnemonic, list<Trait> traits = []> : Op<Bril_Dialect, mnemonic, traits>;

// ANCHOR: effects
// To print, or to fail, is a write to the world outside the program.
def Bril_Observable : MemoryEffects<[MemWrite]>;

// For an op that fails on some operands. Rust looks at each op, and answers.
defvar Bril_MayFail = [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
                       DeclareOpInterfaceMethods<ConditionallySpeculatable>];
// ANCHOR_END: effects

// ANCHOR: control
def Bril_FuncOp : Bridge_FunctionOp<Bril_Dialect, "func"> {
  let summary = "a function";
  let description = [{ It has a body, and at most one result. }];
  let hasVerifier = 1;
}

def Bril_CallOp : Bridge_CallOp<Bril_Dialect, "call"> {
  let summary = "call a function";
  let description = [{ The arguments and the result have the types that the function declares. }];
}

def Bril_JmpOp : Bridge_BranchOp<Bril_Dialect, "jmp"> {
  let summary = "go to a block";
  let description = [{ It passes a value for each of the block's arguments. }];
}

def Bril_BrOp : Bridge_ConditionalBranchOp<Bril_Dialect, "br", Bril_Bool> {
  let summary = "go to one of two blocks";
  let description = [{ To the first if the condition holds. }];
}

def Bril_RetOp : Bril_Op<"ret", [Terminator, ReturnLike, HasParent<"FuncOp">]> {
  let summary = "return from a function";
  let description = [{
    With no value in a function that has a type, it is an error at run time.
  }];
  let arguments = (ins Optional<Bril_Any>:$value);
  let assemblyFormat = "($value^ `:` type($value))? attr-dict";
  let hasVerifier = 1;
}
// ANCHOR_END: control

def Bril_ConstOp : Bril_Op<"const", [Pure, ConstantLike, AllTypesMatch<["value", "result"]>]> {
  let summary = "a literal";
  let description = [{ A `char` is its Unicode code point. }];
  let arguments = (ins TypedAttrInterface:$value);
  let results = (outs AnyTypeOf<[Bril_Int, Bril_Bool, Bril_Float, Bril_Char]>:$result);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Bril_IdOp : Bril_Op<"id", [Pure, SameOperandsAndResultType]> {
  let summary = "a copy";
  let description = [{ It may copy the result of `bril.undef`, unless that is `unassigned`. }];
  let arguments = (ins Bril_Any:$input);
  let results = (outs Bril_Any:$result);
  let assemblyFormat = "$input attr-dict `:` type($result)";
  let hasFolder = 1;
}

def Bril_UndefOp : Bril_Op<"undef", [Pure]> {
  let summary = "no value";
  let description = [{
    Passing it to a block is allowed, and any other use is an error at run time.
    With `unassigned`, it stands for a variable that nothing has assigned yet.
  }];
  let arguments = (ins OptionalAttr<StrAttr>:$unassigned);
  let results = (outs Bril_Any:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def Bril_PrintOp : Bril_Op<"print", [Bril_Observable]> {
  let summary = "print values on one line";
  let description = [{ A space stands between two of them. }];
  let arguments = (ins Variadic<Bril_Any>:$values);
  let assemblyFormat = "($values^ `:` type($values))? attr-dict";
}

def Bril_NopOp : Bril_Op<"nop", [Pure]> {
  let summary = "nothing";
  let description = [{ Canonicalization removes it. }];
  let assemblyFormat = "attr-dict";
}

// ANCHOR: scalar
class Bril_BinaryOp<string mnemonic, Type from, Type to, string meaning,
                    list<Trait> traits = [Pure]> : Bril_Op<mnemonic, traits> {
  let summary = meaning;
  let description = "The result is " # meaning # ".";
  let arguments = (ins from:$x, from:$y);
  let results = (outs to:$result);
  let assemblyFormat = "$x `,` $y attr-dict";
  let hasFolder = 1;
}

defvar Bril_Symmetric = [Pure, Commutative];

def Bril_AddOp : Bril_BinaryOp<"add", Bril_Int, Bril_Int, "`x + y`, which wraps around", Bril_Symmetric>;
def Bril_SubOp : Bril_BinaryOp<"sub", Bril_Int, Bril_Int, "`x - y`, which wraps around">;
def Bril_MulOp : Bril_BinaryOp<"mul", Bril_Int, Bril_Int, "`x * y`, which wraps around", Bril_Symmetric>;
// It is not `Pure`: it may fail, so it must stay even if its result is unused.
def Bril_DivOp : Bril_BinaryOp<"div", Bril_Int, Bril_Int, "`x / y`, truncated", Bril_MayFail>;
// ANCHOR_END: scalar
def Bril_EqOp : Bril_BinaryOp<"eq", Bril_Int, Bril_Bool, "`x == y`", Bril_Symmetric>;
def Bril_LtOp : Bril_BinaryOp<"lt", Bril_Int, Bril_Bool, "`x < y`">;
def Bril_GtOp : Bril_BinaryOp<"gt", Bril_Int, Bril_Bool, "`x > y`">;
def Bril_LeOp : Bril_BinaryOp<"le", Bril_Int, Bril_Bool, "`x <= y`">;
def Bril_GeOp : Bril_BinaryOp<"ge", Bril_Int, Bril_Bool, "`x >= y`">;
def Bril_AndOp : Bril_BinaryOp<"and", Bril_Bool, Bril_Bool, "`x` and `y`", Bril_Symmetric>;
def Bril_OrOp : Bril_BinaryOp<"or", Bril_Bool, Bril_Bool, "`x` or `y`", Bril_Symmetric>;
def Bril_FaddOp : Bril_BinaryOp<"fadd", Bril_Float, Bril_Float, "`x + y`">;
def Bril_FsubOp : Bril_BinaryOp<"fsub", Bril_Float, Bril_Float, "`x - y`">;
def Bril_FmulOp : Bril_BinaryOp<"fmul", Bril_Float, Bril_Float, "`x * y`">;
def Bril_FdivOp : Bril_BinaryOp<"fdiv", Bril_Float, Bril_Float, "`x / y`">;
def Bril_FeqOp : Bril_BinaryOp<"feq", Bril_Float, Bril_Bool, "`x == y`", Bril_Symmetric>;
def Bril_FltOp : Bril_BinaryOp<"flt", Bril_Float, Bril_Bool, "`x < y`">;
def Bril_FgtOp : Bril_BinaryOp<"fgt", Bril_Float, Bril_Bool, "`x > y`">;
def Bril_FleOp : Bril_BinaryOp<"fle", Bril_Float, Bril_Bool, "`x <= y`">;
def Bril_FgeOp : Bril_BinaryOp<"fge", Bril_Float, Bril_Bool, "`x >= y`">;
def Bril_CeqOp : Bril_BinaryOp<"ceq", Bril_Char, Bril_Bool, "`x == y`", Bril_Symmetric>;
def Bril_CltOp : Bril_BinaryOp<"clt", Bril_Char, Bril_Bool, "`x < y`">;
def Bril_CgtOp : Bril_BinaryOp<"cgt", Bril_Char, Bril_Bool, "`x > y`">;
def Bril_CleOp : Bril_BinaryOp<"cle", Bril_Char, Bril_Bool, "`x <= y`">;
def Bril_CgeOp : Bril_BinaryOp<"cge", Bril_Char, Bril_Bool, "`x >= y`">;

class Bril_UnaryOp<string mnemonic, Type from, Type to, string meaning,
                   list<Trait> traits = [Pure]> : Bril_Op<mnemonic, traits> {
  let summary = meaning;
  let description = "The result is " # meaning # ".";
  let arguments = (ins from:$x);
  let results = (outs to:$result);
  let assemblyFormat = "$x attr-dict";
  let hasFolder = 1;
}

def Bril_NotOp : Bril_UnaryOp<"not", Bril_Bool, Bril_Bool, "the opposite of `x`">;
def Bril_Char2intOp : Bril_UnaryOp<"char2int", Bril_Char, Bril_Int, "the code point of `x`">;
def Bril_Int2charOp : Bril_UnaryOp<"int2char", Bril_Int, Bril_Char,
                                   "the character with the code point `x`", Bril_MayFail>;
def Bril_Float2bitsOp : Bril_UnaryOp<"float2bits", Bril_Float, Bril_Int, "the bits of `x`">;
def Bril_Bits2floatOp : Bril_UnaryOp<"bits2float", Bril_Int, Bril_Float, "the float with the bits `x`">;

def Bril_AllocOp : Bril_Op<"alloc", [Bril_Observable,
                                     DeclareOpInterfaceMethods<PromotableAllocationOpInterface>]> {
  let summary = "new memory";
  let description = [{ It has room for `count` values, at least one. It must be freed. }];
  let arguments = (ins Bril_Int:$count);
  let results = (outs Res<Bril_PtrType, "", [MemAlloc]>:$result);
  let assemblyFormat = "$count attr-dict `:` qualified(type($result))";
}

def Bril_FreeOp : Bril_Op<"free", [Bril_Observable, DeclareOpInterfaceMethods<PromotableOpInterface>]> {
  let summary = "give memory back";
  let description = [{ The pointer must be to its start. }];
  let arguments = (ins Arg<Bril_PtrType, "", [MemFree]>:$pointer);
  let assemblyFormat = "$pointer attr-dict `:` qualified(type($pointer))";
}

def Bril_PtraddOp : Bril_Op<"ptradd", [Pure, AllTypesMatch<["pointer", "result"]>]> {
  let summary = "a pointer, moved by some elements";
  let description = [{ It may leave its allocation, as long as nothing uses it there. }];
  let arguments = (ins Bril_PtrType:$pointer, Bril_Int:$offset);
  let results = (outs Bril_PtrType:$result);
  let assemblyFormat = "$pointer `,` $offset attr-dict `:` qualified(type($pointer))";
}

// ANCHOR: load
def Bril_LoadOp : Bril_Op<"load", [Bril_Observable, DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let summary = "read memory";
  let description = [{ Something must have been stored there. }];
  let arguments = (ins Arg<Bril_PtrType, "", [MemRead]>:$pointer);
  // ANCHOR_END: load
  let results = (outs Bril_Any:$result);
  let assemblyFormat = "$pointer attr-dict `:` qualified(type($pointer)) `->` type($result)";
  let hasVerifier = 1;
}

def Bril_StoreOp : Bril_Op<"store", [Bril_Observable, DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let summary = "write memory";
  let description = [{ The value has the type that the pointer points to. }];
  let arguments = (ins Arg<Bril_PtrType, "", [MemWrite]>:$pointer, Bril_Any:$value);
  let assemblyFormat = [{
    $pointer `,` $value attr-dict `:` qualified(type($pointer)) `,` type($value)
  }];
  let hasVerifier = 1;
}
