func.func @row_sums(%x: tensor<2x3xf32>) -> tensor<2x1xf32> {
  %sums = mg.reduce %x {axis = 1 : i64, kind = "sum"} : tensor<2x3xf32> -> tensor<2x1xf32>
  return %sums : tensor<2x1xf32>
}
