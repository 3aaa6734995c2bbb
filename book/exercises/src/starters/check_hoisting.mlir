// TODO: say where the product and the division must be, and that one uses the other.
// CHECK: bril.func @main
