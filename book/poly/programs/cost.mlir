// OPT: --report-cost=multiplication=5 --mlir-pass-statistics
// SAYS: remark: costs 17
// SAYS: (S) 2 priced
func.func @f(%p: !poly.poly<3>, %x: i32) -> i32 {
  %y = poly.eval %p at %x : !poly.poly<3>
  %z = arith.muli %y, %y : i32
  return %z : i32
}
