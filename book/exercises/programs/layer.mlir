func.func @layer(%x: tensor<2x3xf64>, %scale: tensor<2x3xf64>, %shift: tensor<2x3xf64>)
    -> tensor<2x3xf64> {
  %scaled = mg.mul %x, %scale : tensor<2x3xf64>, tensor<2x3xf64> -> tensor<2x3xf64>
  %shifted = mg.add %scaled, %shift : tensor<2x3xf64>, tensor<2x3xf64> -> tensor<2x3xf64>
  %result = mg.relu %shifted : tensor<2x3xf64> -> tensor<2x3xf64>
  return %result : tensor<2x3xf64>
}

func.func @main() {
  %x = mg.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf64>
  %scale = mg.constant dense<2.0> : tensor<2x3xf64>
  %shift = mg.constant dense<-5.0> : tensor<2x3xf64>
  %y = call @layer(%x, %scale, %shift)
      : (tensor<2x3xf64>, tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<2x3xf64>
  // PRINTS: [[0, 0, 1], [3, 5, 7]]
  mg.print %y : tensor<2x3xf64>
  return
}
