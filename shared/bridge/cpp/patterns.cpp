// Rewrite patterns under the greedy driver or the walk driver.

#include "bridge/call.h"
#include "bridge/rewrite.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace bridge {

struct RustRewrite : RewritePattern {
  using Pattern::MatchAnyOpTypeTag;
  template <class Root>
  RustRewrite(MLIRContext *context, Root root, const bridge::Pattern &pattern)
      : RewritePattern(root, pattern.benefit, context), callback(pattern.callback) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    return replace(callback, op, op->getOperands(), rewriter);
  }

  Callback callback;
};

// Answers whether the patterns have settled. A limit of 0 asks for one walk.
extern "C" bool bridgeApplyPatterns(Call &call) {
  auto *root = call.take<Operation *>();
  RewritePatternSet set(root->getContext());
  for (const Pattern *pattern : call.take<SmallVector<const Pattern *>>())
    if (pattern->root.length)
      set.add<RustRewrite>(root->getContext(), unwrap(pattern->root), *pattern);
    else
      set.add<RustRewrite>(root->getContext(), RustRewrite::MatchAnyOpTypeTag(), *pattern);
  for (auto populate : call.take<SmallVector<void (*)(RewritePatternSet *)>>())
    populate(&set);
  for (PDLPatternModule *pdl : call.take<SmallVector<PDLPatternModule *>>())
    set.add(std::move(*pdl));
  // As for the canonicalizer. Merging blocks that are alike would blur where a failure is.
  auto config = GreedyRewriteConfig().setRegionSimplificationLevel(GreedySimplifyRegionLevel::Normal);
  if (int64_t limit = call.take<int64_t>())
    return succeeded(applyPatternsGreedily(root, std::move(set), config.setMaxNumRewrites(limit).setMaxIterations(100)));
  return walkAndApplyPatterns(root, std::move(set)), true;
}

} // namespace bridge
