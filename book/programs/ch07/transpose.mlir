func.func @transpose(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %t = mg.transpose %x : tensor<2x3xf32> to tensor<3x2xf32>
  return %t : tensor<3x2xf32>
}
