// relu(x * scale + shift), with one scale and one shift for each column.
func.func @layer(%x: tensor<2x3xf32>, %scale: tensor<1x3xf32>, %shift: tensor<1x3xf32>)
    -> tensor<2x3xf32> {
  %scales = mg.broadcast %scale : tensor<1x3xf32> -> tensor<2x3xf32>
  %shifts = mg.broadcast %shift : tensor<1x3xf32> -> tensor<2x3xf32>
  %scaled = mg.mul %x, %scales : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  %moved = mg.add %scaled, %shifts : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x3xf32>
  %y = mg.relu %moved : tensor<2x3xf32> -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
