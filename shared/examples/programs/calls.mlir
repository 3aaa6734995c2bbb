// Tensors pass through a signature, a call and a return. One result is an argument, unchanged.
// PRINTS: [3, 5]
// PRINTS: [1.5, 2.5]
// RETURNS: 7
func.func @double(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %twice = mg.add %x, %x : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  return %twice, %x : tensor<2xf32>, tensor<2xf32>
}

func.func @main() -> i32 {
  %x = mg.constant dense<[1.5, 2.5]> : tensor<2xf32>
  %twice, %same = call @double(%x) : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  mg.print %twice : tensor<2xf32>
  mg.print %same : tensor<2xf32>
  %seven = arith.constant 7 : i32
  return %seven : i32
}
