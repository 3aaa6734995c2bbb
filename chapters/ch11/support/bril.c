// What a compiled Bril program calls: its start, its arguments, printing, and
// the slow side of the memory checks. A `where` is a place in the source.

#define _DEFAULT_SOURCE

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Pages that are never touched cost nothing.
#define STACK_SIZE ((size_t)1 << 30)

static _Noreturn void fail(const char *where, const char *cause) {
  fflush(stdout);
  fprintf(stderr, "error: %s%s\n", where, cause);
  _exit(2);
}

_Noreturn void bril_fail(const char *message) { fail("", message); }

// ANCHOR: block
// One for each allocation. Compiled code reads the first three fields.
struct block {
  int64_t generation; // Changes when the block is freed, and so outdates its pointers.
  int64_t ready;      // The length once every element has been stored to, and 0 until then.
  char *elements;
  int64_t length, missing;
  char *is_stored;
  struct block *next_spare;
};
// ANCHOR_END: block

static struct block *spare;
static int64_t live;

void *bril_alloc_unchecked(int64_t count, int64_t size, const char *where) {
  if (count < 1)
    fail(where, "cannot allocate fewer than 1 element");
  void *elements = count <= INT64_MAX / size ? malloc(count * size) : NULL;
  if (!elements)
    fail(where, "out of memory");
  return elements;
}

void bril_free_unchecked(void *elements) { free(elements); }

struct block *bril_alloc(int64_t count, int64_t size, const char *where) {
  char *elements = bril_alloc_unchecked(count, size + 1, where);
  struct block *block = spare ? spare : calloc(1, sizeof *block);
  if (!block)
    fail(where, "out of memory");
  spare = block->next_spare;
  *block = (struct block){block->generation, 0, elements, count, count, elements + count * size, NULL};
  memset(block->is_stored, 0, count);
  live++;
  return block;
}

void bril_free(struct block *block, int64_t generation, int64_t offset, const char *where) {
  if (block->generation != generation)
    fail(where, "this memory has been freed already");
  if (offset != 0)
    fail(where, "cannot free a pointer that is not to the start of its memory");
  free(block->elements);
  block->generation++;
  block->next_spare = spare;
  spare = block;
  live--;
}

// Called for an access that compiled code cannot tell is in order.
void bril_access(struct block *block, int64_t generation, int64_t offset, int64_t stores,
                 const char *where) {
  if (block->generation != generation)
    fail(where, "this memory has been freed");
  if (offset < 0 || offset >= block->length)
    fail(where, "this pointer is out of bounds");
  if (block->is_stored[offset])
    return;
  if (!stores)
    fail(where, "this memory is uninitialized");
  block->is_stored[offset] = 1;
  if (--block->missing == 0)
    block->ready = block->length;
}

// Only one thread prints, and some programs do little else. So integers and
// characters go without printf and without the stream's lock.
void bril_print_int(int64_t value) {
  char digits[20];
  int count = 0;
  for (uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value; rest || !count; rest /= 10)
    digits[count++] = '0' + rest % 10;
  if (value < 0)
    putchar_unlocked('-');
  while (count--)
    putchar_unlocked(digits[count]);
}

void bril_print_bool(int64_t value) { fputs(value ? "true" : "false", stdout); }

// printf rounds a tie to an even digit, and the reference interpreter away from
// zero. A tie ends in 25 or 75, so the two differ only where printf gives a 2.
static void print_finite(double value) {
  char text[32];
  snprintf(text, sizeof text, value != 0 && fabs(log10(fabs(value))) >= 10 ? "%.17e" : "%.17f", value);
  char *end = text + strcspn(text, "e");
  int exponent = *end ? atoi(end + 1) : 0, decimals = 17 - exponent;
  if (end[-1] == '2' && fmod(ldexp(fabs(value), decimals + 1), 2) == 1)
    end[-1] = '3';
  // printf pads an exponent to two digits, and the reference interpreter does not.
  if (*end)
    snprintf(end, text + sizeof text - end, "e%+d", exponent);
  fputs(text, stdout);
}

void bril_print_float(double value) {
  if (isnan(value))
    fputs("NaN", stdout);
  else if (isinf(value))
    fputs(value < 0 ? "-Infinity" : "Infinity", stdout);
  else
    print_finite(value);
}

