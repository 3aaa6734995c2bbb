func.func @f(%a: tensor<2xf64>, %b: tensor<3xf64>) {
  %sum = "mg.add"(%a, %b, %a) : (tensor<2xf64>, tensor<3xf64>, tensor<2xf64>) -> i1
  return
}
