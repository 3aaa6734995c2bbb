#include <stdio.h>

#include "libappend.h"

static double rows[1000][4];

int main(void) {
  // ANCHOR: call
  memref_2d_f64 cache = {rows[0], rows[0], 0, {1000, 4}, {4, 1}};
  for (double i = 0; i < 5; i++) {
    double numbers[4] = {i, i, i, i};
    memref_1d_f64 row = {numbers, numbers, 0, {4}, {1}}, place = {&i, &i, 0, {1}, {1}};
    if (append_into(&cache, &cache, &row, &place)) return 1;
  }
  // ANCHOR_END: call
  for (int i = 0; i < 6; i++) printf(i < 5 ? "%g " : "%g\n", rows[i][3]);
}
