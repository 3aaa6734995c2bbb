// Takes [a, b] to [b, a + b]: one step along the Fibonacci numbers.
func.func @step(%pair: tensor<1x2xf64>) -> tensor<1x2xf64> {
  %rule = mg.constant dense<[[0.0, 1.0], [1.0, 1.0]]> : tensor<2x2xf64>
  %next = mg.matmul %pair, %rule : tensor<1x2xf64>, tensor<2x2xf64> -> tensor<1x2xf64>
  return %next : tensor<1x2xf64>
}
