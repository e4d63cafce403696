// A starter engine that serves functions. Replace them with your own.
#define KIT_IMPLEMENTATION
#include "kit.h"

#include <string.h>

static kit_status add(const kit_json* args, kit_writer* result) {
  const double a = kit_get_double(kit_item(args, 0), NULL);
  const double b = kit_get_double(kit_item(args, 1), NULL);
  kit_put_number(result, NULL, a + b);
  return KIT_OK;
}

static kit_status words(const kit_json* args, kit_writer* result) {
  const char* text = kit_get_string(kit_item(args, 0), NULL);
  if (*text == '\0') return kit_fail("the text is empty");
  kit_begin_array(result, NULL);
  do {
    const size_t size = strcspn(text, " ");
    kit_put_text(result, NULL, text, size);
    text += size;
  } while (*text++ == ' ');
  kit_end_array(result);
  return KIT_OK;
}

int main(void) {
  const kit_function table[] = {{"add", 2, add}, {"words", 1, words}, {0}};
  kit_serve_functions(table);
  return 0;
}
