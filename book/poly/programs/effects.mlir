// OPT: --canonicalize --cse
// HAS: poly.load volatile
// LACKS: poly.load %arg1
// HAS: arith.addi %0, %0
func.func @f(%cell: !poly.cell, %other: !poly.cell) -> i32 {
  %first = poly.load %cell
  %again = poly.load %cell
  %unused = poly.load %other
  %needed = poly.load volatile %other
  %sum = arith.addi %first, %again : i32
  return %sum : i32
}
