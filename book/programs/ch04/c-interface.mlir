func.func @same(%v: memref<4xf64>) -> memref<4xf64> attributes {llvm.emit_c_interface} {
  return %v : memref<4xf64>
}
