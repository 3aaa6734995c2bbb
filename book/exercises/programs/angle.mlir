// The sum of the squared angles of four points, and its gradients by their two coordinates.
!t = tensor<4xf64>
func.func @main(%ys: !t, %xs: !t) -> (tensor<f64>, !t, !t) {
  %y = train.variable %ys : (!t) -> !t
  %x = train.variable %xs : (!t) -> !t
  %angles = math.atan2 %y, %x : !t
  %squares = nn.map "mul" %angles, %angles : (!t, !t) -> !t
  %sum = nn.reduce "add" %squares {axes = array<i64: 0>} : (!t) -> tensor<f64>
  %by_y = train.gradient %sum by %y : (tensor<f64>, !t) -> !t
  %by_x = train.gradient %sum by %x : (tensor<f64>, !t) -> !t
  return %sum, %by_y, %by_x : tensor<f64>, !t, !t
}
