// What the generated glue of a dialect includes.

#pragma once

#include "bridge/rewrite.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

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

template <typename Op>
mlir::ParseResult parseFunction(mlir::OpAsmParser &parser,
                                mlir::OperationState &state) {
  auto makeType = [](mlir::Builder &builder, auto arguments, auto results, auto,
                     std::string &) -> mlir::Type {
    return builder.getFunctionType(arguments, results);
  };
  return mlir::function_interface_impl::parseFunctionOp(
      parser, state, false, Op::getFunctionTypeAttrName(state.name), makeType,
      Op::getArgAttrsAttrName(state.name), Op::getResAttrsAttrName(state.name));
}

template <typename Op> void printFunction(mlir::OpAsmPrinter &printer, Op op) {
  mlir::function_interface_impl::printFunctionOp(
      printer, op, false, op.getFunctionTypeAttrName(),
      op.getArgAttrsAttrName(), op.getResAttrsAttrName());
}

inline mlir::LogicalResult verifyCall(mlir::Operation *call,
                                      mlir::FlatSymbolRefAttr name,
                                      mlir::SymbolTableCollection &tables) {
  auto callee =
      tables.lookupNearestSymbolFrom<mlir::FunctionOpInterface>(call, name);
  if (!callee)
    return call->emitOpError() << "calls " << name << ", which is no function";
  mlir::Type used = mlir::FunctionType::get(
      call->getContext(), call->getOperandTypes(), call->getResultTypes());
  if (used != callee.getFunctionType())
    return call->emitOpError() << "calls " << name << " as " << used
                               << ", but it is " << callee.getFunctionType();
  return mlir::success();
}

} // namespace bridge
