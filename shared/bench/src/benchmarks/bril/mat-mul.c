#include <stdio.h>
#include <stdlib.h>

static long *random_array(long count, long *state) {
  long *array = malloc(count * sizeof *array);
  for (long i = 0; i < count; i++) {
    // Bril's integers wrap around, as only C's unsigned ones do.
    *state = (long)((unsigned long)*state * 25214903917 + 11) % (1L << 48);
    array[i] = *state % 1000;
  }
  return array;
}

static void multiply(long n, const long *a, const long *b, long *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      long sum = 0;
      for (long k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static void print_and_free(long count, long *array) {
  for (long i = 0; i < count; i++)
    printf("%ld\n", array[i]);
  free(array);
}

int main(int argc, char **argv) {
  long n = atol(argv[1]), state = atol(argv[2]), count = n * n;
  long *a = random_array(count, &state);
  long *b = random_array(count, &state);
  long *c = random_array(count, &state);
  multiply(n, a, b, c);
  print_and_free(count, a);
  print_and_free(count, b);
  print_and_free(count, c);
}
