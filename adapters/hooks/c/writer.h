/* The runtime behind trace.h. Every traced file ends with it, and the linker keeps one copy, so no build needs a
 * change. */
#ifndef HARNESS_WRITER_H
#define HARNESS_WRITER_H
#pragma GCC system_header

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "trace.h"

#define HARNESS_SHARED __attribute__((weak))
#define HARNESS_MAX_SITES (1 << 20)

#ifdef __cplusplus
extern "C" {
#endif

HARNESS_SHARED struct harness_state {
  FILE* file;
  const char* folder;
  const int* main_thread;
  long long checked, budget;
  int began, once, mark;
  char seen[2 * HARNESS_MAX_SITES];
} harness_trace_state = {0};
/* Its address tells the threads apart. */
HARNESS_SHARED __thread int harness_latest = 0;

/* The process is dying, and the end of its trace says where. That is worth an unsafe call. */
static void harness_on_crash(int number) {
  fflush(harness_trace_state.file);
  signal(number, SIG_DFL);
  raise(number);
}

static void harness_begin(struct harness_state* state, long long now) {
  const int crashes[] = {SIGSEGV, SIGABRT, SIGFPE, SIGILL};
  char path[4096];
  int i;
  state->began = 1;
  state->mark = -1;
  state->main_thread = &harness_latest;
  state->once = getenv("HARNESS_ONCE") && *getenv("HARNESS_ONCE");
  state->folder = getenv("HARNESS_TRACE");
  if (!state->folder) return;
  snprintf(path, sizeof path, "%s/%lld.trace", state->folder, now);
  state->file = fopen(path, "wb");
  for (i = 0; state->file && i < 4; i++) {
    void (*own)(int) = signal(crashes[i], harness_on_crash);
    if (own != SIG_DFL) signal(crashes[i], own);
  }
}

static int harness_is_on(void) {
  struct harness_state* state = &harness_trace_state;
  const int error = errno;
  struct timeval time;
  long long now, budget;
  if (state->began && !state->file) return 0;
  gettimeofday(&time, NULL);
  now = time.tv_sec * 1000000LL + time.tv_usec;
  if (!state->began) harness_begin(state, now);
  if (state->file && llabs(now - state->checked) >= 1000) {
    char path[4096];
    FILE* control;
    int mark;
    state->checked = now;
    snprintf(path, sizeof path, "%s/control", state->folder);
    control = fopen(path, "rb");
    if (control && fscanf(control, "%d %lld", &mark, &budget) == 2 && mark != state->mark) {
      state->mark = mark;
      state->budget = budget;
      if (state->once) memset(state->seen, 0, sizeof state->seen);
      fprintf(state->file, "#%d\n", mark);
    }
    if (control) fclose(control);
    fflush(state->file);
  }
  errno = error;
  return state->budget > 0;
}

static int harness_is_main(void) { return harness_trace_state.main_thread == &harness_latest; }

static void harness_spend(int bytes) {
  if ((harness_trace_state.budget -= bytes) <= 0) fputs("!\n", harness_trace_state.file);
  /* A server is ended before it writes again, and there is little to write. */
  if (harness_trace_state.once) fflush(harness_trace_state.file);
}

HARNESS_SHARED int harness_wants(int site, int way) {
  char* seen = &harness_trace_state.seen[2 * (site % HARNESS_MAX_SITES) + way];
  if (!harness_is_on() || (harness_trace_state.once && *seen)) return 0;
  *seen = 1;
  return 1;
}

HARNESS_SHARED void harness_write(int site, const char* value) {
  const int error = errno;
  harness_latest = site;
  harness_spend(fprintf(harness_trace_state.file, "%s%d %s\n", harness_is_main() ? "" : "~", site, value));
  errno = error;
}

HARNESS_SHARED const char* harness_shown(char kind, const void* value, unsigned long size, char* text) {
  union {
    signed char i1;
    short i2;
    int i4;
    long long i8;
    float f4;
    double f8;
  } as = {0};
  long long whole;
  double real;
  int digits, error = errno;
  char* comma;
  if (kind == '?' || size > 8) return "?";
  memcpy(&as, value, size);
  whole = size == 1 ? as.i1 : size == 2 ? as.i2 : size == 4 ? as.i4 : as.i8;
  if (kind == 'b') return whole ? "true" : "false";
  if (kind == 'p') return whole ? "?" : "null";
  if (kind == 'i') snprintf(text, 32, "%lld", whole);
  if (kind == 'u') snprintf(text, 32, "%llu", (unsigned long long)whole & (~0ULL >> (64 - 8 * size)));
  if (kind != 'f') return text;
  real = size == 4 ? as.f4 : as.f8;
  if (__builtin_isnan(real)) return "NaN";
  if (__builtin_isinf(real)) return real > 0 ? "Infinity" : "-Infinity";
  for (digits = 15; digits <= 17; digits++) {
    snprintf(text, 32, "%.*g", digits, real);
    if (strtod(text, NULL) == real) break;
  }
  /* The game may have set a locale. */
  if ((comma = strchr(text, ','))) *comma = '.';
  errno = error;
  return text;
}

HARNESS_SHARED int harness_test(int site, int holds) {
  if (harness_wants(site, holds)) harness_write(site, holds ? "true" : "false");
  return holds;
}

HARNESS_SHARED void harness_at(int site) {
  if (harness_trace_state.once && harness_wants(site, 0)) harness_write(site, "null");
  harness_latest = site;
}

HARNESS_SHARED int harness_enter(int site) {
  const int from = harness_latest;
  if (!harness_wants(site, 0)) return from;
  if (harness_trace_state.once)
    harness_write(site, "null");
  else if (harness_is_main())
    harness_spend(fprintf(harness_trace_state.file, ">%d %d\n", site, from));
  return from;
}

HARNESS_SHARED void harness_leave(const int* from) {
  harness_latest = *from;
  if (harness_trace_state.budget > 0 && !harness_trace_state.once && harness_is_main())
    harness_spend(fprintf(harness_trace_state.file, "<\n"));
}

#ifdef __cplusplus
}
#endif
#endif
