// What time was it, so many hours before a given hour?
func.func @earlier(%hour: i32, %hours: i32) -> i32 {
  %difference = arith.subi %hour, %hours : i32
  %then = clock.wrap %difference at 24
  return %then : i32
}

// Hour 27 is 3 o'clock. Five hours earlier it was 22 o'clock.
func.func @main() -> i32 {
  %late = arith.constant 27 : i32
  %five = arith.constant 5 : i32
  %now = clock.wrap %late at 24
  %then = call @earlier(%now, %five) : (i32, i32) -> i32
  return %then : i32
}
