func.func @replace_first(%x: f64) {
  %first = arith.constant 0 : index
  %old = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %new = tensor.insert %x into %old[%first] : tensor<2xf64>
  mg.print %old : tensor<2xf64>
  mg.print %new : tensor<2xf64>
  return
}
