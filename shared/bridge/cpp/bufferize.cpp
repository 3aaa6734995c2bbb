// External models of BufferizableOpInterface whose answers come from Rust.

#include "bridge/rewrite.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace bridge {

// Points only to static data. Operands and results go by their numbers.
struct Bufferizable {
  MlirStringRef op;
  MlirDialectHandle (*const *creates)();
  size_t createCount;
  bool (*reads)(MlirOperation, size_t operand);
  bool (*writes)(MlirOperation, size_t operand);
  bool (*aliases)(MlirOperation, size_t operand, size_t result);
  bool (*allocates)(MlirOperation, size_t result);
  bool (*writable)(MlirOperation, size_t result);
  Callback bufferize;
  bool contiguous;
};

// The interface stands in for the op's class, so one model fits every op.
struct Model : BufferizableOpInterface::ExternalModel<Model, BufferizableOpInterface> {
  Bufferizable rust{};

  bool bufferizesToMemoryRead(Operation *op, OpOperand &operand, const AnalysisState &) const {
    return rust.reads(wrap(op), operand.getOperandNumber());
  }

  bool bufferizesToMemoryWrite(Operation *op, OpOperand &operand, const AnalysisState &) const {
    return rust.writes(wrap(op), operand.getOperandNumber());
  }

  AliasingValueList getAliasingValues(Operation *op, OpOperand &operand, const AnalysisState &) const {
    AliasingValueList aliases;
    for (OpResult result : op->getOpResults())
      if (rust.aliases(wrap(op), operand.getOperandNumber(), result.getResultNumber()))
        aliases.addAlias({result, BufferRelation::Equivalent});
    return aliases;
  }

  bool bufferizesToAllocation(Operation *op, Value value) const {
    auto result = dyn_cast<OpResult>(value);
    return result && rust.allocates(wrap(op), result.getResultNumber());
  }

  bool isWritable(Operation *op, Value value, const AnalysisState &) const {
    auto result = dyn_cast<OpResult>(value);
    return result && rust.writable(wrap(op), result.getResultNumber());
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value value, const BufferizationOptions &options,
                                          const BufferizationState &state, SmallVector<Value> &asked) const {
    if (!rust.contiguous)
      return bufferization::detail::defaultGetBufferType(value, options, state, asked);
    return cast<BufferLikeType>(getMemRefTypeWithStaticIdentityLayout(cast<TensorType>(value.getType())));
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter, const BufferizationOptions &options,
                          BufferizationState &state) const {
    SmallVector<Value> operands(op->getOperands());
    for (Value &operand : operands) {
      if (!isa<TensorType>(operand.getType()))
        continue;
      FailureOr<Value> buffer = getBuffer(rewriter, operand, options, state);
      if (failed(buffer))
        return failure();
      operand = *buffer;
    }
    auto results = rewrite(rust.bufferize, op, operands, rewriter, &state.getSymbolTables());
    if (failed(results))
      return failure();
    replaceOpWithBufferizedValues(rewriter, op, *results);
    return success();
  }
};

// Attaches the model when a context loads the op's dialect.
struct Attach : DialectExtensionBase {
  explicit Attach(const Bufferizable &rust) : DialectExtensionBase(unwrap(rust.op).split('.').first), rust(rust) {}

  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    for (auto handle : ArrayRef(rust.creates, rust.createCount))
      mlirDialectHandleLoadDialect(handle(), wrap(context));
    auto name = RegisteredOperationName::lookup(unwrap(rust.op), context);
    if (!name || name->hasInterface<BufferizableOpInterface>())
      return;
    name->attachInterface<Model>();
    static_cast<Model *>(name->getInterface<BufferizableOpInterface>())->rust = rust;
  }

  std::unique_ptr<DialectExtensionBase> clone() const override { return std::make_unique<Attach>(rust); }

  Bufferizable rust;
};

extern "C" void bridgeAddBufferizable(MlirDialectRegistry registry, const Bufferizable *rust) {
  unwrap(registry)->addExtension(TypeID::getFromOpaquePointer(rust->op.data), std::make_unique<Attach>(*rust));
}

} // namespace bridge
