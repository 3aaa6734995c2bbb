// What an ODS file includes to have its dialect implemented in Rust.
//
// A dialect is ordinary ODS. Where that asks for a C++ method, a Rust trait stands in for it. The
// book's appendix "Your own dialect in Rust" lists them.

#ifndef BRIDGE_TD
#define BRIDGE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/PatternBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A dialect whose ops are named `prefix.something`.
class Bridge_Dialect<string prefix> : Dialect {
  let name = prefix;
  let cppNamespace = "::bridged_" # prefix;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  // Whether the dialect has an `Inline`. Without one, the inliner may move any of its ops.
  bit hasInliner = 0;
  // A name for the Rust enum of its ops, which is then `#[non_exhaustive]`: a release may add ops.
  string openEnum = "";
}

// A string attribute that must be one of a few words.
class Bridge_OneOf<list<string> words> : StringBasedAttr<
    And<[StrAttr.predicate,
         Or<!foreach(word, words,
                     CPred<"::llvm::cast<::mlir::StringAttr>($_self) == \"" # word # "\"">)>]>,
    "one of " # !interleave(!foreach(word, words, "'" # word # "'"), ", ")>;

// An attribute such as `dense<[1.0, 2.0]> : tensor<2xf64>`.
def Bridge_DenseAttr : ElementsAttrBase<
    CPred<"::llvm::isa<::mlir::DenseIntOrFPElementsAttr>($_self)">, "dense elements"> {
  let storageType = "::mlir::DenseElementsAttr";
  let returnType = "::mlir::DenseElementsAttr";
}

// The same, or a resource: `dense_resource<weights> : tensor<2xf64>`.
def Bridge_WeightsAttr : ElementsAttrBase<CPred<[{
    ::llvm::isa<::mlir::DenseIntOrFPElementsAttr, ::mlir::DenseResourceElementsAttr>($_self)}]>,
    "dense elements or a resource">;

// ANCHOR: element-type
// A type with another type as its parameter, written `!dialect.mnemonic<T>`.
class Bridge_ElementType<Dialect dialect, string name, string word> : TypeDef<dialect, name> {
  let mnemonic = word;
  let parameters = (ins "::mlir::Type":$element);
  let assemblyFormat = "`<` $element `>`";
}
// ANCHOR_END: element-type

// A function, written as `func.func` is.
class Bridge_FunctionOp<Dialect dialect, string mnemonic, list<Trait> traits = []>
    : Op<dialect, mnemonic, !listconcat([FunctionOpInterface, IsolatedFromAbove], traits)> {
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs);
  let regions = (region AnyRegion:$body);
  let hasCustomAssemblyFormat = 1;
  let extraClassDeclaration = [{
    ::mlir::Region *getCallableRegion() { return isExternal() ? nullptr : &getBody(); }
    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return getFunctionType().getResults(); }
  }];
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser &parser, ::mlir::OperationState &state) {
      return ::bridge::parseFunction<$cppClass>(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter &printer) { ::bridge::printFunction(printer, *this); }
  }];
}

// A call of a function by its name. Verification checks the function's type.
class Bridge_CallOp<Dialect dialect, string mnemonic, list<Trait> traits = []>
    : Op<dialect, mnemonic, !listconcat([DeclareOpInterfaceMethods<CallOpInterface>,
                                         DeclareOpInterfaceMethods<SymbolUserOpInterface>], traits)> {
  let arguments = (ins FlatSymbolRefAttr:$callee, Variadic<AnyType>:$arguments);
  let results = (outs Variadic<AnyType>:$outputs);
  let assemblyFormat = "$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)";
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::verifySymbolUses(::mlir::SymbolTableCollection &tables) {
      return ::bridge::verifyCall(*this, getCalleeAttr(), tables);
    }
  }];
}

// A jump to one block, with a value for each of its arguments.
class Bridge_BranchOp<Dialect dialect, string mnemonic>
    : Op<dialect, mnemonic, [DeclareOpInterfaceMethods<BranchOpInterface>, Pure, Terminator]> {
  let arguments = (ins Variadic<AnyType>:$passed);
  let successors = (successor AnySuccessor:$target);
  let assemblyFormat = "$target (`(` $passed^ `:` type($passed) `)`)? attr-dict";
  let extraClassDefinition = [{
    ::mlir::SuccessorOperands $cppClass::getSuccessorOperands(unsigned) {
      return ::mlir::SuccessorOperands(getPassedMutable());
    }
  }];
}

// A jump to one of two blocks.
class Bridge_ConditionalBranchOp<Dialect dialect, string mnemonic, Type conditionType = I1>
    : Op<dialect, mnemonic, [AttrSizedOperandSegments,
                             DeclareOpInterfaceMethods<BranchOpInterface, ["getSuccessorForOperands"]>,
                             Pure, Terminator]> {
  let arguments = (ins conditionType:$condition, Variadic<AnyType>:$true_operands,
                       Variadic<AnyType>:$false_operands);
  let successors = (successor AnySuccessor:$true_target, AnySuccessor:$false_target);
  let assemblyFormat = [{
    $condition `,` $true_target (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
    $false_target (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict
  }];
  let extraClassDefinition = [{
    ::mlir::SuccessorOperands $cppClass::getSuccessorOperands(unsigned index) {
      return ::mlir::SuccessorOperands(index ? getFalseOperandsMutable() : getTrueOperandsMutable());
    }
    ::mlir::Block *$cppClass::getSuccessorForOperands(::llvm::ArrayRef<::mlir::Attribute> constants) {
      auto known = ::llvm::dyn_cast_if_present<::mlir::BoolAttr>(constants[0]);
      return known ? (*this)->getSuccessor(!known.getValue()) : nullptr;
    }
  }];
}

// A Rust function that DRR patterns call. It takes `ins`, which has a C++ type for each argument.
class Bridge_Native<dag ins, string type> {
  dag nativeArguments = ins;
  string nativeResult = type;
  string passed = !interleave(!foreach(i, !range(!size(ins)), ", $" # i), "");
}

class Bridge_Constraint<dag ins> : Bridge_Native<ins, "bool">,
    Constraint<CPred<"::native_" # NAME # "($_builder" # passed # ")">, NAME>;

// If the function fails, so does the pattern.
class Bridge_Helper<string type, dag ins> : Bridge_Native<ins, type>,
    NativeCodeCall<"({ auto it = ::native_" # NAME # "($_builder, $_loc" # passed # ");"
                   "if (!it) return ::mlir::failure(); it; })">;

// Keeps a named `Pat` out of canonicalization. A pass of yours applies the group.
class Bridge_Group<string name> {
  string group = name;
}

#endif // BRIDGE_TD
