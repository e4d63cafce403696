// An awkward engine, which test/kits.test.ts puts in place of the starter's.
#include <fenv.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// After the system's headers, when it is too late for the kit to ask them for more than C99.
#define KIT_IMPLEMENTATION
#include "kit.h"

static kit_json* inputs[100];
static size_t input_count;
static char loaded[256];
static size_t loaded_size;
/// The op whose mistake the next checkpoint makes.
static char mistake[32];
/// The kind of value that the next checkpoint shows.
static char kind[32];
static char events[8][8];
static size_t event_count;
static int looks;

static void hang(void) {
  for (volatile bool forever = true; forever;) continue;
}

static bool is(const char* text, const char* word) { return strcmp(text, word) == 0; }

static kit_status new_game(void* game, const kit_json* options) {
  (void)game, (void)options;
  event_count = 0;
  while (input_count > 0) kit_free_json(inputs[--input_count]);
  return KIT_OK;
}

static kit_status load(void* game, const void* data, size_t size, const char* name, const kit_json* options) {
  (void)game, (void)options;
  if (is(name, "refuse")) return kit_refuse("not a save");
  event_count = 0;
  if (size > sizeof loaded) return kit_refuse("too long");
  memcpy(loaded, data, loaded_size = size);
  return KIT_OK;
}

static kit_status screenshot(void* game, kit_buffer* picture, const char** media_type) {
  (void)game, (void)media_type;
  kit_append(picture, loaded, loaded_size);
  return KIT_OK;
}

static kit_status tick(void* game, double dt, const kit_json* input) {
  (void)game, (void)dt;
  const char* word = kit_type_of(input) == KIT_STRING ? kit_get_string(input, NULL) : "";
  if (is(word, "refuse")) return kit_refuse("paused");
  if (is(word, "hang")) hang();
  if (is(word, "panic")) return kit_fail("out of cheese");
  if (input_count == sizeof inputs / sizeof inputs[0]) return kit_fail("too many inputs");
  kit_writer* copy = kit_new_writer();
  kit_put_json(copy, NULL, input);
  inputs[input_count++] = kit_finish(copy);
  return KIT_OK;
}

static void take_notes(void) {
  unsigned char list[] = {1};
  kit_put_bytes(KIT_NOTE_WRITER("list"), NULL, list, sizeof list);
  list[0] = 2;
  kit_writer* exact = KIT_NOTE_WRITER("exact");
  kit_begin_array(exact, NULL);
  kit_put_number(exact, NULL, NAN);
  kit_put_string(KIT_NOTE_WRITER("unwritable"), NULL, "\xff");
  kit_put_number(exact, NULL, UINT64_MAX);
  kit_end_array(exact);
}

static kit_status tell_surroundings(void) {
  char typed[16] = "";
  if (scanf("%15s", typed) != 1) return kit_fail("nothing was typed");
  return kit_refuse("%s%s", typed, getenv("HARNESS_CONNECT") || getenv("HARNESS_TOKEN") ? " and a variable" : "");
}

static kit_status command(void* game, const char* op, const kit_json* args) {
  (void)game;
  if (is(op, "quote")) return kit_refuse("%s", kit_get_string(args, "text"));
  if (is(op, "integer")) return kit_refuse("%lld", (long long)kit_get_int(args, "n", INT64_MIN, INT64_MAX));
  if (is(op, "panic")) return kit_fail("out of cheese \xff");
  if (is(op, "other")) return KIT_FAILED;
  if (is(op, "surroundings")) return tell_surroundings();
  if (is(op, "looks")) return kit_refuse("%d", looks);
  if (is(op, "hang")) hang();
  if (is(op, "emit")) {
    if (event_count == sizeof events / sizeof events[0]) return kit_fail("too many events");
    snprintf(events[event_count++], sizeof events[0], "%s", kit_get_string(args, "text"));
  } else if (is(op, "value")) {
    snprintf(kind, sizeof kind, "%s", kit_get_string(args, "kind"));
  } else if (is(op, "note")) {
    take_notes();
  } else if (is(op, "flood")) {
    for (int count = 0; count < 1000000; count++) KIT_NOTE("count", count);
  } else if (is(op, "print")) {
    printf("stray print");
  } else if (!is(op, "scribble")) { // The arguments cannot be changed.
    snprintf(mistake, sizeof mistake, "%s", op);
  }
  return KIT_OK;
}

