// Stands in for NVIDIA's driver, with one device whose kernels `simulator.py` runs.
//
// The device's memory is a file that both map. MG_SIMULATOR is the command that starts the simulator,
// which takes a request on each line and answers with a number. Names and numbers are those of cuda.h.

#define _GNU_SOURCE
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { SUCCESS, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_CONTEXT = 201, ILLEGAL_ADDRESS = 700 };
enum { COMPUTE_CAPABILITY_MAJOR = 75, MEMORY_BYTES = 256 << 20 };

static char *memory;
static FILE *requests, *answers;
static int failure;
static _Thread_local void *context;

#define NEEDS_CONTEXT if (!context) return INVALID_CONTEXT

static long long ask(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  vfprintf(requests, format, rest);
  va_end(rest);
  fflush(requests);
  long long answer;
  return fscanf(answers, "%lld", &answer) == 1 ? answer : -1;
}

int cuInit(unsigned flags) {
  if (memory)
    return SUCCESS;
  int file = memfd_create("device", 0), ends[2];
  if (flags || ftruncate(file, MEMORY_BYTES) || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return NO_DEVICE;
  memory = mmap(NULL, MEMORY_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (!fork()) {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    char number[16];
    snprintf(number, sizeof number, "%d", file);
    execl("/bin/sh", "sh", "-c", getenv("MG_SIMULATOR"), "sh", number, NULL);
    _exit(1);
  }
  close(ends[1]);
  requests = fdopen(ends[0], "w");
  answers = fdopen(ends[0], "r");
  return SUCCESS;
}

int cuGetErrorString(int error, const char **text) {
  *text = error == ILLEGAL_ADDRESS ? "a kernel has faulted" : "the simulated driver refuses";
  return SUCCESS;
}

int cuDeviceGetCount(int *count) { return *count = 1, SUCCESS; }
int cuDeviceGet(int *device, int number) { return *device = number, SUCCESS; }
int cuDeviceGetName(char *name, int room) { return snprintf(name, room, "a simulator"), SUCCESS; }
int cuDeviceTotalMem_v2(size_t *bytes) { return *bytes = MEMORY_BYTES, SUCCESS; }

int cuDeviceGetAttribute(int *value, int attribute) {
  const char *generation = getenv("MG_GENERATION");
  *value = attribute != COMPUTE_CAPABILITY_MAJOR ? 1 : generation ? atoi(generation) : 9;
  return SUCCESS;
}

int cuDevicePrimaryCtxRetain(void **made) { return *made = &memory, SUCCESS; }
int cuDevicePrimaryCtxRelease_v2(void) { return SUCCESS; }
int cuCtxSetCurrent(void *chosen) { return context = chosen, SUCCESS; }

// As on a GPU, a kernel's fault is reported by a later call.
int cuCtxSynchronize(void) { NEEDS_CONTEXT; return failure; }

int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  NEEDS_CONTEXT;
  long long found = ask("allocate %zu\n", bytes);
  return *address = found, found > 0 ? SUCCESS : OUT_OF_MEMORY;
}

int cuMemFree_v2(uint64_t address) { NEEDS_CONTEXT; return ask("free %lu\n", address); }
int cuMemcpyHtoD_v2(uint64_t to, const void *from, size_t bytes) { NEEDS_CONTEXT; return memcpy(memory + to, from, bytes), failure; }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t bytes) { NEEDS_CONTEXT; return memcpy(to, memory + from, bytes), failure; }
int cuMemcpyDtoD_v2(uint64_t to, uint64_t from, size_t bytes) { NEEDS_CONTEXT; return memcpy(memory + to, memory + from, bytes), failure; }

int cuModuleLoadData(intptr_t *module, const char *text) {
  NEEDS_CONTEXT;
  return *module = ask("load %zu\n%s", strlen(text), text), *module < 0;
}

int cuModuleUnload(void) { NEEDS_CONTEXT; return SUCCESS; }

int cuModuleGetFunction(char **kernel, intptr_t module, const char *name) {
  NEEDS_CONTEXT;
  return asprintf(kernel, "%ld.%s", module, name) < 0;
}

int cuLaunchKernel(const char *kernel, unsigned across, unsigned down, unsigned deep, unsigned threads, unsigned high,
                   unsigned thick, unsigned shared, void *stream, uint64_t **parameters, void **extra) {
  NEEDS_CONTEXT;
  long long count = ask("parameters %s\n", kernel);
  if (count < 0 || deep * high * thick != 1 || shared || stream || extra)
    return ILLEGAL_ADDRESS;
  fprintf(requests, "launch %s %u %u %u", kernel, across, down, threads);
  for (int i = 0; i < count; i++)
    fprintf(requests, " %lu", *parameters[i]);
  if (ask("\n"))
    failure = ILLEGAL_ADDRESS;
  return SUCCESS;
}
