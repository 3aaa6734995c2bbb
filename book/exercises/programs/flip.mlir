func.func @twice(%x: tensor<3xf64>) {
  %a = my.flip %x : tensor<3xf64>
  %b = my.flip %a : tensor<3xf64>
  mg.print %b : tensor<3xf64>
  return
}

func.func @main() {
  %x = mg.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf64>
  %flipped = my.flip %x : tensor<3xf64>
  // PRINTS: [3, 2, 1]
  mg.print %flipped : tensor<3xf64>

  %same = mg.constant dense<0.5> : tensor<2xf32>
  %still = my.flip %same : tensor<2xf32>
  // PRINTS: [0.5, 0.5]
  mg.print %still : tensor<2xf32>

  // PRINTS: [1, 2, 3]
  call @twice(%x) : (tensor<3xf64>) -> ()
  return
}
