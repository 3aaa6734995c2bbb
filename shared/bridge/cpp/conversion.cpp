// Dialect conversion, with legality, types and patterns decided in Rust.

#include "bridge/rewrite.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Transforms/DialectConversion.h"

using namespace mlir;

namespace bridge {

enum class Legality : int { Illegal, Legal, Unknown };

struct Conversion {
  const void *data;
  Legality (*legality)(const void *data, MlirOperation);
  MlirType (*convertType)(const void *data, MlirType);
  const Pattern *patterns;
  size_t patternCount;
  bool functions, calls, returns, branches, structural;
  bool leaveCasts;
};

// A failed attempt is rolled back, which erases the symbols that it defined
// without telling their table. So a second attempt on an op needs a new one.
struct Symbols {
  SymbolTableCollection *forAttemptOn(Operation *op) {
    if (!hasModule)
      return nullptr;
    if (!attempted.insert(op).second)
      tables = std::make_unique<SymbolTableCollection>();
    return tables.get();
  }

  bool hasModule; // A pass on functions shares it with other threads.
  DenseSet<Operation *> attempted;
  std::unique_ptr<SymbolTableCollection> tables = std::make_unique<SymbolTableCollection>();
};

struct RustPattern : ConversionPattern {
  using Pattern::MatchAnyOpTypeTag;
  template <class Root>
  RustPattern(const TypeConverter &types, MLIRContext *context, Root root, const bridge::Pattern &pattern,
              Symbols &symbols)
      : ConversionPattern(types, root, pattern.benefit, context), callback(pattern.callback), symbols(symbols) {}

  LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                ConversionPatternRewriter &rewriter) const override {
    return replace(callback, op, operands, rewriter, symbols.forAttemptOn(op), typeConverter);
  }

  Callback callback;
  Symbols &symbols;
};

// Upstream converts a function's entry block and what branches pass, but not
// the blocks that they pass it to.
struct BlockArguments : OpInterfaceConversionPattern<FunctionOpInterface> {
  using OpInterfaceConversionPattern::OpInterfaceConversionPattern;

  LogicalResult matchAndRewrite(FunctionOpInterface function, ArrayRef<Value>,
                                ConversionPatternRewriter &rewriter) const override {
    Region &body = function.getFunctionBody();
    if (body.getBlocks().size() < 2 || failed(rewriter.convertRegionTypes(&body, *typeConverter)))
      return failure();
    rewriter.modifyOpInPlace(function, [] {});
    return success();
  }
};

// With a converter, the rewriter is a conversion's, and the blocks' arguments are converted.
extern "C" bool bridgeMoveRegion(RewriterBase *rewriter, const TypeConverter *types, Region *from, Region *to) {
  rewriter->inlineRegionBefore(*from, *to, to->end());
  return !types || succeeded(static_cast<ConversionPatternRewriter *>(rewriter)->convertRegionTypes(to, *types));
}

extern "C" MlirValue bridgeConverted(RewriterBase *rewriter, MlirValue value) {
  return wrap(static_cast<ConversionPatternRewriter *>(rewriter)->getRemappedValue(unwrap(value)));
}

extern "C" void bridgeMoveOp(RewriterBase *rewriter, Operation *op, Block *block, Operation *next) {
  rewriter->moveOpBefore(op, block, next ? next->getIterator() : block->end());
}

extern "C" bool bridgeConvert(MlirOperation root, const Conversion *rust) {
  MLIRContext *context = unwrap(root)->getContext();

  TypeConverter types;
  types.addConversion([&](Type type) -> Type { return unwrap(rust->convertType(rust->data, wrap(type))); });

  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([&](Operation *op) {
    Legality legality = rust->legality(rust->data, wrap(op));
    return legality == Legality::Unknown ? std::nullopt : std::optional(legality == Legality::Legal);
  });

  Symbols symbols{isa<ModuleOp>(unwrap(root))};
  RewritePatternSet patterns(context);
  for (const Pattern &pattern : ArrayRef(rust->patterns, rust->patternCount))
    if (pattern.root.length)
      patterns.add<RustPattern>(types, context, unwrap(pattern.root), pattern, symbols);
    else
      patterns.add<RustPattern>(types, context, RustPattern::MatchAnyOpTypeTag(), pattern, symbols);
  if (rust->structural)
    scf::populateSCFStructuralTypeConversions(types, patterns);
  if (rust->functions)
    populateAnyFunctionOpInterfaceTypeConversionPattern(patterns, types);
  if (rust->calls)
    populateCallOpTypeConversionPattern(patterns, types);
  if (rust->returns)
    populateReturnOpTypeConversionPattern(patterns, types);
  if (rust->branches) {
    populateBranchOpInterfaceTypeConversionPattern(patterns, types);
    patterns.add<BlockArguments>(types, context);
  }

  ConversionConfig config;
  config.buildMaterializations = !rust->leaveCasts;
  return succeeded(applyPartialConversion(unwrap(root), target, std::move(patterns), config));
}

} // namespace bridge
