#include <math.h>
#include <stdlib.h>

#include "libscore.h"

// ANCHOR: solution
float best_score(float *items, int rows, int columns, float *weights, int count) {
  memref_2d_f32 matrix = {items, items, 0, {rows, columns}, {columns, 1}};
  memref_2d_f32 column = {weights, weights, 0, {count, 1}, {1, 1}};
  score_results results;
  _mlir_ciface_score(&results, &matrix, &column);
  if (score_last_error())
    return NAN;
  float best = results.result1.aligned[0];
  free(results.result0.allocated);
  free(results.result1.allocated);
  return best;
}
// ANCHOR_END: solution
