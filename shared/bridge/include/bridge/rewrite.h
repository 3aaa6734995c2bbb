// How any kind of pattern asks Rust for the values that replace an op.
// The structs here and in cpp/ have twins in src/ffi.rs.

#pragma once

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Rewrite.h"

namespace mlir {
class TypeConverter;
}

namespace bridge {

struct Rewrite {
  MlirOperation op;
  MlirRewriterBase rewriter;
  MlirSymbolTable symbols;          // Null where the pattern may not touch the module.
  const mlir::TypeConverter *types; // Null outside a conversion.
  const MlirValue *operands;        // One for each operand of `op`.
  MlirValue *results;               // Rust writes one for each result of `op`.
};

using RewriteHook = bool(const void *data, const Rewrite *);

struct Callback {
  RewriteHook *hook;
  const void *data;
};

// An empty root stands for any op.
struct Pattern {
  MlirStringRef root;
  Callback callback;
  uint16_t benefit;
};

inline mlir::FailureOr<llvm::SmallVector<mlir::Value>> rewrite(Callback callback, mlir::Operation *op,
                                                               mlir::ValueRange operands, mlir::RewriterBase &rewriter,
                                                               mlir::SymbolTableCollection *tables,
                                                               const mlir::TypeConverter *types = nullptr) {
  auto module = op->getParentOfType<mlir::ModuleOp>();
  auto *symbols = tables && module ? &tables->getSymbolTable(module) : nullptr;
  auto in = llvm::map_to_vector(operands, [](mlir::Value v) { return wrap(v); });
  llvm::SmallVector<MlirValue> out(op->getNumResults());
  Rewrite request{wrap(op), wrap(&rewriter), wrap(symbols), types, in.data(), out.data()};
  if (!callback.hook(callback.data, &request))
    return mlir::failure();
  return llvm::map_to_vector(out, [](MlirValue v) { return unwrap(v); });
}

inline mlir::LogicalResult replace(Callback callback, mlir::Operation *op, mlir::ValueRange operands,
                                   mlir::RewriterBase &rewriter, mlir::SymbolTableCollection *tables = nullptr,
                                   const mlir::TypeConverter *types = nullptr) {
  auto results = rewrite(callback, op, operands, rewriter, tables, types);
  if (mlir::failed(results))
    return mlir::failure();
  rewriter.replaceOp(op, *results);
  return mlir::success();
}

} // namespace bridge
