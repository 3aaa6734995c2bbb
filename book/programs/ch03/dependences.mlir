func.func @from_upper_half(%a: memref<100xf64>) {
  affine.for %i = 0 to 50 {
    %x = affine.load %a[%i + 50] : memref<100xf64>
    affine.store %x, %a[%i] : memref<100xf64>
  }
  return
}

func.func @from_next(%a: memref<100xf64>) {
  affine.for %i = 0 to 50 {
    %x = affine.load %a[%i + 1] : memref<100xf64>
    affine.store %x, %a[%i] : memref<100xf64>
  }
  return
}
