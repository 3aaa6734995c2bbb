// OPT: --canonicalize
// LACKS: poly.pack
// RETURNS AFTER: 17
func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %p = poly.constant <1, 2, 3>
  %both = poly.pack %two, %p : i32, !poly.poly<3>
  %q = poly.field %both[1] : !poly.struct<i32, !poly.poly<3>>
  %y = poly.eval %q at %two : !poly.poly<3>
  return %y : i32
}
