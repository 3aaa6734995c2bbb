func.func @chain(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %sum = mg.add %a, %b : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  %y = mg.relu %sum : tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}
