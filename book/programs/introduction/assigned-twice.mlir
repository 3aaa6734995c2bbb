func.func @quadruple(%x: f64) -> f64 {
  %y = arith.addf %x, %x : f64
  %y = arith.addf %y, %y : f64
  return %y : f64
}
