func.func @sum3(%a: tensor<8xf64>, %b: tensor<8xf64>, %c: tensor<8xf64>) -> tensor<8xf64> {
  %ab = mg.add %a, %b : tensor<8xf64>, tensor<8xf64> -> tensor<8xf64>
  %abc = mg.add %ab, %c : tensor<8xf64>, tensor<8xf64> -> tensor<8xf64>
  return %abc : tensor<8xf64>
}
