func.func private @elsewhere(tensor<2xf64>)

func.func @main() {
  %a = mg.constant dense<1.0> : tensor<2xf64>
  // ERROR: calls @elsewhere, which is declared but never defined
  call @elsewhere(%a) : (tensor<2xf64>) -> ()
  return
}
