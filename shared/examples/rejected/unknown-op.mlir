func.func @main() {
  %a = mg.constant dense<1.0> : tensor<2xf64>
  // ERROR: custom op 'mg.plus' is unknown
  %sum = mg.plus %a, %a : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  return
}
