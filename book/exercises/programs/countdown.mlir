// Takes two from %n until it is below two, and prints what is left.
bril.func @main(%n: i64) {
  %two = bril.const 2 : i64
  bril.jmp ^test(%n : i64)
^test(%rest: i64):
  %small = bril.lt %rest, %two
  bril.br %small, ^done(%rest : i64), ^body
^body:
  %less = bril.sub %rest, %two
  bril.jmp ^test(%less : i64)
^done(%left: i64):
  bril.print %left : i64
  bril.ret
}
