func.func @f(%a: tensor<2xi32>, %b: tensor<3xi32>) {
  %sum = mg.add %a, %b : tensor<2xi32>, tensor<3xi32> -> tensor<2xi32>
  return
}
