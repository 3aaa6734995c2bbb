!matrix = tensor<64x64xf32>

func.func @f(%x: !matrix, %w: !matrix) -> !matrix {
  %a = mg.matmul %x, %w : !matrix, !matrix -> !matrix
  %b = mg.matmul %a, %w : !matrix, !matrix -> !matrix
  %c = mg.matmul %b, %w : !matrix, !matrix -> !matrix
  %d = mg.matmul %c, %w : !matrix, !matrix -> !matrix
  return %d : !matrix
}
