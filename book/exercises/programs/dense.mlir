func.func @main() {
  %x = mg.constant dense<[[1.0, 2.0], [3.0, -4.0]]> : tensor<2x2xf64>
  %w = mg.constant dense<[[1.0, 0.0, 2.0], [1.0, -1.0, 3.0]]> : tensor<2x3xf64>
  %bias = mg.constant dense<[10.0, 1.0, -2.0]> : tensor<3xf64>
  %y = call @dense(%x, %w, %bias)
      : (tensor<2x2xf64>, tensor<2x3xf64>, tensor<3xf64>) -> tensor<2x3xf64>
  // PRINTS: [[13, 0, 6], [9, 5, 0]]
  mg.print %y : tensor<2x3xf64>

  %other = mg.constant dense<[[0.0, 1.0], [-1.0, 2.0]]> : tensor<2x2xf64>
  %lower = mg.constant dense<[-2.0, 3.0, 0.5]> : tensor<3xf64>
  %z = call @dense(%other, %w, %lower)
      : (tensor<2x2xf64>, tensor<2x3xf64>, tensor<3xf64>) -> tensor<2x3xf64>
  // PRINTS: [[0, 2, 3.5], [0, 1, 4.5]]
  mg.print %z : tensor<2x3xf64>
  return
}
