func.func @f(%a: tensor<2x3xf64>) -> tensor<?x3xf64> {
  %there = mg.transpose %a : tensor<2x3xf64> to tensor<3x2xf64>
  %back = mg.transpose %there : tensor<3x2xf64> to tensor<?x3xf64>
  return %back : tensor<?x3xf64>
}
