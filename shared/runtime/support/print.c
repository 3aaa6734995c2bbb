// Prints a memref in the format of MLIR's runner library, where that library
// cannot: it needs libLLVM, and it reads the first element of an empty memref.

#include <inttypes.h>
#include <stdio.h>

struct descriptor {
  void *allocated, *aligned;
  int64_t offset;
  int64_t sizes_and_strides[];
};

struct unranked {
  int64_t rank;
  const struct descriptor *descriptor;
};

typedef double Load(const void *elements, int64_t index);

static void print_list(const char *name, const int64_t *numbers, int64_t count) {
  printf(" %s = [", name);
  for (int64_t i = 0; i < count; i++)
    printf("%s%" PRId64, i ? ", " : "", numbers[i]);
  printf("]");
}

static void print_axis(const struct unranked *memref, Load *load, int64_t axis,
                       int64_t offset) {
  if (axis == memref->rank) {
    printf("%g", load(memref->descriptor->aligned, offset));
    return;
  }
  const int64_t *sizes = memref->descriptor->sizes_and_strides;
  const int64_t *strides = sizes + memref->rank;
  printf("[");
  for (int64_t i = 0; i < sizes[axis]; i++) {
    if (i)
      printf(", %s%*s", axis + 1 < memref->rank ? "\n" : "", (int)axis + 1, "");
    print_axis(memref, load, axis + 1, offset + i * strides[axis]);
  }
  printf("]");
}

static void print(const struct unranked *memref, Load *load) {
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
  if (empty)
    printf("[]");
  else if (memref->rank == 0)
    printf("[%g]", load(descriptor->aligned, descriptor->offset));
  else
    print_axis(memref, load, 0, descriptor->offset);
  printf("\n");
  fflush(stdout);
}

static double load_f32(const void *elements, int64_t index) {
  return ((const float *)elements)[index];
}

static double load_f64(const void *elements, int64_t index) {
  return ((const double *)elements)[index];
}

void mg_print_f32(const struct unranked *memref) { print(memref, load_f32); }
void mg_print_f64(const struct unranked *memref) { print(memref, load_f64); }
