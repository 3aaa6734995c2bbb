// OPT: --lower-poly
// HAS: iter_args
// HAS: (vector<2xi32>)
// LACKS: poly.
// RETURNS: 91
func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %p = poly.constant <1, 4>
  // Seven times the polynomial.
  %sum = poly.repeat %two (%p) : (!poly.poly<2>) -> !poly.poly<2> {
  ^outer(%i: i32, %a: !poly.poly<2>):
    %inner = poly.repeat %three (%a) : (!poly.poly<2>) -> !poly.poly<2> {
    ^inner(%j: i32, %b: !poly.poly<2>):
      %yes = arith.cmpi slt, %j, %three : i32
      %c = scf.if %yes -> !poly.poly<2> {
        %more = poly.add %b, %p : !poly.poly<2>
        scf.yield %more : !poly.poly<2>
      } else {
        scf.yield %b : !poly.poly<2>
      }
      poly.yield %c : !poly.poly<2>
    }
    poly.yield %inner : !poly.poly<2>
  }
  %y = poly.eval %sum at %three : !poly.poly<2>
  return %y : i32
}
