func.func private @distances(tensor<2x4xf64>, tensor<3x4xf64>) -> tensor<2x3xf64>

func.func @main() {
  %points = mg.constant dense<[[1.0, 2.0, 3.0, 4.0], [0.0, 0.0, 0.0, 0.0]]> : tensor<2x4xf64>
  %centres = mg.constant dense<[[1.0, 2.0, 3.0, 4.0],
                                [1.0, 1.0, 1.0, 1.0],
                                [0.0, -2.0, 0.0, 5.0]]> : tensor<3x4xf64>
  %distances = call @distances(%points, %centres)
      : (tensor<2x4xf64>, tensor<3x4xf64>) -> tensor<2x3xf64>
  // PRINTS: [[0, 14, 27], [30, 4, 29]]
  mg.print %distances : tensor<2x3xf64>
  return
}
