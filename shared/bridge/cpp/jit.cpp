// An ExecutionEngine without its listener for perf, which the C API cannot turn
// off and which leaves a file behind in every process.

#include "mlir/CAPI/ExecutionEngine.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/ExecutionEngine/OptUtils.h"

using namespace mlir;

// Reports a failure as a diagnostic, and returns null.
extern "C" MlirExecutionEngine bridgeCreateEngine(MlirModule module, int level, size_t count,
                                                  const MlirStringRef *paths) {
  auto fail = [&](llvm::Error error) {
    unwrap(module).emitError(llvm::toString(std::move(error)));
    return MlirExecutionEngine{nullptr};
  };
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return fail(host.takeError());
  auto machine = host->createTargetMachine();
  if (!machine)
    return fail(machine.takeError());

  SmallVector<StringRef> libraries;
  auto optimize = makeOptimizingTransformer(level, 0, machine->get());
  ExecutionEngineOptions options;
  options.transformer = optimize;
  options.jitCodeGenOptLevel = llvm::CodeGenOpt::getLevel(level);
  options.sharedLibPaths = unwrapList(count, paths, libraries);
  options.enablePerfNotificationListener = false;
  auto engine = ExecutionEngine::create(unwrap(module), options, std::move(*machine));
  return engine ? wrap(engine->release()) : fail(engine.takeError());
}
