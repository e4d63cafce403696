// The functions that test/kit-engines/functions/calls.ts calls.
#define KIT_IMPLEMENTATION
#include "kit.h"

static kit_status same_integer(const kit_json* args, kit_writer* result) {
  kit_put_number(result, NULL, kit_get_int(kit_item(args, 0), NULL, INT64_MIN, INT64_MAX));
  return KIT_OK;
}

static kit_status halve(const kit_json* args, kit_writer* result) {
  kit_put_number(result, NULL, kit_get_double(kit_item(args, 0), NULL) / 2);
  return KIT_OK;
}

static kit_status do_nothing(const kit_json* args, kit_writer* result) {
  (void)args;
  (void)result;
  puts("noise");
  return KIT_OK;
}

static kit_status fill(const kit_json* args, kit_writer* result) {
  (void)result;
  const kit_json* items = kit_get_array(kit_item(args, 0), NULL);
  const int64_t value = kit_get_int(kit_item(args, 1), NULL, INT64_MIN, INT64_MAX);
  for (size_t index = 0; index < kit_count(items); index++)
    kit_get_int(kit_item(items, index), NULL, INT32_MIN, INT32_MAX);
  if (kit_failed()) return KIT_FAILED;
  kit_writer* after = kit_args_after();
  kit_begin_array(after, NULL);
  for (size_t index = 0; index < kit_count(items); index++) {
    if (index == 0 || value >= 0)
      kit_put_number(after, NULL, value);
    else
      kit_put_json(after, NULL, kit_item(items, index));
  }
  kit_end_array(after);
  kit_put_number(after, NULL, value);
  return value < 0 ? kit_refuse("a negative filling") : KIT_OK;
}

static kit_status unwritable(const kit_json* args, kit_writer* result) {
  (void)args;
  kit_put_string(result, NULL, "\xfe");
  return KIT_OK;
}

static kit_status one(const kit_json* args, kit_writer* result) {
  (void)args;
  kit_put_number(result, NULL, 1);
  return KIT_OK;
}

static kit_status two(const kit_json* args, kit_writer* result) {
  (void)args;
  kit_put_number(result, NULL, 2);
  return KIT_OK;
}

int main(void) {
  const kit_function table[] = {
      {"same_integer", 1, same_integer},
      {"halve", 1, halve},
      {"do_nothing", 0, do_nothing},
      {"fill", 2, fill},
      {"unwritable", 0, unwritable},
      {"to_do", 0, one},
      {"todo", 0, two},
      {0},
  };
  kit_serve_functions(table);
  return 0;
}
