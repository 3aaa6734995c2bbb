// Scaled dot-product attention: softmax(Q K^T / sqrt(d)) V.
// Two queries look at three keys, with d = 4, and each gets a blend of the keys' values.
!queries = tensor<2x4xf32>
!keys = tensor<3x4xf32>
!values = tensor<3x2xf32>
!scores = tensor<2x3xf32>
!column = tensor<2x1xf32>
!output = tensor<2x2xf32>

// See softmax.mlir.
func.func @softmax(%x: !scores) -> !scores {
  %max = mg.reduce %x {axis = 1 : i64, kind = "max"} : !scores -> !column
  %maxes = mg.broadcast %max : !column -> !scores
  %shifted = mg.sub %x, %maxes : !scores, !scores -> !scores
  %exp = mg.exp %shifted : !scores -> !scores
  %sum = mg.reduce %exp {axis = 1 : i64, kind = "sum"} : !scores -> !column
  %sums = mg.broadcast %sum : !column -> !scores
  %result = mg.div %exp, %sums : !scores, !scores -> !scores
  return %result : !scores
}

func.func @attention(%q: !queries, %k: !keys, %v: !values) -> (!scores, !output) {
  // How well each query matches each key.
  %kt = mg.transpose %k : !keys to tensor<4x3xf32>
  %scores = mg.matmul %q, %kt : !queries, tensor<4x3xf32> -> !scores
  %scaled = mg.scalar %scores {op = "div", value = 2.0 : f64} : !scores -> !scores

  %weights = call @softmax(%scaled) : (!scores) -> !scores
  %output = mg.matmul %weights, %v : !scores, !values -> !output
  return %weights, %output : !scores, !output
}

func.func @main() {
  %q = mg.constant dense<[[1.0, 0.0,  1.0, 0.5],
                          [0.0, 2.0, -1.0, 1.0]]> : !queries
  %k = mg.constant dense<[[1.0,  1.0, 0.0,  0.0],
                          [0.0,  1.5, 1.0, -1.0],
                          [2.0, -0.5, 1.0,  1.0]]> : !keys
  %v = mg.constant dense<[[1.0, 10.0], [2.0, 20.0], [4.0, -5.0]]> : !values
  %weights, %output = call @attention(%q, %k, %v)
      : (!queries, !keys, !values) -> (!scores, !output)
  mg.print %weights : !scores
  mg.print %output : !output
  return
}
