#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  double n = atof(argv[1]), sum = 0;
  for (double i = 1; i <= n; i++)
    sum += 1 / i;
  printf("%.17f\n", sum);
}
