func.func @f(%x: tensor<8x2xf32>) -> tensor<8x3xf32> {
  %w = mg.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %y = mg.matmul %x, %w : tensor<8x2xf32>, tensor<2x3xf32> -> tensor<8x3xf32>
  return %y : tensor<8x3xf32>
}
