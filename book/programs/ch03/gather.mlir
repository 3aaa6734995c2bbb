func.func @gather(%a: memref<8xf64>, %where: memref<8xindex>, %b: memref<8xf64>) {
  affine.for %i = 0 to 8 {
    %j = affine.load %where[%i] : memref<8xindex>
    %x = affine.load %a[%j] : memref<8xf64>
    affine.store %x, %b[%i] : memref<8xf64>
  }
  return
}
