func.func @main() {
  // ERROR: 'tensor.empty' op cannot be lowered
  %a = tensor.empty() : tensor<2xf64>
  mg.print %a : tensor<2xf64>
  return
}
