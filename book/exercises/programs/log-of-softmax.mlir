func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
  // ANCHOR: formula
  %powers = nn.map "exp" %x : (tensor<2xf32>) -> tensor<2xf32>
  %sum = nn.reduce "add" %powers {axes = array<i64: 0>} : (tensor<2xf32>) -> tensor<1xf32>
  %sums = nn.broadcast %sum : (tensor<1xf32>) -> tensor<2xf32>
  %shares = nn.map "div" %powers, %sums : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %y = nn.map "log" %shares : (tensor<2xf32>) -> tensor<2xf32>
  // ANCHOR_END: formula

  // These look much the same, and must keep their values.
  %root = nn.map "sqrt" %shares : (tensor<2xf32>) -> tensor<2xf32>
  %total = nn.map "add" %powers, %sums : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %of_total = nn.map "log" %total : (tensor<2xf32>) -> tensor<2xf32>
  %size = nn.map "abs" %x : (tensor<2xf32>) -> tensor<2xf32>
  %scaled = nn.map "div" %size, %sums : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %of_scaled = nn.map "log" %scaled : (tensor<2xf32>) -> tensor<2xf32>
  %of_argument = nn.map "log" %x : (tensor<2xf32>) -> tensor<2xf32>
  return %y, %root, %of_total, %of_scaled, %of_argument : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
}
