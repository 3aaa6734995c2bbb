// Prints the seconds that argv[1] multiply-adds take when nothing has to be loaded or stored.
// CHAINS independent sums, each a vector of BYTES bytes, keep every unit busy.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef float Vector __attribute__((vector_size(BYTES)));

static volatile Vector unknown;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  long steps = atol(argv[1]) / CHAINS / (BYTES / sizeof(float));
  double start = now();

  Vector sums[CHAINS], x = unknown + 1e-9f;
#pragma GCC unroll 32
  for (int i = 0; i < CHAINS; i++) sums[i] = unknown + 1.0f;
  for (long step = 0; step < steps; step++) {
#pragma GCC unroll 32
    for (int i = 0; i < CHAINS; i++) sums[i] += sums[i] * x;
  }
#pragma GCC unroll 32
  for (int i = 0; i < CHAINS; i++) unknown = sums[i];

  printf("%.9f", now() - start);
  return 0;
}
