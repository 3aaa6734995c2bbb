// Parsing, printing, passes, and the main functions of mlir-opt and the language server.

#include "bridge/call.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include <deque>

using namespace mlir;

// The copy ends in the zero byte that the lexer needs, and is aligned for
// bytecode.
static std::unique_ptr<llvm::MemoryBuffer> copy(MlirStringRef name, MlirStringRef contents) {
  return llvm::MemoryBuffer::getMemBufferCopy(unwrap(contents), unwrap(name));
}

// Points only to static data. An option is its name, its default and its help.
struct PassDescription {
  MlirStringRef name, description, anchor;
  const MlirDialectHandle *creates;
  size_t createCount;
  const MlirStringRef (*options)[3];
  size_t optionCount;
  bridge::Function *run;
};

struct RustPass : Pass {
  RustPass(const PassDescription &it) : Pass(TypeID::getFromOpaquePointer(&it), unwrap(it.anchor)), it(it) {
    for (auto &[name, initial, help] : ArrayRef(it.options, it.optionCount))
      options.emplace_back(*this, unwrap(name), llvm::cl::init(unwrap(initial).str()), llvm::cl::desc(unwrap(help)),
                           llvm::cl::ValueOptional);
  }

  StringRef getName() const final { return unwrap(it.name); }
  StringRef getArgument() const final { return unwrap(it.name); }
  StringRef getDescription() const final { return unwrap(it.description); }
  bool canScheduleOn(RegisteredOperationName op) const final { return op.getStringRef() == getOpName(); }
  std::unique_ptr<Pass> clonePass() const final { return std::make_unique<RustPass>(it); }

  void getDependentDialects(DialectRegistry &registry) const final {
    for (MlirDialectHandle dialect : ArrayRef(it.creates, it.createCount))
      mlirDialectHandleInsertDialect(dialect, wrap(&registry));
  }

  // PDL is lowered to this dialect, which cannot be loaded while other threads run.
  LogicalResult initialize(MLIRContext *context) final {
    return success(!context->getLoadedDialect("pdl") || context->getOrLoadDialect("pdl_interp"));
  }

  void runOnOperation() final {
    auto values = llvm::map_to_vector(options, [](auto &option) { return option.getValue(); });
    if (bridge::Answer answer(it.run, &it, getOperation(), values); !answer.given)
      signalPassFailure();
    else if (answer.take<bool>())
      markAllAnalysesPreserved(); // The verifier then does not run.
  }

  const PassDescription &it;
  std::deque<Option<std::string>> options;
};

extern "C" {

// Keeps the whole op, however large, out of each diagnostic about it.
void bridgeQuietDiagnostics(MlirContext context) { unwrap(context)->printOpOnDiagnostic(false); }

// Unlike mlirModuleCreateParse, this puts a file name into the locations.
MlirModule bridgeParse(MlirContext context, MlirStringRef name, MlirStringRef contents) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(copy(name, contents), llvm::SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release());
}

// Prints an op without its resources, and reports the line on which each op inside it starts.
void bridgePrintWithLines(MlirOperation op, MlirStringCallback write, void *text,
                          void (*report)(MlirOperation, size_t, void *), void *lines) {
  AsmState::LocationMap positions;
  AsmState state(unwrap(op), OpPrintingFlags().elideLargeResourceString(0), &positions);
  detail::CallbackOstream stream(write, text);
  unwrap(op)->print(stream, state);
  for (auto [inner, position] : positions)
    report(wrap(inner), position.first, lines);
}

MlirStringRef bridgeResourceBytes(MlirAttribute attribute) {
  ArrayRef<char> bytes = cast<DenseResourceElementsAttr>(unwrap(attribute)).getData();
  return {bytes.data(), bytes.size()};
}

bool bridgeHasPass(MlirStringRef name) {
  return PassInfo::lookup(unwrap(name)) || PassPipelineInfo::lookup(unwrap(name));
}

void bridgeRegisterPass(const PassDescription *it) {
  registerPass([=] { return std::make_unique<RustPass>(*it); });
}

void bridgeError(size_t count, const MlirLocation *locations, const MlirStringRef *messages) {
  InFlightDiagnostic error = emitError(unwrap(locations[0]), unwrap(messages[0]));
  for (size_t i = 1; i < count; i++)
    error.attachNote(unwrap(locations[i])) << Twine(unwrap(messages[i]));
}

void bridgeRemark(MlirLocation location, MlirStringRef message) { emitRemark(unwrap(location), unwrap(message)); }

bool bridgeServeLanguage(int argc, char **argv, MlirDialectRegistry registry) {
  return succeeded(MlirLspServerMain(argc, argv, *unwrap(registry)));
}

// Parses mlir-opt's flags and two more. Exits after --help or a mistake.
bool bridgeOptParseFlags(bridge::Call &call) {
  using namespace llvm::cl;
  static opt<std::string> page("explore", desc("Write a page that shows the IR after each pass"), value_desc("OUT.html"));
  static opt<bool> trace("trace-patterns", desc("Say which patterns fire, and why an op cannot be legalized"));
  auto argv = call.take<SmallVector<char *>>();
  auto [input, output] = registerAndParseCLIOptions(argv.size(), argv.data(), argv[0], *call.take<DialectRegistry *>());
  auto config = MlirOptMainConfig::createFromCLOptions();
  call.put(!config.shouldShowDialects() && !config.shouldListPasses(), trace.getValue(), input, output, page.getValue());
  return true;
}

bool bridgeOptExpectsErrors() { return MlirOptMainConfig::createFromCLOptions().shouldVerifyDiagnostics(); }

// Rust gets the pass manager once the flags have filled it.
bool bridgeOptRun(MlirDialectRegistry registry, MlirStringRef name, MlirStringRef contents, MlirStringCallback write,
                  void *output, bridge::Function *prepare, const void *data) {
  detail::CallbackOstream stream(write, output);
  auto flags = MlirOptMainConfig::createFromCLOptions(), config = flags;
  config.setPassPipelineSetupFn([&](PassManager &passes) {
    return success(succeeded(flags.setupPassPipeline(passes)) &&
                   bridge::Answer(prepare, data, static_cast<OpPassManager *>(&passes), passes.getContext()).given);
  });
  bool ok = succeeded(MlirOptMain(stream, copy(name, contents), *unwrap(registry), config));
  llvm::outs().flush();
  return ok;
}

// Tells Rust when each pass, conversion and pattern begins, and when it ends whether it has changed anything.
void bridgeWatchActions(MLIRContext *context, bridge::Function *begin, bridge::Function *end) {
  context->disableMultithreading();
  context->registerActionHandler([=](function_ref<void()> act, const tracing::Action &action) {
    auto units = action.getContextIRUnits();
    auto *op = units.empty() ? nullptr : dyn_cast<Operation *>(units[0]);
    auto *scope = op ? op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>() : nullptr;
    std::string text;
    llvm::raw_string_ostream stream(text);
    if (auto *run = dyn_cast<PassExecutionAction>(&action))
      stream << run->getPass().getArgument(), scope = nullptr;
    else
      action.print(stream);
    auto fingerprint = [&] { return scope ? std::optional(OperationFingerPrint(scope)) : std::nullopt; };
    auto before = fingerprint();
    bridge::Answer(begin, action.getTag(), text, op), act(), bridge::Answer(end, fingerprint() != before);
  });
}

} // extern "C"
