// Prints a memref in the format of MLIR's runner library, where that library
// cannot: it needs libLLVM, and it reads the first element of an empty memref.

#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// Prints one element.
typedef void Show(const void *elements, int64_t index);

#define SHOW(name, type, format, bits)                                         \
  static void show_##name(const void *elements, int64_t index) {               \
    printf(format, ((const type *)elements)[index] bits);                      \
  }

SHOW(f32, float, "%g", )
SHOW(f64, double, "%g", )
SHOW(i32, int32_t, "%" PRId32, )
SHOW(i64, int64_t, "%" PRId64, )
SHOW(i8, int8_t, "%d", )
SHOW(u8, uint8_t, "%d", )
SHOW(bool, uint8_t, "%d", &1)

// For the element type with which the text starts.
static Show *show_named(const char *text) {
  return !strncmp(text, "f32", 3)   ? show_f32
         : !strncmp(text, "f64", 3) ? show_f64
         : !strncmp(text, "i32", 3) ? show_i32
         : !strncmp(text, "i64", 3) ? show_i64
         : !strncmp(text, "i8", 2)  ? show_i8
         : !strncmp(text, "u8", 2)  ? show_u8
                                    : show_bool;
}

static void print_list(const char *name, const int64_t *numbers, int64_t count) {
  printf(" %s = [", name);
  for (int64_t i = 0; i < count; i++)
    printf("%s%" PRId64, i ? ", " : "", numbers[i]);
  printf("]");
}

static void print_axis(const struct unranked *memref, Show *show, int64_t axis,
                       int64_t offset) {
  if (axis == memref->rank) {
    show(memref->descriptor->aligned, offset);
    return;
  }
  const int64_t *sizes = memref->descriptor->sizes_and_strides;
  const int64_t *strides = sizes + memref->rank;
  printf("[");
  for (int64_t i = 0; i < sizes[axis]; i++) {
    if (i)
      printf(", %s%*s", axis + 1 < memref->rank ? "\n" : "", (int)axis + 1, "");
    print_axis(memref, show, axis + 1, offset + i * strides[axis]);
  }
  printf("]");
}

static void print(const struct unranked *memref, Show *show) {
  const struct descriptor *descriptor = memref->descriptor;
  const int64_t *sizes = descriptor->sizes_and_strides;
  int empty = 0;
  for (int64_t axis = 0; axis < memref->rank; axis++)
    empty |= sizes[axis] == 0;

  printf("Unranked Memref base@ = %p rank = %" PRId64 " offset = %" PRId64,
         descriptor->aligned, memref->rank, descriptor->offset);
  print_list("sizes", sizes, memref->rank);
  print_list("strides", sizes + memref->rank, memref->rank);
  printf(" data = \n");
  int brackets = empty || memref->rank == 0;
  printf("%s", brackets ? "[" : "");
  if (!empty)
    print_axis(memref, show, 0, descriptor->offset);
  printf("%s\n", brackets ? "]" : "");
  fflush(stdout);
}

SUPPORT void mg_print_f32(const struct unranked *memref) { print(memref, show_f32); }
SUPPORT void mg_print_f64(const struct unranked *memref) { print(memref, show_f64); }
