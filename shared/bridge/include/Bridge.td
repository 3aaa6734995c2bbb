// What an ODS file includes to have its dialect implemented in Rust.
//
// Ops are ordinary ODS. Where a field asks for a C++ method, a Rust trait stands in for it:
//
//   let hasVerifier = 1;               impl Verify for MyOp
//   let hasFolder = 1;                 impl Fold for MyOp
//   let hasCanonicalizeMethod = 1;     impl Canonicalize for MyOp
//   let hasConstantMaterializer = 1;   impl MaterializeConstant for MyDialect

#ifndef BRIDGE_TD
#define BRIDGE_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

// A dialect whose ops are named `prefix.something`.
class Bridge_Dialect<string prefix> : Dialect {
  let name = prefix;
  let cppNamespace = "::bridged_" # prefix;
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

#endif // BRIDGE_TD
