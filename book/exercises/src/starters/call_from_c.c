#include <math.h>
#include <stdlib.h>

#include "libscore.h"

// The highest score among the rows of `items`, which lie one after another.
// Returns NAN if the call fails, as it does unless `count` equals `columns`.
float best_score(float *items, int rows, int columns, float *weights, int count) {
  // TODO: mend four mistakes.
  memref_2d_f32 matrix = {items, items, 0, {rows, columns}, {1, rows}};
  memref_2d_f32 column = {weights, weights, 0, {count, 1}, {1, 1}};
  score_results results;
  _mlir_ciface_score(&results, &matrix, &column);
  float best = results.result1.aligned[0];
  free(results.result1.aligned);
  return best;
}
