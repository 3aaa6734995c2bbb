bril.func @main(%p: !bril.ptr<i64>) {
  %one = bril.const 1 : i64
  %q = scf.execute_region -> !bril.ptr<i64> {
    scf.yield %p : !bril.ptr<i64>
  }
  bril.ret
}
