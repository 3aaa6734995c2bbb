func.func @ping() {
  call @pong() : () -> ()
  return
}

func.func @pong() {
  // ERROR: @ping -> @pong -> @ping
  call @ping() : () -> ()
  return
}

func.func @main() {
  call @ping() : () -> ()
  return
}
