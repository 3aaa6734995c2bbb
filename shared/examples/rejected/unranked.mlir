func.func @main() {
  %a = mg.constant dense<1.0> : tensor<2xf64>
  // ERROR: a tensor needs a rank
  %b = tensor.cast %a : tensor<2xf64> to tensor<*xf64>
  return
}
