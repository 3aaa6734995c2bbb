// CHECK-LABEL: bril.func @main
// CHECK: %[[PRODUCT:.*]] = bril.mul
// CHECK: bril.jmp ^[[LOOP:.*]]
// CHECK: ^[[LOOP]]:
// CHECK: bril.div %[[PRODUCT]],
