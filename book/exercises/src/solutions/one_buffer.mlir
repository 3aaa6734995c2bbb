!matrix = tensor<2x3xf64>

// Each op's result is the next op's destination, and has no other use.
func.func @dense(%x: tensor<2x2xf64>, %w: !matrix, %bias: tensor<3xf64>) -> !matrix {
  %zero = arith.constant 0.0 : f64
  %empty = tensor.empty() : !matrix
  %biases = linalg.broadcast ins(%bias : tensor<3xf64>) outs(%empty : !matrix) dimensions = [0]
  %sum = linalg.matmul ins(%x, %w : tensor<2x2xf64>, !matrix) outs(%biases : !matrix) -> !matrix
  %y = linalg.generic
      {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%sum : !matrix) {
  ^bb0(%old: f64):
    %new = arith.maximumf %old, %zero : f64
    linalg.yield %new : f64
  } -> !matrix
  return %y : !matrix
}
