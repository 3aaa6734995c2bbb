func.func @main() {
  %a = mg.constant dense<1.0> : tensor<2x3xf64>
  // ERROR: expected 'to'
  %t = mg.transpose %a : tensor<2x3xf64> -> tensor<3x2xf64>
  return
}
