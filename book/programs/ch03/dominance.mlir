func.func @abs(%x: f64, %negative: i1) -> f64 {
  cf.cond_br %negative, ^flip, ^done
^flip:
  %flipped = arith.negf %x : f64
  cf.br ^done
^done:
  return %flipped : f64
}
