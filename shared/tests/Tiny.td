// A second dialect, to show that the bridge knows nothing of `mg`.

include "Bridge.td"
include "mlir/Interfaces/CastInterfaces.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/MemorySlotInterfaces.td"

def Tiny_Dialect : Bridge_Dialect<"tiny"> {
  let hasConstantMaterializer = 1;
  let hasInliner = 1;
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

def Tiny_Colour : I32Enum<"Colour", "a colour", [I32EnumCase<"Red", 0, "red">, I32EnumCase<"Blue", 7, "blue">]>;
def Tiny_ColourAttr : EnumAttr<Tiny_Dialect, Tiny_Colour, "colour">;
def Tiny_Rights : I32BitEnumAttr<"Rights", "what may be done", [
    I32BitEnumAttrCaseNone<"None">, I32BitEnumAttrCaseBit<"Read", 0>, I32BitEnumAttrCaseBit<"Write", 1>]>;

def Tiny_UnitType : TypeDef<Tiny_Dialect, "Unit"> { let mnemonic = "unit"; }

// A parameter of each kind.
def Tiny_AllType : TypeDef<Tiny_Dialect, "All"> {
  let mnemonic = "all";
  let parameters = (ins "int64_t":$signed_number, "bool":$flag, StringRefParameter<>:$text,
                        APFloatParameter<"">:$real, "::mlir::IntegerType":$integer, Tiny_UnitType:$own,
                        EnumParameter<Tiny_Colour>:$colour, "::mlir::Attribute":$any, "::mlir::AffineMap":$map,
                        OptionalParameter<"::mlir::Type">:$maybe,
                        OptionalParameter<"std::optional<unsigned>">:$count);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

def Tiny_PaintOp : Tiny_Op<"paint", [AttrSizedOperandSegments]> {
  let arguments = (ins Variadic<I64>:$before, I64:$middle, Variadic<I64>:$after, Tiny_ColourAttr:$colour,
                       OptionalAttr<Tiny_ColourAttr>:$border, Tiny_Rights:$rights);
}

// Each hook of these ops panics if the attribute `panics` names it.
def Tiny_FickleOp : Tiny_Op<"fickle", [DeclareOpInterfaceMethods<InferTypeOpInterface>,
                                       DeclareOpInterfaceMethods<InferIntRangeInterface>,
                                       DeclareOpInterfaceMethods<MemoryEffectsOpInterface>,
                                       DeclareOpInterfaceMethods<ConditionallySpeculatable>,
                                       DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let arguments = (ins I64:$x, OptionalAttr<StrAttr>:$panics);
  let results = (outs AnyInteger:$result);
  let assemblyFormat = "$x attr-dict";
}

def Tiny_OnceOp : Tiny_Op<"once", [DeclareOpInterfaceMethods<RegionBranchOpInterface>]> {
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$body attr-dict";
  let hasRegionVerifier = 1;
}

def Tiny_LeaveOp : Tiny_Op<"leave", [Terminator, DeclareOpInterfaceMethods<RegionBranchTerminatorOpInterface>]> {
  let assemblyFormat = "attr-dict";
}

def Tiny_SlotOp : Tiny_Op<"slot", [DeclareOpInterfaceMethods<PromotableAllocationOpInterface>]> {
  let results = (outs Tiny_UnitType:$slot);
  let assemblyFormat = "attr-dict";
}

def Tiny_GetOp : Tiny_Op<"get", [DeclareOpInterfaceMethods<PromotableMemOpInterface>]> {
  let arguments = (ins Tiny_UnitType:$slot);
  let results = (outs I64:$result);
  let assemblyFormat = "$slot attr-dict";
}

def Tiny_DropOp : Tiny_Op<"drop", [DeclareOpInterfaceMethods<PromotableOpInterface>]> {
  let arguments = (ins Tiny_UnitType:$slot);
  let assemblyFormat = "$slot attr-dict";
}

// It panics on an i13.
def Tiny_CastOp : Tiny_Op<"cast", [DeclareOpInterfaceMethods<CastOpInterface>]> {
  let arguments = (ins AnyType:$x);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$x attr-dict `:` type($x) `to` type($result)";
}

def IsForDrr : Bridge_Constraint<(ins "Value":$result)>;
def Spoil : Bridge_Helper<"Value", (ins "Value":$x)>;
def : Pat<(Tiny_FickleOp:$result $x, $_), (Spoil $x), [(IsForDrr $result)]>;
