memref.global "private" constant @squares : memref<2x3xf64> =
    dense<[[1.0, 4.0, 9.0], [16.0, 25.0, 36.0]]>

func.func private @printMemrefF64(memref<*xf64>) attributes {llvm.emit_c_interface}

func.func @print_roots_of_row(%matrix: memref<2x3xf64>, %i: index) {
  %row = memref.subview %matrix[%i, 0] [1, 3] [1, 1]
      : memref<2x3xf64> to memref<3xf64, strided<[1], offset: ?>>
  %roots = memref.alloca() : memref<3xf64>
  affine.for %j = 0 to 3 {
    %square = affine.load %row[%j] : memref<3xf64, strided<[1], offset: ?>>
    %root = math.sqrt %square : f64
    affine.store %root, %roots[%j] : memref<3xf64>
  }
  %unranked = memref.cast %roots : memref<3xf64> to memref<*xf64>
  call @printMemrefF64(%unranked) : (memref<*xf64>) -> ()
  return
}

func.func @main() {
  %matrix = memref.get_global @squares : memref<2x3xf64>
  %one = arith.constant 1 : index
  // PRINTS: [4, 5, 6]
  call @print_roots_of_row(%matrix, %one) : (memref<2x3xf64>, index) -> ()
  return
}
