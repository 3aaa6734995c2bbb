// Nothing looks at an old `y` again, so each step can overwrite it.
func.func @main() {
  %x = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %y = mg.constant dense<[0.5, 0.25]> : tensor<2xf64>
  %y1 = kid.axpy 1.0, %x, %y : tensor<2xf64>
  %y2 = kid.axpy 10.0, %x, %y1 : tensor<2xf64>
  %y3 = kid.axpy 100.0, %x, %y2 : tensor<2xf64>
  // PRINTS: [111.5, 222.25]
  mg.print %y3 : tensor<2xf64>
  return
}
