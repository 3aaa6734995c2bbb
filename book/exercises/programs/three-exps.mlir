!t = tensor<4096xf32>

// ANCHOR: function
func.func @f(%x: !t, %y: !t, %z: !t) -> !t {
  %a = mg.exp %x : !t -> !t
  %b = mg.exp %y : !t -> !t
  %c = mg.exp %z : !t -> !t
  %ab = mg.mul %a, %b : !t, !t -> !t
  %abc = mg.mul %ab, %c : !t, !t -> !t
  return %abc : !t
}
// ANCHOR_END: function

func.func @others(%x: !t, %y: !t, %z: !t) -> !t {
  %a = mg.exp %x : !t -> !t
  %b = mg.exp %y : !t -> !t
  %sum = mg.add %a, %b : !t, !t -> !t
  %c = mg.exp %z : !t -> !t
  %product = mg.mul %c, %sum : !t, !t -> !t
  %r = mg.mul %product, %z : !t, !t -> !t
  return %r : !t
}
