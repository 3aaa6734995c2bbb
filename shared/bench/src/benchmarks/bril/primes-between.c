#include <stdio.h>
#include <stdlib.h>

static int is_prime(long n) {
  for (long divisor = 2; divisor <= n / 2; divisor++)
    if (n % divisor == 0)
      return 0;
  return n >= 2;
}

int main(int argc, char **argv) {
  for (long n = atol(argv[1]), last = atol(argv[2]); n <= last; n++)
    if (is_prime(n))
      printf("%ld\n", n);
}
