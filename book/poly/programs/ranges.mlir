// OPT: --int-range-optimizations
// HAS: return %true, %2
func.func @f(%byte: i8) -> (i1, i1) {
  %limit = arith.constant 64 : i32
  %x = arith.extsi %byte : i8 to i32
  %down = poly.halve down %x
  %up = poly.halve up %x
  %always = arith.cmpi slt, %down, %limit : i32
  %not_for_127 = arith.cmpi slt, %up, %limit : i32
  return %always, %not_for_127 : i1, i1
}
