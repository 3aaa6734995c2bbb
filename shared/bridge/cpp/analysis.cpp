// What an op says of itself, dominance, and data flow.

#include "bridge/call.h"
#include "mlir/Analysis/DataFlow/SparseAnalysis.h"
#include "mlir/Analysis/DataFlow/Utils.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Interfaces/CastInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ViewLikeInterface.h"

namespace bridge {

// The questions are in the order of the variants of `Trait`.
extern "C" bool bridgeHasTrait(Operation *op, int which) {
  using namespace OpTrait;
  static bool (*const questions[])(Operation *) = {
      [](Operation *op) { return op->hasTrait<IsTerminator>(); },
      [](Operation *op) { return op->hasTrait<ReturnLike>(); },
      [](Operation *op) { return op->hasTrait<ConstantLike>(); },
      [](Operation *op) { return op->hasTrait<IsCommutative>(); },
      [](Operation *op) { return op->hasTrait<IsIsolatedFromAbove>(); },
      [](Operation *op) { return isa<FunctionOpInterface>(op); },
      [](Operation *op) { return isa<CallOpInterface>(op); },
      [](Operation *op) { return isa<CastOpInterface>(op); },
      [](Operation *op) { return isa<LoopLikeOpInterface>(op); },
      isSpeculatable, isMemoryEffectFree, wouldOpBeTriviallyDead};
  return questions[which](op);
}

extern "C" bool bridgeViewSource(Call &call) {
  auto view = dyn_cast<ViewLikeOpInterface>(call.take<Operation *>());
  return view && (call.put(view.getViewSource()), true);
}

extern "C" bool bridgeEffects(Call &call) {
  using namespace MemoryEffects;
  auto effects = getEffectsRecursively(call.take<Operation *>());
  if (!effects)
    return false;
  call.put(effects->size());
  for (const EffectInstance &it : *effects)
    call.put(isa<Allocate>(it.getEffect()) ? 0 : isa<Free>(it.getEffect()) ? 1 : isa<Read>(it.getEffect()) ? 2 : 3,
             it.getValue(), isa<SideEffects::AutomaticAllocationScopeResource>(it.getResource()));
  return true;
}

extern "C" bool bridgeLookUp(Call &call) {
  auto *tables = call.take<SymbolTableCollection *>();
  auto *from = call.take<Operation *>();
  return call.put(tables->lookupNearestSymbolFrom(from, call.take<SymbolRefAttr>())), true;
}

struct Dominance {
  DominanceInfo before;
  PostDominanceInfo after;
};

extern "C" {
Dominance *bridgeNewDominance() { return new Dominance; }
void bridgeFreeDominance(Dominance *it) { delete it; }
bool bridgeOpDominates(Dominance *it, Operation *x, Operation *y) { return it->before.properlyDominates(x, y, false); }
bool bridgeBlockDominates(Dominance *it, Block *x, Block *y, bool post) {
  return post ? it->after.postDominates(x, y) : it->before.dominates(x, y);
}
}

// Rust keeps the elements of the lattice, and numbers them from 1.
struct Solver {
  Function *start, *transfer, *join;
  const void *data;
};

struct Fact {
  static Fact join(Fact x, Fact y) {
    if (!x.id)
      return {y.rust, y.id};
    return !y.id ? x : Fact{x.rust, ask<Word>(x.rust->join, x.rust->data, x.id, y.id, y.isResult)};
  }
  bool operator==(Fact other) const { return id == other.id; }
  void print(raw_ostream &stream) const { stream << id; }

  const Solver *rust = nullptr;
  Word id = 0;
  bool isResult = false; // Whether it comes straight from the transfer function.
};

using Cell = dataflow::Lattice<Fact>;

struct Forward : dataflow::SparseForwardDataFlowAnalysis<Cell> {
  Forward(DataFlowSolver &solver, const Solver *rust) : SparseForwardDataFlowAnalysis(solver), rust(rust) {}

  void setToEntryState(Cell *cell) final {
    propagateIfChanged(cell, cell->join({rust, ask<Word>(rust->start, rust->data, cell->getAnchor())}));
  }

  LogicalResult visitOperation(Operation *op, ArrayRef<const Cell *> operands, ArrayRef<Cell *> results) final {
    auto ids = llvm::map_to_vector(operands, [](const Cell *cell) { return cell->getValue().id; });
    if (!llvm::is_contained(ids, 0))
      for (auto [cell, id] : llvm::zip(results, ask<SmallVector<Word>>(rust->transfer, rust->data, op, ids)))
        propagateIfChanged(cell, cell->join({rust, id, true}));
    return success();
  }

  const Solver *rust;
};

// Answers with the fact about each of some values, and whether each of some blocks can run.
extern "C" bool bridgeSolve(Call &call) {
  DataFlowSolver solver;
  dataflow::loadBaselineAnalyses(solver);
  solver.load<Forward>(call.take<const Solver *>());
  if (failed(solver.initializeAndRun(call.take<Operation *>())))
    return false;
  call.put(llvm::map_to_vector(call.take<SmallVector<Value>>(), [&](Value value) {
    return solver.getOrCreateState<Cell>(value)->getValue().id;
  }));
  call.put(llvm::map_to_vector(call.take<SmallVector<Block *>>(), [&](Block *block) {
    return solver.getOrCreateState<dataflow::Executable>(solver.getProgramPointBefore(block))->isLive();
  }));
  return true;
}

} // namespace bridge
