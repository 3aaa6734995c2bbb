// What the generated glue of a dialect includes.

#pragma once

#include "bridge/rewrite.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace bridge {

// At most one of the two is not null.
struct Folded {
  MlirAttribute constant;
  MlirValue value;
};

using VerifyHook = bool(MlirOperation);
using FoldHook = Folded(MlirOperation, const MlirAttribute *operands);
using MaterializeHook = MlirOperation(MlirRewriterBase, MlirAttribute, MlirType,
                                      MlirLocation);

inline mlir::OpFoldResult fold(FoldHook *hook, mlir::Operation *op,
                               llvm::ArrayRef<mlir::Attribute> operands) {
  auto constants =
      llvm::map_to_vector(operands, [](mlir::Attribute a) { return wrap(a); });
  Folded folded = hook(wrap(op), constants.data());
  if (folded.value.ptr)
    return unwrap(folded.value);
  return unwrap(folded.constant);
}

inline mlir::Operation *materialize(MaterializeHook *hook,
                                    mlir::OpBuilder &builder,
                                    mlir::Attribute value, mlir::Type type,
                                    mlir::Location location) {
  mlir::IRRewriter rewriter(builder);
  return unwrap(hook(wrap(static_cast<mlir::RewriterBase *>(&rewriter)),
                     wrap(value), wrap(type), wrap(location)));
}

} // namespace bridge
