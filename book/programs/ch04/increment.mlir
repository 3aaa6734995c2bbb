func.func @next(%i: index) -> index {
  %one = arith.constant 1 : index
  %next = arith.addi %i, %one : index
  return %next : index
}
