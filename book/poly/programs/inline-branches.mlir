// OPT: --inline
// LACKS: poly.call
// RETURNS: 5
poly.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %is_negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %is_negative, ^negate, ^keep
^negate:
  %y = arith.subi %zero, %x : i32
  poly.return %y : i32
^keep:
  poly.return %x : i32
}

func.func @main() -> i32 {
  %number = arith.constant -9 : i32
  %x = poly.halve down %number
  %y = poly.call @magnitude(%x) : (i32) -> i32
  return %y : i32
}
