// Both operands are constants, so the sum is known before the program runs.
// PRINTS: [[6, 8], [10, 12]]
func.func @main() {
  %a = mg.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf64>
  %b = mg.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : tensor<2x2xf64>
  %sum = mg.add %a, %b : tensor<2x2xf64>, tensor<2x2xf64> -> tensor<2x2xf64>
  mg.print %sum : tensor<2x2xf64>
  return
}
