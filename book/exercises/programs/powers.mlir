!t = tensor<3xf64>
func.func @main(%xs: !t) -> (tensor<f64>, !t) {
  %x = train.variable %xs : (!t) -> !t
  %powers = math.exp2 %x : !t
  %sum = nn.reduce "add" %powers {axes = array<i64: 0>} : (!t) -> tensor<f64>
  %by_x = train.gradient %sum by %x : (tensor<f64>, !t) -> !t
  return %sum, %by_x : tensor<f64>, !t
}
