// Prints a memref in the format of MLIR's runner library, where that library
// cannot: it needs libLLVM, and it reads the first element of an empty memref.

#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

// Prints one element.
typedef void Show(const void *elements, int64_t index);

// C's own types of 16 bits are missing from older compilers.
static float from_bf16(uint32_t bits) {
  return (union { uint32_t bits; float number; }){bits << 16}.number;
}

static float from_f16(uint32_t bits) {
  uint32_t exponent = bits >> 10 & 31, fraction = bits & 1023;
  float magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                    : exponent     ? (fraction + 1024) * 0x1p-25f * (1 << exponent)
                                   : fraction * 0x1p-24f;
  return bits >> 15 ? -magnitude : magnitude;
}

// The element types, by their names in a signature. LLVM defines only the
// lowest bit of a bool.
#define ELEMENTS(ROW)                                                          \
  ROW(i8, int8_t, "%d", x)                                                     \
  ROW(i16, int16_t, "%d", x)                                                   \
  ROW(i32, int32_t, "%" PRId32, x)                                             \
  ROW(i64, int64_t, "%" PRId64, x)                                             \
  ROW(u8, uint8_t, "%d", x)                                                    \
  ROW(u16, uint16_t, "%d", x)                                                  \
  ROW(u32, uint32_t, "%" PRIu32, x)                                            \
  ROW(u64, uint64_t, "%" PRIu64, x)                                            \
  ROW(f16, uint16_t, "%g", from_f16(x))                                        \
  ROW(f32, float, "%g", x)                                                     \
  ROW(f64, double, "%g", x)                                                    \
  ROW(bf16, uint16_t, "%g", from_bf16(x))                                      \
  ROW(bool, uint8_t, "%d", x & 1)

#define DEFINE_SHOW(name, type, format, value)                                 \
  static void show_##name(const void *elements, int64_t index) {               \
    type x = ((const type *)elements)[index];                                  \
    printf(format, value);                                                     \
  }

ELEMENTS(DEFINE_SHOW)

#define TRY_SHOW(name, type, format, value)                                    \
  if (!strncmp(text, #name, strlen(#name)))                                    \
    return show_##name;

// For the element type with which the text starts.
static Show *show_named(const char *text) {
  ELEMENTS(TRY_SHOW)
  return show_u8;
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

static int is_empty(const struct unranked *memref) {
  int empty = 0;
  for (int64_t axis = 0; axis < memref->rank; axis++)
    empty |= memref->descriptor->sizes_and_strides[axis] == 0;
  return empty;
}

static void print(const struct unranked *memref, Show *show) {
  const struct descriptor *descriptor = memref->descriptor;
  const int64_t *sizes = descriptor->sizes_and_strides;
  int empty = is_empty(memref);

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
