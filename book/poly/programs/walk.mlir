// The walk driver neither folds nor erases what is dead.
// OPT: --simplify-poly=once
// HAS: poly.constant <2, 4, 6>
// HAS: arith.constant 34
// HAS: arith.floordivsi
// RETURNS: 17
func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %p = poly.constant <1, 2, 3>
  %q = poly.add %p, %p : !poly.poly<3>
  %y = poly.eval %q at %two : !poly.poly<3>
  %z = poly.halve down %y
  return %z : i32
}
