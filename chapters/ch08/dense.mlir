// One dense layer of a neural network: relu(x * w + bias).
!matrix = tensor<1024x1024xf32>
!row = tensor<1x1024xf32>

func.func @dense(%x: !matrix, %w: !matrix, %bias: !row) -> !matrix {
  %product = mg.matmul %x, %w : !matrix, !matrix -> !matrix
  %biases = mg.broadcast %bias : !row -> !matrix
  %sum = mg.add %product, %biases : !matrix, !matrix -> !matrix
  %y = mg.relu %sum : !matrix -> !matrix
  return %y : !matrix
}
