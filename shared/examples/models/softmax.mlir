// Softmax turns each row of scores into probabilities: exp(x) / sum(exp(x)).
!scores = tensor<3x4xf64>
!column = tensor<3x1xf64>

func.func @softmax(%x: !scores) -> !scores {
  // Subtracting a row's maximum leaves its result as it is, and keeps exp from overflowing.
  %max = mg.reduce %x {axis = 1 : i64, kind = "max"} : !scores -> !column
  %maxes = mg.broadcast %max : !column -> !scores
  %shifted = mg.sub %x, %maxes : !scores, !scores -> !scores

  %exp = mg.exp %shifted : !scores -> !scores
  %sum = mg.reduce %exp {axis = 1 : i64, kind = "sum"} : !scores -> !column
  %sums = mg.broadcast %sum : !column -> !scores
  %result = mg.div %exp, %sums : !scores, !scores -> !scores
  return %result : !scores
}

func.func @main() {
  // exp(1000) is too large for an f64.
  %x = mg.constant dense<[[   1.0,    2.0,   3.0,    4.0],
                          [  -1.5,    0.0,   0.0,    2.5],
                          [1000.0, 1001.0, 999.0, 1000.0]]> : !scores
  %probabilities = call @softmax(%x) : (!scores) -> !scores
  mg.print %probabilities : !scores
  return
}
