toy.func @main(%n: index, %x: tensor<*xf64>) {
  %last = toy.for %n to %n(%x) : (tensor<*xf64>) -> tensor<*xf64> {
  ^bb0(%i: index, %carried: tensor<*xf64>):
    %one = toy.number 1.0
    toy.yield %one : f64
  }
  toy.return
}
