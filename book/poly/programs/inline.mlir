// OPT: --inline
// HAS: poly.widen
// HAS: poly.call @kept
// LACKS: @at_two
// LACKS: @twice
// RETURNS AFTER: 7
poly.func private @at_two(%p: !poly.poly<3>) -> i32 {
  %two = arith.constant 2 : i32
  %y = poly.eval %p at %two : !poly.poly<3>
  poly.return %y : i32
}

func.func private @twice(%p: !poly.poly<2>) -> !poly.poly<2> {
  %q = poly.add %p, %p : !poly.poly<2>
  return %q : !poly.poly<2>
}

poly.func private @kept(%x: i32) -> i32 {
  %y = poly.halve down %x
  poly.return %y : i32
}

func.func @main() -> i32 {
  %p = poly.constant <1, 3>
  %q = call @twice(%p) : (!poly.poly<2>) -> !poly.poly<2>
  %x = poly.call @at_two(%q) : (!poly.poly<2>) -> i32
  %y = poly.call @kept(%x) {keep} : (i32) -> i32
  return %y : i32
}
