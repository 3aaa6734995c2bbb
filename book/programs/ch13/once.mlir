bril.func @main() {
  %two = bril.const 2 : i64
  %three = bril.const 3 : i64
  bril.jmp ^test(%two : i64)
^test(%x: i64):
  %less = bril.lt %x, %three
  bril.br %less, ^done, ^again
^again:
  bril.jmp ^test(%three : i64)
^done:
  bril.print %x : i64
  bril.ret
}
