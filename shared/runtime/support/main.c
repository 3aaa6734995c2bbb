// The body of an executable's main: calls the entry, and prints its results.

#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct result {
  int is_scalar;
  int64_t rank;
  const char *element;
};

// Reads one type, such as "tensor<2x?xf32>", and moves on to the next.
static struct result read_type(const char **text) {
  const char *end = *text + strcspn(*text, ",)");
  struct result result = {strncmp(*text, "tensor<", 7) != 0, 0, *text};
  for (const char *c = *text; c < end; c++) {
    result.rank += *c == 'x';
    if (*c == 'x' || *c == '<')
      result.element = c + 1;
  }
  *text = end + strspn(end, ", ");
  return result;
}

static void print_result(struct result result, void *place) {
  Show *show = show_named(result.element);
  if (result.is_scalar) {
    show(place, 0);
    printf("\n");
    return;
  }
  print(&(struct unranked){result.rank, place}, show);
  free(((struct descriptor *)place)->allocated);
}

static void exit_quietly(int signal) {
  (void)signal;
  _Exit(0);
}

// `text` has the types of the results, and then a ")".
SUPPORT int mg_main(const char *(*entry)(void **), const char *text) {
  signal(SIGPIPE, exit_quietly);
  // No result takes less text than it takes room in any of these.
  size_t length = strlen(text), count = 0;
  struct result results[length];
  void *places[length];
  int64_t words[length], *next = words;
  for (; *text != ')'; count++) {
    results[count] = read_type(&text);
    places[count] = next;
    next += results[count].is_scalar ? 1 : 3 + 2 * results[count].rank;
  }

  const char *failure = entry(places);
  for (size_t i = 0; i < count && !failure; i++)
    print_result(results[i], places[i]);
  if ((fflush(stdout) || ferror(stdout)) && !failure)
    failure = "cannot write to standard output";
  if (failure)
    fprintf(stderr, "error: %s\n", failure);
  return failure != NULL;
}
