bril.func @main(%x: i64, %y: i64, %again: i1) {
  bril.jmp ^loop
^loop:
  %product = bril.mul %x, %y
  %quotient = bril.div %product, %y
  bril.print %quotient : i64
  bril.br %again, ^loop, ^done
^done:
  bril.ret
}
