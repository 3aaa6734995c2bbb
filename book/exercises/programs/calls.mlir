func.func @square(%x: tensor<3xf64>) -> tensor<3xf64> {
  %square = mg.mul %x, %x : tensor<3xf64>, tensor<3xf64> -> tensor<3xf64>
  return %square : tensor<3xf64>
}

func.func @choose(%first: i1, %a: tensor<3xf64>, %b: tensor<3xf64>) {
  cf.cond_br %first, ^show(%a : tensor<3xf64>), ^show(%b : tensor<3xf64>)
^show(%chosen: tensor<3xf64>):
  mg.print %chosen : tensor<3xf64>
  return
}

func.func @main() {
  %x = mg.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %y = call @square(%x) : (tensor<3xf64>) -> tensor<3xf64>
  %no = arith.constant false
  // PRINTS: [1, 4, 9]
  call @choose(%no, %x, %y) : (i1, tensor<3xf64>, tensor<3xf64>) -> ()
  return
}
