func.func @abs(%x: f64, %negative: i1) -> f64 {
  cf.cond_br %negative, ^flip, ^done(%x : f64)
^flip:
  %flipped = arith.negf %x : f64
  cf.br ^done(%flipped : f64)
^done(%result: f64):
  return %result : f64
}
