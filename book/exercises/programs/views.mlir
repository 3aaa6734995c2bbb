!view = memref<?x?xf64, strided<[?, ?], offset: ?>>

memref.global "private" constant @numbers : memref<12xf64> =
    dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0]>

func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}

// The exercise gives this function its body.
func.func private @element(!view, index, index) -> f64

// Prints a 2x3 view of the numbers, having fetched each element through @element.
func.func @show(%offset: index, %down: index, %across: index) {
  %numbers = memref.get_global @numbers : memref<12xf64>
  %rows = arith.constant 2 : index
  %columns = arith.constant 3 : index
  %view = memref.reinterpret_cast %numbers
      to offset: [%offset], sizes: [%rows, %columns], strides: [%down, %across]
      : memref<12xf64> to !view
  %copy = memref.alloca() : memref<2x3xf64>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %element = func.call @element(%view, %i, %j) : (!view, index, index) -> f64
      affine.store %element, %copy[%i, %j] : memref<2x3xf64>
    }
  }
  %unranked = memref.cast %copy : memref<2x3xf64> to memref<*xf64>
  call @printMemrefF64(%unranked) : (memref<*xf64>) -> ()
  return
}

func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %4 = arith.constant 4 : index
  %5 = arith.constant 5 : index

  // Row by row.
  // PRINTS: [[0, 1, 2], [3, 4, 5]]
  call @show(%0, %3, %1) : (index, index, index) -> ()

  // The transpose of a 3x2 matrix.
  // PRINTS: [[0, 2, 4], [1, 3, 5]]
  call @show(%0, %1, %2) : (index, index, index) -> ()

  // The lower right corner of a 3x4 matrix.
  // PRINTS: [[5, 6, 7], [9, 10, 11]]
  call @show(%5, %4, %1) : (index, index, index) -> ()
  return
}
