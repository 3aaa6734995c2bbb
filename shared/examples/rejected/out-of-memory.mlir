// PRINTS: [[1]]
func.func @main() {
  %one = mg.constant dense<1.0> : tensor<1x1xf64>
  mg.print %one : tensor<1x1xf64>
  // ERROR: cannot allocate the result: out of memory
  %huge = mg.broadcast %one : tensor<1x1xf64> -> tensor<100000000x100000000xf64>
  mg.print %huge : tensor<100000000x100000000xf64>
  return
}
