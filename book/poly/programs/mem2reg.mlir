// OPT: --mem2reg
// LACKS: poly.cell
// HAS: cf.br ^bb1(%c0_i32 : i32)
// RETURNS: 12
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %ten = arith.constant 10 : i32
  %cell = poly.cell
  cf.br ^loop
^loop:
  %old = poly.load %cell
  %new = arith.addi %old, %three : i32
  poly.store %new, %cell
  %again = arith.cmpi slt, %new, %ten : i32
  cf.cond_br %again, ^loop, ^done
^done:
  %last = poly.load %cell
  return %last : i32
}
