func.func @scale(%x: f64) -> f64 {
  %half = arith.constant 0.5 : f64
  %product = arith.mulf %x, %half : f64
  return %product : f64
}
