// The longer methods of upstream's interfaces. The short ones are rows in the glue.

#pragma once

#include "bridge/call.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/MemorySlotInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace bridge {

template <class Op>
LogicalResult infer(Function *hook, MLIRContext *context, std::optional<Location> location,
                    ValueRange operands, DictionaryAttr discardable, OpaqueProperties properties,
                    SmallVectorImpl<Type> &types) {
  NamedAttrList attributes(discardable);
  if constexpr (Op::hasProperties())
    if (properties)
      Op::populateInherentAttrs(context, *properties.as<typename Op::Properties *>(), attributes);
  Answer answer(hook, operands, DictionaryAttr::get(context, attributes));
  if (!answer.given)
    return emitOptionalError(location, "'", Op::getOperationName(), "' op ", answer.take<std::string>());
  return types.append(answer.take<SmallVector<Type>>()), success();
}

// Each effect is on an operand, on a result, or on no value, numbered in that order.
inline void effects(Function *hook, Operation *op, SmallVectorImpl<MemoryEffects::EffectInstance> &all) {
  using namespace MemoryEffects;
  Effect *kinds[] = {Allocate::get(), Free::get(), Read::get(), Write::get()};
  Answer answer(hook, op);
  for (size_t left = answer.take<size_t>(), operands = op->getNumOperands(); left--;) {
    Effect *kind = kinds[answer.take<int>()];
    if (size_t place = answer.take<size_t>(); place < operands)
      all.emplace_back(kind, &op->getOpOperand(place));
    else if (place - operands < op->getNumResults())
      all.emplace_back(kind, op->getOpResult(place - operands));
    else
      all.emplace_back(kind);
  }
}

inline void successors(Function *hook, Operation *op, RegionBranchPoint point,
                       SmallVectorImpl<RegionSuccessor> &all) {
  Operation *terminator = point.getTerminatorPredecessorOrNull();
  Answer answer(hook, op, terminator ? terminator->getParentRegion() : nullptr);
  for (size_t left = answer.take<size_t>(); left--;) {
    auto *region = answer.take<Region *>();
    size_t skipped = answer.take<size_t>();
    all.push_back(region ? RegionSuccessor(region, region->getArguments().drop_front(skipped))
                         : RegionSuccessor(op, op->getResults()));
  }
}

inline MutableOperandRange passed(Function *hook, Operation *op, RegionSuccessor to) {
  auto run = ask<SmallVector<unsigned>>(hook, op, to.getSuccessor());
  return MutableOperandRange(op, run[0], run[1]);
}

inline SmallVector<MemorySlot> slots(Function *hook, Operation *op) {
  Type element = ask<Type>(hook, op);
  return element ? SmallVector<MemorySlot>{{op->getResult(0), element}} : SmallVector<MemorySlot>{};
}

// A load has no stored value.
struct Access {
  Access(Function *hook, Operation *op) : op(op) {
    Answer answer(hook, op);
    pointer = answer.take<Value>(), stored = answer.take<Value>();
  }

  bool is(const MemorySlot &slot, bool store) { return pointer == slot.ptr && bool(stored) == store; }

  bool isAllOf(const MemorySlot &slot, size_t uses) {
    return uses == 1 && pointer == slot.ptr && stored != slot.ptr &&
           (stored ? stored : op->getResult(0)).getType() == slot.elemType;
  }

  Operation *op;
  Value pointer, stored;
};

inline void ranges(Function *hook, Operation *op, ArrayRef<ConstantIntRanges> operands, SetIntRangeFn set) {
  SmallVector<std::optional<int64_t>> bounds;
  for (const ConstantIntRanges &range : operands)
    for (const APInt &bound : {range.smin(), range.smax()})
      bounds.push_back(bound.getBitWidth() ? bound.trySExtValue() : std::nullopt);
  Answer answer(hook, op, bounds);
  for (Value result : op->getResults()) {
    unsigned width = ConstantIntRanges::getStorageBitwidth(result.getType());
    auto known = answer.take<SmallVector<int64_t>>();
    auto number = [&](int64_t bound) { return APInt(width, bound, true); };
    bool fits = width && !known.empty() && llvm::isIntN(width, known[0]) && llvm::isIntN(width, known[1]);
    set(result, fits ? ConstantIntRanges::fromSigned(number(known[0]), number(known[1]))
                     : ConstantIntRanges::maxRange(width));
  }
}

} // namespace bridge
