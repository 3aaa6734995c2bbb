// OPT: --canonicalize
// HAS: poly.constant <-1, -2>
// LACKS: poly.neg
// LACKS: poly.add
// HAS: poly.halve down
// RETURNS: -4
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %p = poly.constant <1, 2>
  %zero = poly.constant <0, 0>
  %q = poly.neg %p : !poly.poly<2>
  %r = poly.add %q, %zero : !poly.poly<2>
  %y = poly.eval %r at %three : !poly.poly<2>
  %z = poly.halve down %y
  return %z : i32
}
