bril.func @main(%n: i64) {
  %zero = bril.const 0 : i64
  %twelve = bril.const 12 : i64
  %start = bril.const -32 : i64
  bril.jmp ^loop(%start : i64)
^loop(%i: i64):
  %next = bril.add %i, %twelve
  %square = bril.mul %i, %i
  %gap = bril.sub %square, %start
  %scaled = bril.mul %n, %start
  %nothing = bril.mul %zero, %start
  %quotient = bril.div %start, %twelve
  bril.print %i, %square, %gap, %scaled, %nothing, %quotient : i64, i64, i64, i64, i64, i64
  %more = bril.lt %next, %n
  bril.br %more, ^loop(%next : i64), ^done
^done:
  bril.ret
}
