// What the generated glue of a dialect includes.

#pragma once

#include "bridge/call.h"
#include "bridge/rewrite.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/CAPI/Registration.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

// Upstream has `APFloatParameter`, but no parser for one.
template <> struct mlir::FieldParser<llvm::APFloat> {
  static FailureOr<APFloat> parse(AsmParser &parser) {
    APFloat number(0.0);
    return parser.parseFloat(APFloat::IEEEdouble(), number) ? FailureOr<APFloat>() : number;
  }
};

namespace bridge {

// The hooks are null unless the dialect has an `Inline`.
void addInliner(Dialect *, Function *mayInline, Function *convert, Function *jump);

inline OpFoldResult fold(Function *hook, Operation *op, ArrayRef<Attribute> constants) {
  Answer answer(hook, op, constants);
  Value value = answer.take<Value>();
  return value ? OpFoldResult(value) : answer.take<Attribute>();
}

// Makes a type or an attribute from parameters of the types `P`, if they verify.
template <class Owner, class T, class... P> bool make(Call &call) {
  auto *context = call.take<MLIRContext *>();
  std::tuple<P...> parameters{call.take<P>()...};
  context->loadDialect<Owner>();
  auto error = [&] { return emitError(UnknownLoc::get(context)); };
  if (!call.fits)
    return error() << "a parameter is not of the class that ODS declares", false;
  T made = std::apply([&](P &...all) { return T::Base::getChecked(error, context, all...); }, parameters);
  return call.put(made), bool(made);
}

template <class... T>
LogicalResult verify(Function *hook, function_ref<InFlightDiagnostic()> error, const T &...parameters) {
  Answer answer(hook, parameters...);
  return answer.given ? success() : error() << answer.take<std::string>();
}

template <typename Op> ParseResult parseFunction(OpAsmParser &parser, OperationState &state) {
  auto makeType = [](Builder &builder, auto arguments, auto results, auto, std::string &) -> Type {
    return builder.getFunctionType(arguments, results);
  };
  return function_interface_impl::parseFunctionOp(parser, state, false, Op::getFunctionTypeAttrName(state.name),
                                                  makeType, Op::getArgAttrsAttrName(state.name),
                                                  Op::getResAttrsAttrName(state.name));
}

template <typename Op> void printFunction(OpAsmPrinter &printer, Op op) {
  function_interface_impl::printFunctionOp(printer, op, false, op.getFunctionTypeAttrName(), op.getArgAttrsAttrName(),
                                           op.getResAttrsAttrName());
}

inline LogicalResult verifyCall(Operation *call, FlatSymbolRefAttr name, SymbolTableCollection &tables) {
  auto callee = tables.lookupNearestSymbolFrom<FunctionOpInterface>(call, name);
  if (!callee)
    return call->emitOpError() << "calls " << name << ", which is no function";
  Type used = FunctionType::get(call->getContext(), call->getOperandTypes(), call->getResultTypes());
  if (used != callee.getFunctionType())
    return call->emitOpError() << "calls " << name << " as " << used << ", but it is " << callee.getFunctionType();
  return success();
}

} // namespace bridge
