// A constant with many elements becomes a global, and one with a single value a loop.
// PRINTS: [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]
// PRINTS: [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5]
func.func @main() {
  %table = mg.constant dense<[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
                              [[7.0, 8.0, 9.0], [10.0, 11.0, 12.0]]]> : tensor<2x2x3xf64>
  mg.print %table : tensor<2x2x3xf64>
  %halves = mg.constant dense<0.5> : tensor<10xf64>
  mg.print %halves : tensor<10xf64>
  return
}