// In UTF-8.
void bril_print_char(int32_t point) {
  int rest = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
  putchar_unlocked(rest ? 0xff80 >> rest | point >> 6 * rest : point);
  while (rest--)
    putchar_unlocked(0x80 | (point >> 6 * rest & 0x3f));
}

// As the reference interpreter shows one.
void bril_print_pointer(void) { fputs("[object Object]", stdout); }

// Only code that was compiled with -p calls this.
static int is_counting;
static int64_t executed;

void bril_count(int64_t instructions) {
  is_counting = 1;
  executed += instructions;
}

static char **words;

static _Noreturn void bad_argument(int64_t index, const char *type) {
  fprintf(stderr, "error: argument %" PRId64 " of @main must be %s, but is `%s`\n", index + 1, type,
          words[index]);
  _exit(2);
}

static double number_argument(int64_t index, const char *type) {
  char *end;
  double value = strtod(words[index], &end);
  if (*end || end == words[index] || isnan(value))
    bad_argument(index, type);
  return value;
}

// As in the reference interpreter, `1e6` and `2.0` are integers too.
int64_t bril_int_argument(int64_t index) {
  char *end;
  errno = 0;
  int64_t value = strtoll(words[index], &end, 10);
  if (!errno && !*end && end != words[index])
    return value;
  double number = number_argument(index, "an int");
  if (!(fabs(number) < 0x1p63) || number != (int64_t)number)
    bad_argument(index, "an int");
  return number;
}

double bril_float_argument(int64_t index) { return number_argument(index, "a float"); }

int64_t bril_bool_argument(int64_t index) {
  if (strcmp(words[index], "true") && strcmp(words[index], "false"))
    bad_argument(index, "true or false");
  return words[index][0] == 't';
}

int32_t bril_char_argument(int64_t index) {
  const unsigned char *word = (const unsigned char *)words[index];
  size_t rest = (word[0] >= 0xc0) + (word[0] >= 0xe0) + (word[0] >= 0xf0);
  int is_valid = strlen(words[index]) == rest + 1 && (rest || word[0] < 0x80);
  int32_t point = rest ? word[0] & 0x3f >> rest : word[0];
  for (size_t i = 1; is_valid && i <= rest; i++) {
    is_valid = word[i] >> 6 == 2;
    point = point << 6 | (word[i] & 0x3f);
  }
  if (!is_valid || point > 0x10ffff)
    bad_argument(index, "one character");
  return point;
}

static void crashed(int signal) {
  (void)signal;
  fail("", "the stack has overflowed, or an unchecked pointer was misused");
}

static void exit_quietly(int signal) {
  (void)signal;
  _exit(0);
}

static void (*program)(void);

static void *run(void *unused) {
  // After an overflow the handler needs a stack of its own.
  static char room[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  struct sigaction action = {.sa_handler = crashed, .sa_flags = SA_ONSTACK};
  const int crashes[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGTRAP};
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
    sigaction(crashes[i], &action, NULL);
  signal(SIGPIPE, exit_quietly);

  program();
  if (live)
    fail("", "some memory has not been freed by the end of the program");
  for (struct block *block; (block = spare); free(block))
    spare = block->next_spare;
  if (fflush(stdout) || ferror(stdout))
    fail("", "cannot write to standard output");
  if (is_counting)
    fprintf(stderr, "total_dyn_inst: %" PRId64 "\n", executed);
  return unused;
}

// Runs a program that takes so many arguments, on a stack that suits deep recursion.
int bril_start(void (*body)(void), int64_t expected, int argc, char **argv) {
  if (argc - 1 != expected) {
    fprintf(stderr, "error: @main takes %" PRId64 " argument%s, but was given %d\n", expected,
            expected == 1 ? "" : "s", argc - 1);
    _exit(2);
  }
  program = body;
  words = argv + 1;

  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setguardsize(&attributes, 1 << 20);
  for (size_t size = STACK_SIZE; size >= 1 << 20; size /= 4) {
    pthread_attr_setstacksize(&attributes, size);
    if (pthread_create(&thread, &attributes, run, NULL) == 0)
      return pthread_join(thread, NULL);
  }
  fail("", "cannot get memory for a stack");
}
