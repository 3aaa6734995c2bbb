#include <stdio.h>
#include <stdlib.h>

static long ackermann(long m, long n) {
  if (m == 0)
    return n + 1;
  return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1));
}

int main(int argc, char **argv) { printf("%ld\n", ackermann(atol(argv[1]), atol(argv[2]))); }
