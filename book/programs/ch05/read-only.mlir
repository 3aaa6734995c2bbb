func.func @replace_first(%x: f64) {
  %first = arith.constant 0 : index
  %old = mg.constant dense<[1., 2., 3., 4., 5., 6., 7., 8., 9.]> : tensor<9xf64>
  %new = tensor.insert %x into %old[%first] : tensor<9xf64>
  mg.print %new : tensor<9xf64>
  return
}
