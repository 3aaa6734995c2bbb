toy.func @main(%n: index, %x: f64) {
  %last = scf.for %i = %n to %n step %n iter_args(%carried = %x) -> f64 {
    toy.print %carried : f64
    scf.yield %carried : f64
  }
  toy.return
}
