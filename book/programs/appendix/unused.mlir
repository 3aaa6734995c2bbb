func.func @f(%a: tensor<?xf64>, %b: tensor<?xf64>) {
  %unused = mg.add %a, %b : tensor<?xf64>, tensor<?xf64> -> tensor<?xf64>
  return
}
