// Parsing, printing, pass registration and mlir-opt's main function.

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Pass.h"
#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;

// The copy ends in the zero byte that the lexer needs, and is aligned for
// bytecode.
static std::unique_ptr<llvm::MemoryBuffer> copy(MlirStringRef name,
                                                MlirStringRef contents) {
  return llvm::MemoryBuffer::getMemBufferCopy(unwrap(contents), unwrap(name));
}

extern "C" {

// Keeps the whole op, however large, out of each diagnostic about it.
void bridgeQuietDiagnostics(MlirContext context) {
  unwrap(context)->printOpOnDiagnostic(false);
}

// Unlike mlirModuleCreateParse, this puts a file name into the locations.
MlirModule bridgeParse(MlirContext context, MlirStringRef name,
                       MlirStringRef contents) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(copy(name, contents), llvm::SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release());
}

// Prints an op, and reports the line on which each op inside it starts.
void bridgePrintWithLines(MlirOperation op, MlirStringCallback write,
                          void *text,
                          void (*report)(MlirOperation, size_t, void *),
                          void *lines) {
  AsmState::LocationMap positions;
  AsmState state(unwrap(op), OpPrintingFlags(), &positions);
  detail::CallbackOstream stream(write, text);
  unwrap(op)->print(stream, state);
  for (auto [inner, position] : positions)
    report(wrap(inner), position.first, lines);
}

bool bridgeHasPass(MlirStringRef name) {
  return PassInfo::lookup(unwrap(name)) || PassPipelineInfo::lookup(unwrap(name));
}

void bridgeRegisterPass(MlirPass (*create)(const void *), const void *data) {
  registerPass([=] { return std::unique_ptr<Pass>(unwrap(create(data))); });
}

// Parses mlir-opt's flags, and returns whether they call for any input. Exits
// after --help or a mistake.
bool bridgeOptParseFlags(int argc, char **argv, MlirDialectRegistry registry,
                         MlirStringCallback write, void *input, void *output) {
  auto files = registerAndParseCLIOptions(argc, argv, argv[0], *unwrap(registry));
  write(wrap(files.first), input);
  write(wrap(files.second), output);
  auto config = MlirOptMainConfig::createFromCLOptions();
  return !config.shouldShowDialects() && !config.shouldListPasses();
}

bool bridgeOptExpectsErrors() {
  return MlirOptMainConfig::createFromCLOptions().shouldVerifyDiagnostics();
}

bool bridgeOptRun(MlirDialectRegistry registry, MlirStringRef name,
                  MlirStringRef contents, MlirStringCallback write,
                  void *output) {
  detail::CallbackOstream stream(write, output);
  bool ok = succeeded(MlirOptMain(stream, copy(name, contents),
                                  *unwrap(registry),
                                  MlirOptMainConfig::createFromCLOptions()));
  llvm::outs().flush();
  return ok;
}

} // extern "C"
