// The memory that a thread keeps between calls, for their temporaries.
//
// Each temporary gets the first gap in one block that is long enough. If that
// lies past the block's end, it gets memory of its own, and the block grows
// when the call is over. So the same call allocates nothing the next time.

#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// No thread keeps more than this.
static const size_t MOST_KEPT = (size_t)1 << 30;

struct piece {
  size_t start, end;
  void *address;
};

struct workspace {
  char *block;
  size_t size, wanted;
  // In the order of their starts. No gap lies before the first `packed`.
  struct piece *pieces;
  size_t count, capacity, packed;
};

// A large buffer is new memory, and faulting that in page by page can take
// longer than computing it. This asks for large pages, where there are any.
static void *allocate_pages(size_t size) {
  void *buffer = malloc(size ? size : 1);
#ifdef MADV_HUGEPAGE
  const uintptr_t page = 4096, skipped = -(uintptr_t)buffer % page;
  if (buffer && size >= 4 << 20)
    madvise((char *)buffer + skipped, size - skipped, MADV_HUGEPAGE);
#endif
  return buffer;
}

// Returns null if there is no memory.
static void *take_piece(struct workspace *space, size_t size) {
  if (size > PTRDIFF_MAX)
    return NULL;
  if (space->count == space->capacity) {
    struct piece *more = realloc(space->pieces, (2 * space->count + 16) * sizeof *more);
    if (!more)
      return NULL;
    space->pieces = more;
    space->capacity = 2 * space->count + 16;
  }
  struct piece *pieces = space->pieces;
  size_t length = (size | 63) + 1, i = space->packed, start = i ? pieces[i - 1].end : 0;
  for (; i < space->count && pieces[i].start - start < length; i++) {
    space->packed += space->packed == i && pieces[i].start == start;
    start = pieces[i].end;
  }
  size_t end = start + length;
  void *address = end <= space->size ? space->block + start : allocate_pages(size);
  if (address) {
    memmove(pieces + i + 1, pieces + i, (space->count++ - i) * sizeof *pieces);
    pieces[i] = (struct piece){start, end, address};
    space->wanted = end > space->wanted ? end : space->wanted;
  }
  return address;
}

// Returns whether it was a piece.
static int return_piece(struct workspace *space, void *address) {
  for (size_t i = space->count; i--;) {
    struct piece *piece = space->pieces + i;
    if (piece->address == address) {
      if (piece->end > space->size)
        free(address);
      memmove(piece, piece + 1, (--space->count - i) * sizeof *piece);
      space->packed = i < space->packed ? i : space->packed;
      return 1;
    }
  }
  return 0;
}

static void destroy(struct workspace *space) {
  if (space) {
    free(space->block);
    free(space->pieces);
    free(space);
  }
}

// Where a thread's workspace lies between calls. All shelves are in one list,
// so that they can be cleared when the library is closed.
struct shelf {
  _Atomic(struct workspace *) workspace;
  struct shelf *next;
  int is_listed;
};

static _Thread_local struct shelf own_shelf;
static struct shelf *shelves;
static pthread_mutex_t shelves_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_end;
static enum { NO_KEY, HAS_KEY, CLOSED } key_state;

static void remove_shelf(void *removed) {
  struct shelf *shelf = removed;
  pthread_mutex_lock(&shelves_lock);
  struct shelf **link = &shelves;
  while (*link && *link != shelf)
    link = &(*link)->next;
  if (*link)
    *link = shelf->next;
  pthread_mutex_unlock(&shelves_lock);
  shelf->is_listed = 0;
  destroy(atomic_exchange(&shelf->workspace, NULL));
}

static int list_own_shelf(void) {
  pthread_mutex_lock(&shelves_lock);
  if (key_state == NO_KEY && !pthread_key_create(&thread_end, remove_shelf))
    key_state = HAS_KEY;
  if (key_state == HAS_KEY && !pthread_setspecific(thread_end, &own_shelf)) {
    own_shelf.next = shelves;
    own_shelf.is_listed = 1;
    shelves = &own_shelf;
  }
  pthread_mutex_unlock(&shelves_lock);
  return own_shelf.is_listed;
}

// Frees the workspace of every thread that is not in a call.
SUPPORT void mg_clear_workspaces(void) {
  pthread_mutex_lock(&shelves_lock);
  for (struct shelf *shelf = shelves; shelf; shelf = shelf->next)
    destroy(atomic_exchange(&shelf->workspace, NULL));
  pthread_mutex_unlock(&shelves_lock);
}

__attribute__((destructor)) static void close_shelves(void) {
  // In the child of a fork, the lock may belong to a thread that is gone.
  if (pthread_mutex_trylock(&shelves_lock))
    return;
  for (; shelves; shelves = shelves->next)
    destroy(atomic_exchange(&shelves->workspace, NULL));
  if (key_state == HAS_KEY)
    pthread_key_delete(thread_end);
  key_state = CLOSED;
  pthread_mutex_unlock(&shelves_lock);
}

// Returns null if there is no memory.
static struct workspace *take_workspace(void) {
  struct workspace *space = atomic_exchange(&own_shelf.workspace, NULL);
  return space ? space : calloc(1, sizeof *space);
}

// A block that was too small once may be so again, as when each call has a
// longer text. Pages that are never touched cost nothing.
static size_t with_room_to_grow(size_t size) {
  size += size / 2 + (1 << 20);
  return size < MOST_KEPT ? size : MOST_KEPT;
}

static void return_workspace(struct workspace *space, int may_grow) {
  while (space->count)
    return_piece(space, space->pieces[space->count - 1].address);
  if (may_grow && space->size < space->wanted && space->wanted <= MOST_KEPT) {
    free(space->block);
    size_t size = space->size ? with_room_to_grow(space->wanted) : space->wanted;
    space->block = allocate_pages(size);
    space->size = space->block ? size : 0;
  }
  space->wanted = 0;
  if (own_shelf.is_listed || list_own_shelf())
    space = atomic_exchange(&own_shelf.workspace, space);
  destroy(space);
}
