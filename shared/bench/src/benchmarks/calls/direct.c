// Calls `add` over and over, and prints the seconds that one call took.
// With INTO defined, the result goes to a buffer on the stack.

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "libadd.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static float last_of_sum(const memref_1d_f32 *x) {
#ifdef INTO
  float room[4];
  add_into(&(memref_1d_f32){room, room, 0, {4}, {1}}, x, x);
  return room[3];
#else
  memref_1d_f32 sum;
  _mlir_ciface_add(&sum, x, x);
  float last = sum.aligned[3];
  free(sum.allocated);
  return last;
#endif
}

int main(void) {
  float elements[] = {1, 2, 3, 4};
  memref_1d_f32 x = {elements, elements, 0, {4}, {1}};
  double start = now();
  for (int i = 0; i < CALLS; i++)
    if (last_of_sum(&x) != 8)
      return 1;
  printf("%g", (now() - start) / CALLS);
}
