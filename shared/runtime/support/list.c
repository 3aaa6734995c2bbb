// Prints a memref as nested lists, as the command line prints a result.

#include "support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Prints the fewest digits that read back as the same float or double.
static void show_shortest(double number, int is_float) {
  if (!isfinite(number)) {
    printf("%s", isnan(number) ? "NaN" : number < 0 ? "-inf" : "inf");
    return;
  }
  // Fewer digits than these show as trailing zeros, unless it is subnormal.
  double size = fabs(number);
  int precision = is_float ? 5 : 14;
  if (size < (is_float ? 0x1p-126 : 0x1p-1022))
    precision = 0;
  char text[32], exact[64], digits[32];
  do
    snprintf(text, sizeof text, "%.*e", precision++, size);
  while ((is_float ? strtof(text, NULL) : strtod(text, NULL)) != size);

  // Halfway between two such numbers, C takes the even one and Rust the larger.
  size_t end = strcspn(text, "e");
  snprintf(exact, sizeof exact, "%.40e", size);
  const char *rest = exact + end;
  if (!strncmp(text, exact, end) && rest[0] == '5' && rest[1 + strspn(rest + 1, "0")] == 'e')
    text[end - 1]++;

  int count = 0, exponent = atoi(text + end + 1);
  for (const char *c = text; *c != 'e'; c++)
    if (*c >= '0' && *c <= '9')
      digits[count++] = *c;
  while (count > 1 && digits[count - 1] == '0')
    count--;

  int is_plain = exponent >= -4 && exponent < 16, point = is_plain ? exponent + 1 : 1;
  printf("%s", signbit(number) ? "-" : "");
  for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++)
    printf("%s%c", i == point ? "." : "", i >= 0 && i < count ? digits[i] : '0');
  if (!is_plain)
    printf("e%d", exponent);
}

static void list_axis(const struct unranked *memref, Show *show, int64_t axis,
                      int64_t offset) {
  if (axis == memref->rank) {
    show(memref->descriptor->aligned, offset);
    return;
  }
  const int64_t *sizes = memref->descriptor->sizes_and_strides;
  const int64_t *strides = sizes + memref->rank;
  int is_row = axis + 1 == memref->rank;
  printf("[");
  for (int64_t i = 0; i < sizes[axis]; i++) {
    if (i)
      printf(",%s%*s", is_row ? "" : "\n", is_row ? 1 : (int)axis + 1, "");
    list_axis(memref, show, axis + 1, offset + i * strides[axis]);
  }
  printf("]");
}

static void list(const struct unranked *memref, Show *show) {
  if (is_empty(memref))
    printf("[]");
  else
    list_axis(memref, show, 0, memref->descriptor->offset);
  printf("\n");
  fflush(stdout);
}

#define DEFINE_LIST(name, type, statement)                                     \
  static void item_##name(const void *elements, int64_t index) {               \
    type x = ((const type *)elements)[index];                                  \
    statement;                                                                 \
  }                                                                            \
  SUPPORT void mg_list_##name(const struct unranked *memref) { list(memref, item_##name); }

DEFINE_LIST(f32, float, show_shortest(x, 1))
DEFINE_LIST(f64, double, show_shortest(x, 0))
DEFINE_LIST(i32, int32_t, printf("%" PRId32, x))
DEFINE_LIST(i64, int64_t, printf("%" PRId64, x))
DEFINE_LIST(u8, uint8_t, printf("%d", x))
DEFINE_LIST(bool, uint8_t, printf("%s", x & 1 ? "true" : "false"))
