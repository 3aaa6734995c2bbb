// Finds how many threads this process can start. OpenMP's library aborts when
// it cannot start one, as under a limit on memory or on processes.

#include "support.h"

#include <pthread.h>
#include <stdlib.h>

static void *wait_at(void *gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
  return NULL;
}

// How many of so many threads can be alive at once.
static int try_threads(int count, size_t stack_size) {
  pthread_t *threads = malloc(count * sizeof *threads);
  pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);

  int started = 0;
  pthread_mutex_lock(&gate);
  while (threads && started < count &&
         !pthread_create(&threads[started], &attributes, wait_at, &gate))
    started++;
  pthread_mutex_unlock(&gate);
  for (int i = 0; i < started; i++)
    pthread_join(threads[i], NULL);
  pthread_attr_destroy(&attributes);
  free(threads);
  return started;
}

// The size of the calling thread's team, which OpenMP keeps between calls. It
// takes at most half of the threads that there is room for, and leaves the rest
// of that room to buffers.
SUPPORT int mg_team_size(int wanted, size_t stack_size) {
  static _Thread_local int tried, possible = 1;
  if (wanted > tried && possible >= tried) {
    possible += try_threads(2 * (wanted - possible), stack_size) / 2;
    tried = wanted;
  }
  return wanted < possible ? wanted : possible;
}
