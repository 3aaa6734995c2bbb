// A constant of this size lies in read-only memory, so it must be copied although it has one use.
func.func @main() {
  %ones = mg.constant dense<1.0> : tensor<9xf32>
  %fixed = mg.constant dense<[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]> : tensor<9xf32>
  %next = kid.axpy 1.0, %ones, %fixed : tensor<9xf32>
  // PRINTS: [1, 2, 3, 4, 5, 6, 7, 8, 9]
  mg.print %next : tensor<9xf32>
  return
}
