bril.func @main() {
  %one = bril.const 1 : i64
  %ten = bril.const 10 : i64
  bril.jmp ^test(%one : i64)
^test(%i: i64):
  %more = bril.lt %i, %ten
  bril.br %more, ^body, ^done
^body:
  %next = bril.add %i, %one
  bril.jmp ^test(%next : i64)
^done:
  bril.ret
}
