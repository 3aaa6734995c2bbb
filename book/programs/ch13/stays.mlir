// RUN: ch13 opt %s --hoist-invariants --verify-diagnostics

bril.func @main(%x: i64, %y: i64, %again: i1) {
  bril.jmp ^loop
^loop:
  // expected-remark @below {{stays in its loop: it has an effect, or may fail}}
  %quotient = bril.div %x, %y
  bril.print %quotient : i64
  bril.br %again, ^loop, ^done
^done:
  bril.ret
}