static void put_numbers(kit_writer* out) {
  const int64_t exact = INT64_C(1) << 53;
  const double doubles[] = {1234.5, 0x1p53 + 2, 0x1p60, 1e21, 0x1p-1074};
  kit_begin_object(out, "numbers");
  kit_begin_array(out, "nonFinite");
  kit_put_number(out, NULL, nan(""));
  kit_put_number(out, NULL, HUGE_VAL);
  kit_put_number(out, NULL, -HUGE_VAL);
  kit_end_array(out);
  kit_begin_array(out, "integers");
  kit_put_number(out, NULL, exact);
  kit_put_number(out, NULL, exact + 1);
  kit_put_number(out, NULL, INT64_MIN);
  kit_put_number(out, NULL, UINT64_MAX);
  kit_end_array(out);
  kit_begin_array(out, "singles");
  kit_put_number(out, NULL, (float)0.1F);
  kit_put_number(out, NULL, NAN);
  kit_end_array(out);
  kit_begin_array(out, "doubles");
  for (size_t index = 0; index < sizeof doubles / sizeof doubles[0]; index++) kit_put_number(out, NULL, doubles[index]);
  kit_end_array(out);
  kit_end_object(out);
}

static void put_fields(kit_writer* out) {
  static const char memory[] = "0123456789abcdef\x00\xff";
  const struct {
    unsigned carry : 1;
    int8_t offset;
  } cpu = {1, -2};
  kit_begin_object(out, "fields");
  kit_put_number(out, "carry", cpu.carry);
  kit_put_number(out, "offset", cpu.offset);
  kit_put_text(out, "text", "a\0\x1f\\", 4);
  kit_put_bytes(out, "bytes", memory + 16, 2);
  kit_put_memory(out, "ram", memory, 18, 0xfff0);
  kit_put_memory(out, "none", NULL, 0, 0);
  kit_begin_object(out, "inner");
  kit_put_bool(out, "carry", true);
  kit_put_null(out, "inner");
  kit_end_object(out);
  kit_end_object(out);
}

static void put_mistake(kit_writer* out) {
  kit_begin_array(out, "extra");
  kit_put_null(out, NULL);
  if (is(mistake, "notUtf8")) kit_put_string(out, NULL, "caf\xe9");
  if (is(mistake, "nullString")) kit_put_string(out, NULL, NULL);
  if (is(mistake, "keyInArray")) kit_put_null(out, "hp");
  kit_begin_object(out, NULL);
  kit_put_null(out, "hp");
  kit_put_null(out, "mp");
  if (is(mistake, "sameKeys")) kit_put_null(out, "hp");
  if (is(mistake, "keyNotUtf8")) kit_put_null(out, "\xff");
  if (is(mistake, "noKey")) kit_put_null(out, NULL);
  if (!is(mistake, "wrongEnd")) kit_end_object(out);
  if (!is(mistake, "noEnd")) kit_end_array(out);
  if (is(mistake, "extraEnd")) kit_end_object(out);
  if (is(mistake, "sameViews")) kit_put_null(out, "numbers");
  mistake[0] = '\0';
}

static void put_world(kit_writer* out, const char* key) {
  if (!kit_is_sound(out)) return;
  kit_begin_object(out, key);
  kit_begin_array(out, "units");
  kit_begin_object(out, NULL);
  put_world(out, "world");
  kit_end_object(out);
  kit_end_array(out);
  kit_end_object(out);
}

static void put_nested(kit_writer* out, int depth) {
  for (int level = 0; level < depth; level++) kit_begin_array(out, level == 0 ? "extra" : NULL);
  kit_put_number(out, NULL, 1);
  for (int level = 0; level < depth; level++) kit_end_array(out);
}

