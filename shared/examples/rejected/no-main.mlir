// ERROR IN FILE: there is no @main
func.func @start() {
  return
}
