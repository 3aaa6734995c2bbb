func.func @main(%rows: tensor<1x2xi32>) -> tensor<1x2x2xf32> {
  %table = "tosa.const"() {values = dense<[[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]]> : tensor<1x3x2xf32>}
      : () -> tensor<1x3x2xf32>
  %found = tosa.gather %table, %rows : (tensor<1x3x2xf32>, tensor<1x2xi32>) -> tensor<1x2x2xf32>
  return %found : tensor<1x2x2xf32>
}
