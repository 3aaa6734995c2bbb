toy.func @main(%n: index) {
  %x = arith.constant 0.0 : f64
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %x) -> f64 {
    toy.print %carried : f64
    scf.yield %carried : f64
  }
  toy.return
}
