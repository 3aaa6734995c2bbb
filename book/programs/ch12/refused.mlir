!any = tensor<*xf64>

toy.func private @any(%x: !any) {
  toy.print %x : !any
  toy.return
}

toy.func private @two(%x: tensor<2xf64>) {
  toy.print %x : tensor<2xf64>
  toy.return
}

toy.func private @foreign(%x: tensor<3xf64>) {
  omp.barrier
  toy.return
}

toy.func @main(%x: tensor<3xf64>) {
  toy.call @any(%x) : (tensor<3xf64>) -> ()
  toy.call @two(%x) : (tensor<3xf64>) -> ()
  toy.call @foreign(%x) : (tensor<3xf64>) -> ()
  toy.return
}
