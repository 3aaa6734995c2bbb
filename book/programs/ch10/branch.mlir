func.func @main(%flag: tensor<i1>, %x: tensor<f32>) -> tensor<f32> {
  %y = "tosa.cond_if"(%flag, %x) ({
  ^then(%a: tensor<f32>):
    %power = tosa.exp %a : (tensor<f32>) -> tensor<f32>
    tosa.yield %power : tensor<f32>
  }, {
  ^else(%a: tensor<f32>):
    tosa.yield %a : tensor<f32>
  }) : (tensor<i1>, tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
