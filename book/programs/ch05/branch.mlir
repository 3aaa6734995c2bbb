func.func @choose(%fresh: i1, %given: memref<2xf64>) -> f64 {
  %first = arith.constant 0 : index
  %chosen = scf.if %fresh -> memref<2xf64> {
    %new = memref.alloc() : memref<2xf64>
    memref.copy %given, %new : memref<2xf64> to memref<2xf64>
    scf.yield %new : memref<2xf64>
  } else {
    scf.yield %given : memref<2xf64>
  }
  %element = memref.load %chosen[%first] : memref<2xf64>
  return %element : f64
}
