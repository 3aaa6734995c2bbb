// ERROR: @main takes arguments
func.func @main(%a: tensor<2xf64>) {
  mg.print %a : tensor<2xf64>
  return
}
