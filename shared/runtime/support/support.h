// What the support files share. build.rs compiles them together, as one object.

#pragma once

// For madvise.
#define _DEFAULT_SOURCE

#include <stddef.h>
#include <stdint.h>

// Every library and object file has a copy, so none is exported, and two
// objects in one link share one.
#define SUPPORT __attribute__((weak, visibility("hidden")))

struct descriptor {
  void *allocated, *aligned;
  int64_t offset;
  int64_t sizes_and_strides[];
};

struct unranked {
  int64_t rank;
  const struct descriptor *descriptor;
};
