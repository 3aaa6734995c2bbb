// The inliner's interface, for any dialect.

#include "bridge/call.h"
#include "mlir-c/Dialect/ControlFlow.h"
#include "mlir/CAPI/IR.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Transforms/InliningUtils.h"

namespace bridge {

struct Inliner : DialectInlinerInterface {
  Inliner(Dialect *dialect, Function *mayInline, Function *convert, Function *jump)
      : DialectInlinerInterface(dialect), mayInline(mayInline), convert(convert), jump(jump) {}

  bool isLegalToInline(Operation *call, Operation *callee, bool) const final {
    return !mayInline || ask<bool>(mayInline, call, callee);
  }

  bool isLegalToInline(Region *into, Region *body, bool, IRMapping &) const final {
    return body->hasOneBlock() || isa<FunctionOpInterface>(into->getParentOp());
  }

  bool isLegalToInline(Operation *op, Region *, bool, IRMapping &) const final {
    auto callee = dyn_cast<CallableOpInterface>(op->getParentOp());
    if (callee && op->hasTrait<OpTrait::IsTerminator>() && !op->getNumSuccessors() &&
        !(op->hasTrait<OpTrait::ReturnLike>() && op->getNumOperands() == callee.getResultTypes().size()))
      return op->emitRemark("is not inlined: it must be `ReturnLike`, with a value for each result"), false;
    return !mayInline || ask<bool>(mayInline, op, (Operation *)nullptr);
  }

  void handleTerminator(Operation *op, ValueRange results) const final {
    for (auto [result, returned] : llvm::zip(results, op->getOperands()))
      result.replaceAllUsesWith(returned);
  }

  void handleTerminator(Operation *op, Block *after) const final {
    if (op->getNumSuccessors())
      return;
    auto name = StringAttr::get(op->getContext(), jump ? ask<std::string>(jump) : "cf.br");
    OpBuilder(op).create(op->getLoc(), name, op->getOperands(), {}, {}, after);
    op->erase();
  }

  Operation *materializeCallConversion(OpBuilder &builder, Value value, Type type, Location location) const final {
    Operation *cast = convert ? build<Operation *>(convert, builder, location, value, type) : nullptr;
    if (!cast)
      emitRemark(location, "is not inlined: no `Inline::convert` makes ") << type << " of " << value.getType();
    return cast;
  }

  Function *mayInline, *convert, *jump;
};

void addInliner(Dialect *dialect, Function *mayInline, Function *convert, Function *jump) {
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__cf__(), wrap(dialect->getContext()));
  dialect->addInterface<Inliner>(mayInline, convert, jump);
}

} // namespace bridge
