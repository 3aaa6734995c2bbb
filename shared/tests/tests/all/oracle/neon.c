// Runs an `@main` that was compiled for another CPU, and prints a line for each thing that it does.
// Its functions take the place of the support code's, which print only six digits.

#include "support.h"

#include <inttypes.h>
#include <stdio.h>

const char *main_packed(void **results);

static void print_elements(const struct unranked *memref, int is_double, int64_t axis, int64_t at) {
  const int64_t *sizes = memref->descriptor->sizes_and_strides, *strides = sizes + memref->rank;
  const void *all = memref->descriptor->aligned;
  if (axis == memref->rank)
    printf(" %.17g", is_double ? ((const double *)all)[at] : ((const float *)all)[at]);
  else
    for (int64_t i = 0; i < sizes[axis]; i++)
      print_elements(memref, is_double, axis + 1, at + i * strides[axis]);
}

static void print(const struct unranked *memref, int is_double) {
  for (int64_t axis = 0; axis < memref->rank; axis++)
    printf(" %" PRId64, memref->descriptor->sizes_and_strides[axis]);
  printf(":");
  print_elements(memref, is_double, 0, memref->descriptor->offset);
  printf("\n");
}

void mg_print_f32(const struct unranked *memref) { print(memref, 0); }
void mg_print_f64(const struct unranked *memref) { print(memref, 1); }

int main(void) {
  int64_t result;
  const char *failure = main_packed((void *[]){&result});
  if (failure)
    fprintf(stderr, "%s\n", failure);
  return failure != NULL;
}
