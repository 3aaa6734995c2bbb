// An odd number of flips must leave one behind.
func.func @once(%x: tensor<?xf64>) -> tensor<?xf64> {
  %negated = mg.neg %x : tensor<?xf64> -> tensor<?xf64>
  %a = my.flip %negated : tensor<?xf64>
  return %a : tensor<?xf64>
}

func.func @thrice(%x: tensor<?xf64>) -> tensor<?xf64> {
  %a = my.flip %x : tensor<?xf64>
  %b = my.flip %a : tensor<?xf64>
  %c = my.flip %b : tensor<?xf64>
  return %c : tensor<?xf64>
}
