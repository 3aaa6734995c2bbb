// The check runs this with several values of %n.
bril.func @main(%n: i64) {
  %yes = bril.const true
  %no = bril.const false
  %ten = bril.const 10 : i64
  bril.br %yes, ^first(%n : i64), ^last(%ten : i64)
^first(%a: i64):
  bril.print %a : i64
  bril.br %no, ^second(%a, %ten : i64, i64), ^second(%ten, %a : i64, i64)
^second(%b: i64, %c: i64):
  %less = bril.lt %b, %c
  bril.br %less, ^third(%yes, %b : i1, i64), ^third(%no, %c : i1, i64)
^third(%flag: i1, %d: i64):
  bril.print %b, %c : i64, i64
  bril.br %flag, ^last(%d : i64), ^last(%ten : i64)
^last(%e: i64):
  bril.print %e : i64
  bril.ret
}
