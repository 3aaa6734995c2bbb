// The sizes differ, but only a run can tell. What was printed before then still appears.
// PRINTS: [1, 2]
func.func @sum(%a: tensor<?xf64>, %b: tensor<?xf64>) {
  mg.print %a : tensor<?xf64>
  // ERROR: 'mg.add' op needs operands of the same shape
  %sum = mg.add %a, %b : tensor<?xf64>, tensor<?xf64> -> tensor<?xf64>
  mg.print %sum : tensor<?xf64>
  return
}

func.func @main() {
  %two = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %three = mg.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %a = tensor.cast %two : tensor<2xf64> to tensor<?xf64>
  %b = tensor.cast %three : tensor<3xf64> to tensor<?xf64>
  call @sum(%a, %b) : (tensor<?xf64>, tensor<?xf64>) -> ()
  return
}
