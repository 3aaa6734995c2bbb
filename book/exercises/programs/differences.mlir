bril.func @main(%x: i64, %y: i64) {
  %zero = bril.const 0 : i64
  %one = bril.const 1 : i64
  %difference = bril.sub %x, %y
  %same = bril.eq %difference, %zero
  %less = bril.lt %difference, %zero
  %next = bril.eq %difference, %one
  bril.print %same, %less, %next : i1, i1, i1
  bril.ret
}
