func.func @f(%x: tensor<1x4xf32>) -> tensor<1x1xf32> {
  %sum = mg.reduce %x {axis = 1 : i64, kind = "sum"} : tensor<1x4xf32> -> tensor<1x1xf32>
  return %sum : tensor<1x1xf32>
}
