// TODO: only borrow %x, return a buffer that the caller may free, and free every other one.
func.func @double_often(%x: memref<2xf64>, %times: index) -> memref<2xf64> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %last = scf.for %i = %zero to %times step %one iter_args(%current = %x) -> memref<2xf64> {
    %next = func.call @double(%current) : (memref<2xf64>) -> memref<2xf64>
    scf.yield %next : memref<2xf64>
  }
  return %last : memref<2xf64>
}
