// The loop starts from a copy, so the function owns %current on every turn, and %last too.
func.func @double_often(%x: memref<2xf64>, %times: index) -> memref<2xf64> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %copy = memref.alloc() : memref<2xf64>
  memref.copy %x, %copy : memref<2xf64> to memref<2xf64>
  %last = scf.for %i = %zero to %times step %one iter_args(%current = %copy) -> memref<2xf64> {
    %next = func.call @double(%current) : (memref<2xf64>) -> memref<2xf64>
    memref.dealloc %current : memref<2xf64>
    scf.yield %next : memref<2xf64>
  }
  return %last : memref<2xf64>
}
