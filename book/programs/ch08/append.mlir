!rows = tensor<?x?xf32>

func.func @append(%past: !rows, %new: !rows) -> !rows {
  %all = tensor.concat dim(1) %past, %new : (!rows, !rows) -> !rows
  return %all : !rows
}
