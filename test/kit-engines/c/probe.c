// For test/kits-c.test.ts: what only the C kit has, which is its own JSON reader and the calls of a game's main loop.
// It is also valid C++, and calls a kit that was compiled as C.
#include "kit.h"

#include <fenv.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

/// What the last call read, as the view `read`.
static kit_json* last;

static bool is(const char* text, const char* word) { return strcmp(text, word) == 0; }

static kit_status keep(kit_writer* read) {
  kit_free_json(last);
  last = kit_finish(read);
  return KIT_OK;
}

static kit_status echo(const kit_json* value) {
  kit_writer* read = kit_new_writer();
  kit_put_json(read, NULL, value);
  return keep(read);
}

static kit_status new_game(void* game, const kit_json* options) {
  (void)game;
  return echo(options);
}

static kit_status tick(void* game, double dt, const kit_json* input) {
  (void)game, (void)dt;
  return echo(input);
}

static kit_status load(void* game, const void* data, size_t size, const char* name, const kit_json* options) {
  (void)game, (void)name, (void)options;
  kit_json* saved = kit_parse(data, size);
  echo(saved);
  kit_free_json(saved);
  return KIT_OK;
}

static void read_as(const char* type, const kit_json* item, kit_writer* read) {
  if (is(type, "double")) kit_put_number(read, NULL, kit_get_double(item, NULL));
  if (is(type, "int")) kit_put_number(read, NULL, kit_get_int(item, NULL, INT64_MIN, INT64_MAX));
  if (is(type, "uint")) kit_put_number(read, NULL, kit_get_uint(item, NULL, 0, UINT64_MAX));
  if (is(type, "pips")) kit_put_number(read, NULL, kit_get_int(item, "pips", 1, 6));
  if (is(type, "bool")) kit_put_bool(read, NULL, kit_get_bool(item, NULL));
  if (is(type, "string")) kit_put_string(read, NULL, kit_get_string(item, NULL));
  if (is(type, "key")) kit_put_string(read, NULL, kit_key(item, 1));
  if (is(type, "text")) {
    size_t size = 0;
    const char* text = kit_get_text(item, NULL, &size);
    kit_put_text(read, NULL, text, size);
  }
}

static kit_status command(void* game, const char* op, const kit_json* args) {
  (void)game;
  if (is(op, "refuseLatin1")) return kit_refuse("caf\xe9");
  if (is(op, "refuseUnread")) return kit_refuse("%d is too few", (int)kit_get_int(args, "pips", 1, 6));
  if (is(op, "refuseAndGoOn")) {
    kit_refuse("no");
    return KIT_OK;
  }
  const kit_json* items = kit_get_array(args, "items");
  kit_writer* read = kit_new_writer();
  kit_begin_array(read, NULL);
  for (size_t index = 0; index < kit_count(items); index++) read_as(op, kit_item(items, index), read);
  kit_end_array(read);
  return keep(read);
}

static kit_status checkpoint(void* game, kit_writer* views) {
  (void)game;
  kit_put_json(views, "read", last);
  kit_put_bool(views, "roundsUp", fegetround() == FE_UPWARD);
  return KIT_OK;
}

static void report(kit_status status) { printf("%s\n", status == KIT_OK ? "ok" : kit_reason()); }

static kit_writer* with_pips(int pips) {
  kit_writer* args = kit_new_writer();
  kit_put_number(args, "pips", pips++);
  kit_put_number(args, "next", pips);
  return args;
}

/// It ends as old games do, with `exit` and no tidying up.
static void play(const kit_engine* game) {
  report(kit_new_game(game, NULL));
  report(kit_load(game, "[1]", 3, NULL, with_pips(1)));
  report(kit_command(game, "refuseUnread", with_pips(2)));
  kit_writer* twice = with_pips(3);
  kit_put_null(twice, "pips");
  report(kit_tick(game, 1, twice));
  kit_writer* bare = kit_new_writer();
  kit_put_null(bare, NULL);
  report(kit_command(game, "int", bare));
  kit_writer* two = kit_new_writer();
  kit_put_null(two, NULL);
  kit_put_null(two, NULL);
  report(kit_tick(game, 1, two));
  report(kit_tick(game, 0.5, with_pips(4)));
  kit_json* views = NULL;
  report(kit_checkpoint(game, &views));
  printf("%d\n", (int)kit_get_int(kit_get_object(views, "read"), "pips", 1, 6));
  kit_free_json(views);
  kit_writer* wide = kit_new_writer();
  kit_begin_array(wide, "items");
  kit_put_number(wide, NULL, UINT64_MAX);
  kit_end_array(wide);
  report(kit_command(game, "uint", wide));
  report(kit_tick(game, 0.5, NULL));
  exit(0);
}

int main(int count, char** words) {
  setlocale(LC_ALL, "de_DE.UTF-8");
  fesetround(FE_UPWARD);
  kit_engine engine;
  memset(&engine, 0, sizeof engine);
  engine.new_game = new_game;
  engine.command = command;
  engine.tick = tick;
  engine.checkpoint = checkpoint;
  engine.load = load;
  if (count > 1) play(kit_record(&engine, words[1], 0));
  kit_serve(&engine);
  return 0;
}
