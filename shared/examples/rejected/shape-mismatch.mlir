func.func @main() {
  %a = mg.constant dense<1.0> : tensor<2x2xf64>
  %b = mg.constant dense<1.0> : tensor<2x3xf64>
  // ERROR: 'mg.add' op needs operands of the same shape
  %sum = mg.add %a, %b : tensor<2x2xf64>, tensor<2x3xf64> -> tensor<2x2xf64>
  mg.print %sum : tensor<2x2xf64>
  return
}