static void put_odd_numbers(kit_writer* out, bool are_integers) {
  kit_begin_object(out, "extra");
  kit_begin_array(out, "a");
  kit_begin_object(out, NULL);
  if (are_integers) kit_put_number(out, "b", (INT64_C(1) << 53) + 1);
  if (!are_integers) kit_put_number(out, "b", NAN);
  kit_end_object(out);
  kit_begin_array(out, NULL);
  if (are_integers) {
    kit_put_number(out, NULL, INT64_MIN);
    kit_put_number(out, NULL, INT64_C(1) << 53);
  } else {
    kit_put_number(out, NULL, HUGE_VAL);
    kit_put_number(out, NULL, -HUGE_VAL);
  }
  kit_end_array(out);
  kit_end_array(out);
  kit_end_object(out);
}

static void put_units(kit_writer* out, int count, const char* key, int times) {
  kit_begin_array(out, "extra");
  while (count-- > 0) {
    kit_begin_object(out, NULL);
    for (int time = 0; time < times; time++) kit_put_number(out, key, 1);
    kit_end_object(out);
  }
  kit_end_array(out);
}

static void put_value(kit_writer* out) {
  if (is(kind, "cycle")) put_world(out, "extra");
  if (is(kind, "listCycle")) put_nested(out, 100000);
  if (is(kind, "deep")) put_nested(out, 50);
  if (is(kind, "nestedNonFinite")) put_odd_numbers(out, false);
  if (is(kind, "nestedIntegers")) put_odd_numbers(out, true);
  if (is(kind, "computedMember")) put_units(out, 1, "hp", 1);
  if (is(kind, "sharedTwice")) put_units(out, 2, "hp", 1);
  if (is(kind, "sameKeys")) put_units(out, 1, "1", 2);
  if (is(kind, "symbolKey")) put_units(out, 1, NULL, 1);
  kind[0] = '\0';
}

static void put_streams(kit_writer* out) {
  char transcript[sizeof events] = "";
  kit_begin_array(out, "events");
  for (size_t index = 0; index < event_count; index++) {
    kit_put_string(out, NULL, events[index]);
    strncat(transcript, events[index], sizeof events[0] - 1);
  }
  kit_end_array(out);
  kit_put_string(out, "transcript", transcript);
  event_count = 0;
}

static kit_status checkpoint(void* game, kit_writer* views) {
  (void)game;
  if (is(mistake, "hangInCheckpoint")) hang();
  looks++;
  kit_put_string(views, "title", "awkward");
  put_streams(views);
  put_value(views);
  put_numbers(views);
  put_fields(views);
  kit_begin_array(views, "inputs");
  for (size_t index = 0; index < input_count; index++) kit_put_json(views, NULL, inputs[index]);
  kit_end_array(views);
  if (mistake[0] != '\0') put_mistake(views);
  kit_caveat(views, "awkward");
  return KIT_OK;
}

static void play_oddly(const kit_engine* game) {
  kit_writer* options = kit_new_writer();
  kit_put_number(options, "seed", 1);
  kit_new_game(game, options);
  kit_writer* args = kit_new_writer();
  kit_begin_array(args, "text");
  kit_put_number(args, NULL, NAN);
  kit_put_number(args, NULL, HUGE_VAL);
  kit_put_number(args, NULL, -HUGE_VAL);
  kit_put_string(args, NULL, "NaN");
  kit_end_array(args);
  kit_command(game, "scribble", args);
  kit_writer* input = kit_new_writer();
  kit_begin_array(input, NULL);
  kit_put_number(input, NULL, -HUGE_VAL);
  kit_end_array(input);
  kit_tick(game, NAN, input);
}

int main(int count, char** words) {
  // This takes effect only where the locale is installed, as it is in CI.
  setlocale(LC_ALL, "de_DE.UTF-8");
  fesetround(FE_TOWARDZERO);
  printf("banner");
  fflush(stdout);
  const char* const features[] = {NULL};
  kit_engine engine = {"awkward",  "1",  NULL, new_game,   command, tick,
                       checkpoint, load, NULL, screenshot, NULL,    features};
  kit_engine* served = count > 1 ? kit_record(&engine, words[1], count > 2 ? atoi(words[2]) : 60) : &engine;
  if (count > 3) play_oddly(served);
  if (count <= 3) kit_serve(served);
  kit_close(served);
  return 0;
}
