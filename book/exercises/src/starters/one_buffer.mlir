!matrix = tensor<2x3xf64>

// TODO: compute max(x w + bias, 0) in one buffer, with no copy.
func.func @dense(%x: tensor<2x2xf64>, %w: !matrix, %bias: tensor<3xf64>) -> !matrix {
  %zero = arith.constant 0.0 : f64
  %empty = tensor.empty() : !matrix
  %zeros = linalg.fill ins(%zero : f64) outs(%empty : !matrix) -> !matrix
  %product = linalg.matmul ins(%x, %w : tensor<2x2xf64>, !matrix) outs(%zeros : !matrix) -> !matrix
  %biases = linalg.broadcast ins(%bias : tensor<3xf64>) outs(%empty : !matrix) dimensions = [0]
  %sum = linalg.add ins(%product, %biases : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  %y = linalg.max ins(%sum, %zeros : !matrix, !matrix) outs(%empty : !matrix) -> !matrix
  return %y : !matrix
}
