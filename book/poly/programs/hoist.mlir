// OPT: --loop-invariant-code-motion --sccp
// HAS: poly.eval
// THEN: poly.repeat
// THEN: poly.load
// THEN: , %c4_i32 : i32
// RETURNS: 24
func.func @main() -> i32 {
  %four = arith.constant 4 : i32
  %p = poly.constant <2>
  %cell = poly.cell
  // %step is 4 in every round, which `--sccp` sees through the region.
  %last = poly.repeat %four (%four) : (i32) -> i32 {
  ^round(%i: i32, %step: i32):
    %same = poly.eval %p at %four : !poly.poly<1>
    %old = poly.load %cell
    %more = arith.addi %old, %step : i32
    %new = arith.addi %more, %same : i32
    poly.store %new, %cell
    poly.yield %step : i32
  }
  %total = poly.load %cell
  return %total : i32
}
