// Calls the library made from add.mlir, through its header.

#include <stdio.h>
#include <stdlib.h>

#include "libadd.h"

// ANCHOR: describe
static memref_2d_f32 matrix(float *elements, int64_t rows, int64_t columns) {
  return (memref_2d_f32){elements, elements, 0, {rows, columns}, {columns, 1}};
}
// ANCHOR_END: describe

static void print(const memref_2d_f32 *m) {
  for (int64_t i = 0; i < m->sizes[0]; i++)
    for (int64_t j = 0; j < m->sizes[1]; j++)
      printf("%g%s", m->aligned[i * m->strides[0] + j], j + 1 < m->sizes[1] ? " " : "\n");
}

int main(void) {
  // ANCHOR: call
  float x[] = {1, 2, 3, 4, 5, 6}, y[] = {10, 20, 30, 40, 50, 60};
  memref_2d_f32 a = matrix(x, 2, 3), b = matrix(y, 2, 3), sum;
  _mlir_ciface_add(&sum, &a, &b);
  print(&sum);
  free(sum.allocated);
  // ANCHOR_END: call

  // ANCHOR: into
  float room[6];
  memref_2d_f32 doubled = matrix(room, 2, 3);
  if (add_into(&doubled, &a, &a) == 0)
    print(&doubled);
  // ANCHOR_END: into

  // ANCHOR: error
  memref_2d_f32 tall = matrix(y, 3, 2);
  _mlir_ciface_add(&sum, &a, &tall);
  if (add_last_error())
    printf("failed: %s\n", add_last_error());
  // ANCHOR_END: error
  return 0;
}
