// Gradient descent on the mean squared error of the model y = X w + b, for four samples.
!samples = tensor<4x2xf64>
!targets = tensor<4x1xf64>
!weights = tensor<2x1xf64>
!number = tensor<1x1xf64>

// Prints the loss, and returns better weights and a better bias.
func.func @step(%x: !samples, %y: !targets, %w: !weights, %b: !number) -> (!weights, !number) {
  // error = X w + b - y
  %xw = mg.matmul %x, %w : !samples, !weights -> !targets
  %bs = mg.broadcast %b : !number -> !targets
  %prediction = mg.add %xw, %bs : !targets, !targets -> !targets
  %error = mg.sub %prediction, %y : !targets, !targets -> !targets

  // loss = sum(error^2) / 4
  %squares = mg.mul %error, %error : !targets, !targets -> !targets
  %total = mg.reduce %squares {axis = 0 : i64, kind = "sum"} : !targets -> !number
  %loss = mg.scalar %total {op = "div", value = 4.0 : f64} : !number -> !number
  mg.print %loss : !number

  // The loss's gradient is 2 error / 4 for the prediction. The chain rule gives the others.
  %slope = mg.scalar %error {op = "mul", value = 0.5 : f64} : !targets -> !targets
  %xt = mg.transpose %x : !samples to tensor<2x4xf64>
  %w_slope = mg.matmul %xt, %slope : tensor<2x4xf64>, !targets -> !weights
  %b_slope = mg.reduce %slope {axis = 0 : i64, kind = "sum"} : !targets -> !number

  // Go downhill, at a learning rate of 0.05.
  %w_change = mg.scalar %w_slope {op = "mul", value = 0.05 : f64} : !weights -> !weights
  %b_change = mg.scalar %b_slope {op = "mul", value = 0.05 : f64} : !number -> !number
  %new_w = mg.sub %w, %w_change : !weights, !weights -> !weights
  %new_b = mg.sub %b, %b_change : !number, !number -> !number
  return %new_w, %new_b : !weights, !number
}

func.func @main() {
  // The targets are 2 x0 - 3 x1 + 1.
  %x = mg.constant dense<[[1.0, 2.0], [2.0, 0.5], [3.0, -1.0], [-1.0, 1.5]]> : !samples
  %y = mg.constant dense<[[-3.0], [3.5], [10.0], [-5.5]]> : !targets
  %w0 = mg.constant dense<0.0> : !weights
  %b0 = mg.constant dense<0.0> : !number

  // mg has no loops, so each step is written out.
  %w1, %b1 = call @step(%x, %y, %w0, %b0)
      : (!samples, !targets, !weights, !number) -> (!weights, !number)
  %w2, %b2 = call @step(%x, %y, %w1, %b1)
      : (!samples, !targets, !weights, !number) -> (!weights, !number)
  mg.print %w2 : !weights
  mg.print %b2 : !number
  return
}
