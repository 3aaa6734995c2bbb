func.func @main(%a: tensor<1x?x?xf32>, %b: tensor<1x?x?xf32>) -> tensor<1x?x?xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %product = tosa.matmul %a, %b, %zero, %zero
      : (tensor<1x?x?xf32>, tensor<1x?x?xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x?x?xf32>
  return %product : tensor<1x?x?xf32>
}
