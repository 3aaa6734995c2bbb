func.func @f(%a: tensor<2xf64>) {
  %twice = mg.add %a, %a : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  %thrice = mg.add %twice, %a : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  mg.print %a : tensor<2xf64>
  return
}
