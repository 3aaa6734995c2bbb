bril.func @main(%x: i64, %y: i64) {
  %ten = bril.const 10 : i64
  %a = bril.div %x, %ten
  %b = bril.div %x, %ten
  %c = bril.div %x, %y
  %d = bril.div %x, %y
  bril.print %a, %b, %c, %d : i64, i64, i64, i64
  bril.ret
}
