// Runs an attempt at `call-from-c`, and watches its calls to the library and to free.

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "libscore.h"

#define REQUIRE(condition, ...) \
  if (!(condition))             \
  exit((fprintf(stderr, __VA_ARGS__), 1))

enum { PADDING = 16, MOST_RESULTS = 8 };

static int should_fail;

// The allocations that the attempt has been given, and has yet to free.
static struct {
  float *start;
  const char *name;
} owned[MOST_RESULTS];
static int given;

// Moves a result to where its two pointers differ, as they may.
static void hand_over(memref_2d_f32 *result, const char *name) {
  REQUIRE(given < MOST_RESULTS, "best_score calls the library over and over.");
  int64_t count = result->sizes[0] * result->sizes[1];
  float *start = malloc((PADDING + count) * sizeof *start);
  for (int64_t i = 0; i < count; i++)
    start[PADDING + i] = result->aligned[i];
  free(result->allocated);
  result->allocated = owned[given].start = start;
  result->aligned = start + PADDING;
  owned[given++].name = name;
}

void watched_score(score_results *results, const memref_2d_f32 *items,
                   const memref_2d_f32 *weights) {
  _mlir_ciface_score(results, items, weights);
  if (score_last_error()) {
    REQUIRE(should_fail, "The library refuses a call that should work:\n%s", score_last_error());
    return;
  }
  hand_over(&results->result0, "result0");
  hand_over(&results->result1, "result1");
}

// Spoils the first element instead of freeing it, so that a later read shows.
void watched_free(void *pointer) {
  if (!pointer)
    return;
  for (int i = 0; i < given; i++) {
    if (owned[i].start == pointer) {
      owned[i].start[PADDING] = -1;
      owned[i].start = NULL;
      return;
    }
  }
  REQUIRE(0, "best_score frees a pointer that malloc did not return, or frees one twice.");
}

#define _mlir_ciface_score watched_score
#define free watched_free
#include "call_from_c.c"

static void crashed(int signal) {
  (void)signal;
  static const char text[] = "best_score crashes when the call fails. What is in the results then?";
  _exit(write(STDERR_FILENO, text, sizeof text - 1) ? 1 : 2);
}

static void expect(float expected, float *items, int rows, int columns, float *weights) {
  given = 0;
  float best = best_score(items, rows, columns, weights, columns);
  REQUIRE(given, "best_score never calls the library.");
  REQUIRE(best == expected, "The best score should be %g, but best_score returns %g.", expected,
          best);
  for (int i = 0; i < given; i++)
    REQUIRE(!owned[i].start, "The answer is right, but %s is never freed.", owned[i].name);
}

int main(void) {
  alarm(10);
  float items[] = {1, 2, 3, 6, 5, 4}, weights[] = {100, 10, 1};
  expect(654, items, 2, 3, weights);
  expect(321, (float[]){3, 21, 1, 2, 2, 50}, 3, 2, (float[]){100, 1});

  should_fail = 1;
  signal(SIGSEGV, crashed);
  float best = best_score(items, 2, 3, weights, 2);
  REQUIRE(isnan(best), "The call fails, but best_score returns %g and not NAN.", best);
}
