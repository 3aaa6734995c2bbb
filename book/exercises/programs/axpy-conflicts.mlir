// Here overwriting `y` would do harm, so One-Shot Bufferize has to copy it first.
func.func @main() {
  // The old `y` is printed later.
  %x = mg.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %y = mg.constant dense<[10.0, 20.0]> : tensor<2xf64>
  %sum = kid.axpy 2.0, %x, %y : tensor<2xf64>
  // PRINTS: [12, 24]
  mg.print %sum : tensor<2xf64>
  // PRINTS: [10, 20]
  mg.print %y : tensor<2xf64>

  // The old `y` is the `x` of a later op.
  %p = mg.constant dense<[3.0, 4.0]> : tensor<2xf64>
  %q = kid.axpy 1.0, %x, %p : tensor<2xf64>
  %r = kid.axpy 100.0, %p, %q : tensor<2xf64>
  // PRINTS: [304, 406]
  mg.print %r : tensor<2xf64>
  return
}
