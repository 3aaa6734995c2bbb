func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}

// ANCHOR: caller
func.func @main() {
  %x = memref.alloc() : memref<2xf64>
  %one = arith.constant 1.0 : f64
  %two = arith.constant 2.0 : f64
  affine.store %one, %x[0] : memref<2xf64>
  affine.store %two, %x[1] : memref<2xf64>
  %times = arith.constant 3 : index
  %y = call @double_often(%x, %times) : (memref<2xf64>, index) -> memref<2xf64>
  // PRINTS: [8, 16]
  call @print(%y) : (memref<2xf64>) -> ()
  // PRINTS: [1, 2]
  call @print(%x) : (memref<2xf64>) -> ()
  memref.dealloc %x : memref<2xf64>
  memref.dealloc %y : memref<2xf64>
  return
}
// ANCHOR_END: caller

// Returns a new buffer, and only borrows its argument.
func.func @double(%x: memref<2xf64>) -> memref<2xf64> {
  %result = memref.alloc() : memref<2xf64>
  affine.for %i = 0 to 2 {
    %element = affine.load %x[%i] : memref<2xf64>
    %twice = arith.addf %element, %element : f64
    affine.store %twice, %result[%i] : memref<2xf64>
  }
  return %result : memref<2xf64>
}

func.func @print(%x: memref<2xf64>) {
  %unranked = memref.cast %x : memref<2xf64> to memref<*xf64>
  call @printMemrefF64(%unranked) : (memref<*xf64>) -> ()
  return
}
