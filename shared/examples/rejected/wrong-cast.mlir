// PRINTS: [1, 2]
func.func @main() {
  %two = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %any = tensor.cast %two : tensor<2xf64> to tensor<?xf64>
  mg.print %any : tensor<?xf64>
  // ERROR: 'tensor.cast' op declares size 3 for axis 0
  %three = tensor.cast %any : tensor<?xf64> to tensor<3xf64>
  mg.print %three : tensor<3xf64>
  return
}
