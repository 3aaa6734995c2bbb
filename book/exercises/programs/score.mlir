!items = tensor<?x?xf32>
!column = tensor<?x1xf32>
!number = tensor<1x1xf32>

// A score for each row of %items, and the highest of them.
func.func @score(%items: !items, %weights: !column) -> (!column, !number) {
  %scores = mg.matmul %items, %weights : !items, !column -> !column
  %best = mg.reduce %scores {axis = 0 : i64, kind = "max"} : !column -> !number
  return %scores, %best : !column, !number
}
