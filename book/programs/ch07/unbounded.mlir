#row = affine_map<(i, j) -> (i)>

func.func @unbounded(%x: tensor<2xf32>) -> tensor<2xf32> {
  %y = linalg.generic {indexing_maps = [#row], iterator_types = ["parallel", "reduction"]}
      outs(%x : tensor<2xf32>) {
  ^bb0(%out: f32):
    linalg.yield %out : f32
  } -> tensor<2xf32>
  return %y : tensor<2xf32>
}
