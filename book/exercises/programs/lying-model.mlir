func.func @main() {
  %a = mg.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %b = mg.constant dense<[10.0, 20.0, 30.0]> : tensor<3xf64>
  %sum = mg.add %a, %b : tensor<3xf64>, tensor<3xf64> -> tensor<3xf64>
  mg.print %sum : tensor<3xf64>
  // A tensor never changes, so this must still be [1, 2, 3].
  mg.print %a : tensor<3xf64>
  return
}
