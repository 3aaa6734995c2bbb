// Lets a call into compiled code fail without leaking or ending the process.
//
// Compiled code calls these in place of malloc, free, puts and abort. A call
// keeps a ledger of its live buffers, and a failure frees them and jumps back
// to mg_call. This is C because Rust has no setjmp, and because libraries
// compiled ahead of time need it too.

#include "support.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct mg_counts {
  size_t allocations, frees;
};

struct call {
  jmp_buf start;
  struct mg_counts counts;
  void **live;
  size_t length, capacity;
  void *first_few[32];
  // It has the temporaries, which the ledger does not list.
  struct workspace *workspace;
  int returns_no_buffer;
};

static _Thread_local struct call *current;
static _Thread_local char error[4096];

// Why this thread's last call failed, or null if it did not.
SUPPORT const char *mg_error_text(void) { return error[0] ? error : NULL; }

SUPPORT int mg_report(const char *message) {
  return snprintf(error, sizeof error, "%s", message);
}

// ANCHOR: abandon
SUPPORT _Noreturn void mg_abandon(void) {
  if (!error[0])
    mg_report("the program gave up");
  while (current->length)
    free(current->live[--current->length]);
  longjmp(current->start, 1);
}
// ANCHOR_END: abandon

static int make_room(struct call *call) {
  if (call->length < call->capacity)
    return 1;
  void **live = malloc(2 * call->capacity * sizeof *live);
  if (!live)
    return 0;
  memcpy(live, call->live, call->length * sizeof *live);
  if (call->live != call->first_few)
    free(call->live);
  call->live = live;
  call->capacity *= 2;
  return 1;
}

static void *counted(void *buffer, size_t size, const char *complaint) {
  if (!buffer) {
    snprintf(error, sizeof error, "%s (%zu bytes)", complaint, size);
    mg_abandon();
  }
  current->counts.allocations++;
  return buffer;
}

// Like mg_allocate, for a buffer that is freed before the call ends.
SUPPORT void *mg_borrow(size_t size, const char *complaint) {
  struct call *call = current;
  if (!call->workspace)
    call->workspace = take_workspace();
  return counted(call->workspace ? take_piece(call->workspace, size) : NULL, size, complaint);
}

// Says that this holds for every buffer of the current call.
SUPPORT void mg_borrow_all(void) { current->returns_no_buffer = 1; }

// Never returns null. `complaint` has the place in the source that allocates.
SUPPORT void *mg_allocate(size_t size, const char *complaint) {
  struct call *call = current;
  if (call->returns_no_buffer)
    return mg_borrow(size, complaint);
  void *buffer = counted(make_room(call) ? allocate_pages(size) : NULL, size, complaint);
  return call->live[call->length++] = buffer;
}

SUPPORT void mg_free(void *buffer) {
  struct call *call = current;
  if (call->workspace && return_piece(call->workspace, buffer)) {
    call->counts.frees++;
    return;
  }
  // Most buffers die young, so the search starts at the end.
  for (size_t i = call->length; i--;) {
    if (call->live[i] == buffer) {
      call->live[i] = call->live[--call->length];
      call->counts.frees++;
      free(buffer);
      return;
    }
  }
  mg_report("the program freed a buffer that it does not own");
  mg_abandon();
}

// Fails the call unless a descriptor is contiguous, row-major and of the given
// sizes, where -1 stands for any.
SUPPORT void mg_check_descriptor(const struct descriptor *descriptor, int64_t rank,
                                 const int64_t *expected, const char *complaint) {
  const int64_t *sizes = descriptor->sizes_and_strides, *strides = sizes + rank;
  int right_sizes = 1, row_major = descriptor->offset == 0;
  uint64_t count = 1;
  for (int64_t axis = rank; axis--; count *= sizes[axis]) {
    right_sizes &= expected[axis] < 0 ? sizes[axis] >= 0 : sizes[axis] == expected[axis];
    row_major &= sizes[axis] == 1 || (uint64_t)strides[axis] == count;
  }
  if (right_sizes && (count == 0 || (row_major && descriptor->aligned)))
    return;
  snprintf(error, sizeof error, "%s, but %s", complaint,
           !right_sizes ? "has other sizes"
           : !row_major ? "is not contiguous and row-major with offset 0"
                        : "is null");
  mg_abandon();
}

// Separate from mg_call, whose variables longjmp would leave indeterminate.
static int attempt(struct call *call, void (*function)(void **), void **arguments) {
  if (setjmp(call->start))
    return 0;
  function(arguments);
  return 1;
}

// Calls a function that takes an array of pointers to its arguments. Returns
// why it failed, or else null: then the buffers still live are the caller's.
SUPPORT const char *mg_call(void (*function)(void **), void **arguments,
                            struct mg_counts *counts) {
  struct call call, *outer = current;
  call.counts = (struct mg_counts){0, 0};
  call.live = call.first_few;
  call.length = 0;
  call.capacity = sizeof call.first_few / sizeof *call.first_few;
  call.workspace = NULL;
  call.returns_no_buffer = 0;
  error[0] = 0;

  current = &call;
  int succeeded = attempt(&call, function, arguments);
  current = outer;

  if (call.workspace)
    return_workspace(call.workspace, succeeded);
  if (call.live != call.first_few)
    free(call.live);
  if (counts)
    *counts = call.counts;
  return succeeded ? NULL : error;
}
