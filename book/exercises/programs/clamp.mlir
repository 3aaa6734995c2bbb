func.func @main() {
  %x = mg.constant dense<[-2.0, 0.25, 7.0]> : tensor<3xf64>
  %unit = kid.clamp %x from 0.0 to 1.0 : tensor<3xf64>
  // PRINTS: [0, 0.25, 1]
  mg.print %unit : tensor<3xf64>

  // The operand is as it was.
  // PRINTS: [-2, 0.25, 7]
  mg.print %x : tensor<3xf64>

  // A NaN stays a NaN.
  %roots = mg.sqrt %x : tensor<3xf64> -> tensor<3xf64>
  %kept = kid.clamp %roots from 1.0 to 2.0 : tensor<3xf64>
  // PRINTS: [NaN, 1, 2]
  mg.print %kept : tensor<3xf64>

  // Another rank, another element type, and a size that the type leaves open.
  %m = mg.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %open = mg.neg %m : tensor<2x2xf32> -> tensor<?x2xf32>
  %narrow = kid.clamp %open from -3.5 to -1.5 : tensor<?x2xf32>
  // PRINTS: [[-1.5, -2], [-3, -3.5]]
  mg.print %narrow : tensor<?x2xf32>
  return
}
