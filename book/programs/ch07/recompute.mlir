func.func @recompute(%x: tensor<1000x3xf32>, %row: tensor<1x3xf32>) -> tensor<1000x3xf32> {
  %exp = mg.exp %row : tensor<1x3xf32> -> tensor<1x3xf32>
  %rows = mg.broadcast %exp : tensor<1x3xf32> -> tensor<1000x3xf32>
  %y = mg.mul %x, %rows : tensor<1000x3xf32>, tensor<1000x3xf32> -> tensor<1000x3xf32>
  return %y : tensor<1000x3xf32>
}
