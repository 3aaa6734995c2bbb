// The second transpose undoes the first.
// PRINTS: [[1, 4], [2, 5], [3, 6]]
// PRINTS: [[1, 2, 3], [4, 5, 6]]
func.func @there_and_back(%a: tensor<2x3xf64>) {
  %there = mg.transpose %a : tensor<2x3xf64> to tensor<3x2xf64>
  mg.print %there : tensor<3x2xf64>
  %back = mg.transpose %there : tensor<3x2xf64> to tensor<2x3xf64>
  mg.print %back : tensor<2x3xf64>
  return
}

func.func @main() {
  %a = mg.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf64>
  call @there_and_back(%a) : (tensor<2x3xf64>) -> ()
  return
}
