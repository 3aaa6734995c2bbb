// @sum takes vectors of any length, and checks at run time that the two agree.
// PRINTS: [2, 4]
func.func @sum(%a: tensor<?xf64>, %b: tensor<?xf64>) {
  %sum = mg.add %a, %b : tensor<?xf64>, tensor<?xf64> -> tensor<?xf64>
  mg.print %sum : tensor<?xf64>
  return
}

func.func @main() {
  %two = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %any = tensor.cast %two : tensor<2xf64> to tensor<?xf64>
  call @sum(%any, %any) : (tensor<?xf64>, tensor<?xf64>) -> ()
  return
}
