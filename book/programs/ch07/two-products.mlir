func.func @two_products(%a: tensor<2x2xf64>, %b: tensor<2x2xf64>) {
  %ab = mg.matmul %a, %b : tensor<2x2xf64>, tensor<2x2xf64> -> tensor<2x2xf64>
  mg.print %ab : tensor<2x2xf64>
  %ba = mg.matmul %b, %a : tensor<2x2xf64>, tensor<2x2xf64> -> tensor<2x2xf64>
  mg.print %ba : tensor<2x2xf64>
  return
}
