!matrix = tensor<64x64xf32>

func.func private @layer(%x: !matrix, %w: !matrix) -> !matrix {
  %y = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%w : !matrix) -> !matrix
  return %y : !matrix
}

func.func @f(%start: !matrix, %w: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %last = scf.for %i = %c0 to %c100 step %c1 iter_args(%x = %start) -> !matrix {
    %y = func.call @layer(%x, %w) : (!matrix, !matrix) -> !matrix
    %squashed = math.tanh %y : !matrix
    %next = arith.addf %x, %squashed : !matrix
    scf.yield %next : !matrix
  }
  return %last : !matrix
}
