!matrix = tensor<2048x2048xf32>
!column = tensor<2048x1xf32>

func.func @f(%x: !matrix) -> !matrix {
  %max = mg.reduce %x {axis = 1 : i64, kind = "max"} : !matrix -> !column
  %maxes = mg.broadcast %max : !column -> !matrix
  %shifted = mg.sub %x, %maxes : !matrix, !matrix -> !matrix
  %exp = mg.exp %shifted : !matrix -> !matrix
  %sum = mg.reduce %exp {axis = 1 : i64, kind = "sum"} : !matrix -> !column
  %sums = mg.broadcast %sum : !column -> !matrix
  %y = mg.div %exp, %sums : !matrix, !matrix -> !matrix
  return %y : !matrix
}
