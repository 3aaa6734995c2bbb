// OPT: --halve-exactly
// HAS: poly.halve down
// THEN: poly.halve up
// SAYS: remark: may halve an odd number
// RETURNS: 8
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %even, %either = poly.repeat %three (%two, %two) : (i32, i32) -> (i32, i32) {
  ^round(%i: i32, %x: i32, %y: i32):
    %next_x = arith.addi %x, %two : i32
    %next_y = arith.addi %y, %one : i32
    poly.yield %next_x, %next_y : i32, i32
  }
  %a = poly.halve up %even
  %b = poly.halve up %either
  %sum = arith.addi %a, %b : i32
  %result = arith.addi %sum, %one : i32
  return %result : i32
}
