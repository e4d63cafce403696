/* A core that shows in its RAM what the frontend did, and has the habit that the option probe_habit names. */
#include <libretro.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 256, PADDING = 12 };

static struct { uint8_t frames, pad1[2], pad2[2], resets, games, random, litter, rom_size, bios_size, micros; } ram;
static uint8_t screen[SIDE * (SIDE * 4 + PADDING)], large[0x20000], banks[2][2] = {{1, 2}, {3, 4}}, games, hidden;
static uint8_t chip[] = {10, 11, 12, 13, 14, 15};
static enum retro_pixel_format format;
static retro_environment_t environment;
static retro_video_refresh_t video;
static retro_input_state_t input;
static struct retro_log_callback logger;

static bool is(const char *key, const char *value) {
  struct retro_variable variable = {key, NULL};
  return environment(RETRO_ENVIRONMENT_GET_VARIABLE, &variable) && strcmp(variable.value, value) == 0;
}
static bool habit(const char *name) { return is("probe_habit", name); }

void retro_set_environment(retro_environment_t callback) {
  static struct retro_variable options[] = {
      {"probe_format", "Format; xrgb1555|xrgb8888|rgb565"},
      {"probe_habit", "Habit; none|gpu|bios|complains|closed|blind|mapped|large|fragile|forgets|late|quits|romless|"
                      "quirks44|quirks87|both|masks|unsized|clock|secretive"},
      {NULL, NULL}};
  environment = callback;
  environment(RETRO_ENVIRONMENT_SET_VARIABLES, options);
  bool romless = habit("romless");
  environment(RETRO_ENVIRONMENT_SET_SUPPORT_NO_GAME, &romless);
  environment(RETRO_ENVIRONMENT_GET_LOG_INTERFACE, &logger);
}

/* Adds a byte to a file, and gives the size that it had. */
static uint8_t grow(const char *start, const char *end) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s", start, end);
  FILE *file = fopen(path, "ab");
  fputc('!', file);
  long size = ftell(file) - 1;
  fclose(file);
  return (uint8_t)size;
}

static void on_time(retro_usec_t micros) { ram.micros = (uint8_t)micros; }

#define SET_MAP(parts)                                                                                                 \
  environment(RETRO_ENVIRONMENT_SET_MEMORY_MAPS, &(struct retro_memory_map){parts, sizeof(parts) / sizeof *(parts)})

static void set_memory_map(void) {
  struct retro_memory_descriptor mapped[] = {
      {.ptr = banks, .start = 0xc000, .len = 2},
      {.ptr = banks, .start = 0xe000, .len = 2},
      {.ptr = banks, .offset = 2, .start = 0xc000, .len = 2},
      {.ptr = &ram, .len = 1, .addrspace = "S"},
      {.flags = RETRO_MEMDESC_CONST, .ptr = large, .len = 2},
  };
  struct retro_memory_descriptor both[] = {
      {.ptr = &ram, .len = sizeof ram},
      {.ptr = chip, .offset = 1, .start = 0x100, .len = 2},
      {.ptr = chip, .start = 0x200, .len = 6},
  };
  struct retro_memory_descriptor masks[] = {
      {.ptr = chip, .start = 0x10, .select = 0xfe},
      {.ptr = chip, .offset = 2, .start = 0x20, .select = 0xf0, .disconnect = 0xd},
      /* Only the next entry shows that this space has a fourth bit. */
      {.ptr = chip, .offset = 4, .select = 0x7, .addrspace = "S"},
      {.select = 0xf, .addrspace = "S"},
  };
  struct retro_memory_descriptor unsized[] = {
      {.ptr = chip, .start = 0x10},
      {.ptr = chip, .start = 0x100, .select = 0xff00, .addrspace = "S"},
      {.select = ~(size_t)0, .addrspace = "S"},
  };
  if (habit("mapped")) SET_MAP(mapped);
  if (habit("both")) SET_MAP(both);
  if (habit("masks")) SET_MAP(masks);
  if (habit("unsized")) SET_MAP(unsized);
}

bool retro_load_game(const struct retro_game_info *game) {
  const char *system, *saves;
  environment(RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY, &system);
  environment(RETRO_ENVIRONMENT_GET_SAVE_DIRECTORY, &saves);
  puts("{\"jsonrpc\": \"cores print\"}");
  ram.games = ++games;
  ram.random = (uint8_t)rand();
  ram.bios_size = grow(system, "/bios.bin");
  ram.litter = grow(system, "/card") + grow(saves, "/card") + grow(".", "/log") + grow(getenv("HOME"), "/.probe");
  if (game) {
    ram.rom_size = grow(game->path, strstr(game->path, ".m3u") ? " tracks/track 1.bin" : "");
    ram.litter += grow(game->path, ".sav");
  }

  struct retro_hw_render_callback gpu = {.context_type = RETRO_HW_CONTEXT_OPENGL};
  if (habit("gpu")) return environment(RETRO_ENVIRONMENT_SET_HW_RENDER, &gpu);
  if (habit("complains") || (habit("bios") && !ram.bios_size)) {
    logger.log(RETRO_LOG_INFO, "Looked for bios.bin\n");
    logger.log(RETRO_LOG_ERROR, "%s lacks %d bytes, 100%% at %04x, by %.1f %s\n", "bios.bin", -4, 255, 0.5, "more");
    return habit("complains");
  }
  set_memory_map();
  uint64_t quirks = RETRO_SERIALIZATION_QUIRK_MUST_INITIALIZE | RETRO_SERIALIZATION_QUIRK_INCOMPLETE;
  if (habit("late")) environment(RETRO_ENVIRONMENT_SET_SERIALIZATION_QUIRKS, &quirks);
  if (habit("quirks44")) environment(44, &quirks);
  if (habit("quirks87")) environment(87, &quirks);
  struct retro_frame_time_callback clock = {on_time, 200};
  environment(RETRO_ENVIRONMENT_SET_FRAME_TIME_CALLBACK, &clock);
  large[0x12345] = 7;
  if (is("probe_format", "xrgb1555")) return true;
  format = is("probe_format", "rgb565") ? RETRO_PIXEL_FORMAT_RGB565 : RETRO_PIXEL_FORMAT_XRGB8888;
  return environment(RETRO_ENVIRONMENT_SET_PIXEL_FORMAT, &format);
}

/* Every 16-bit pixel there is, with padding that differs from process to process. */
static void draw(void) {
  size_t size = format == RETRO_PIXEL_FORMAT_XRGB8888 ? 4 : 2, pitch = SIDE * size + PADDING;
  for (uint32_t y = 0; y < SIDE; y++) {
    for (uint32_t x = 0; x < SIDE; x++) {
      uint32_t pixel = (y * SIDE + x + ram.frames) * 0x01234567;
      memcpy(screen + y * pitch + x * size, &pixel, size);
    }
    const void *address = screen;
    memcpy(screen + y * pitch + SIDE * size, &address, sizeof address);
  }
  video(screen, SIDE, SIDE, pitch);
  memset(screen, 0, sizeof screen);
}

void retro_run(void) {
  ram.frames++;
  if (habit("forgets")) ram.resets = ++hidden;
  if (habit("quits")) environment(RETRO_ENVIRONMENT_SHUTDOWN, NULL);
  /* One pad is read whole, and the other by its buttons. */
  uint16_t pad1 = (uint16_t)input(0, RETRO_DEVICE_JOYPAD, 0, RETRO_DEVICE_ID_JOYPAD_MASK), pad2 = 0;
  for (unsigned id = 0; id < 16; id++) pad2 |= input(1, RETRO_DEVICE_JOYPAD, 0, id) << id;
  memcpy(ram.pad1, &pad1, 2);
  memcpy(ram.pad2, &pad2, 2);
  if (ram.frames % 2 && !habit("blind"))
    draw();
  else
    video(NULL, SIDE, SIDE, 0);
}

static bool is_ready(void) { return !habit("late") || ram.frames >= 3; }
size_t retro_serialize_size(void) { return sizeof ram + (habit("secretive") ? sizeof chip : 0); }
bool retro_serialize(void *data, size_t size) { return is_ready() && memcpy(data, &ram, size); }
bool retro_unserialize(const void *data, size_t size) {
  if (size != sizeof ram && habit("fragile")) abort();
  return is_ready() && size == sizeof ram && memcpy(&ram, data, size);
}

void *retro_get_memory_data(unsigned id) {
  if (id == RETRO_MEMORY_VIDEO_RAM && habit("large")) return large;
  if (id == RETRO_MEMORY_SAVE_RAM && habit("both")) return chip + 3;
  if (id == RETRO_MEMORY_SAVE_RAM && habit("mapped")) return banks;
  if (id == RETRO_MEMORY_RTC && habit("clock")) return chip;
  return id == RETRO_MEMORY_SYSTEM_RAM && !habit("closed") && !habit("blind") && !habit("mapped") ? &ram : NULL;
}
size_t retro_get_memory_size(unsigned id) {
  if (id == RETRO_MEMORY_VIDEO_RAM) return sizeof large;
  return id == RETRO_MEMORY_SYSTEM_RAM ? sizeof ram : 2;
}

void retro_get_system_info(struct retro_system_info *info) {
  *info = (struct retro_system_info){"Probe", "1.0", "bin|m3u", true, false};
}
void retro_get_system_av_info(struct retro_system_av_info *info) {
  *info = (struct retro_system_av_info){{SIDE, SIDE, SIDE, SIDE, 1}, {60, 48000}};
}
unsigned retro_api_version(void) { return RETRO_API_VERSION; }
void retro_reset(void) { ram.resets++; }
void retro_set_video_refresh(retro_video_refresh_t callback) { video = callback; }
void retro_set_input_state(retro_input_state_t callback) { input = callback; }
void retro_set_audio_sample(retro_audio_sample_t callback) {}
void retro_set_audio_sample_batch(retro_audio_sample_batch_t callback) {}
void retro_set_input_poll(retro_input_poll_t callback) {}
void retro_set_controller_port_device(unsigned port, unsigned device) {}
void retro_init(void) {}
void retro_deinit(void) {}
void retro_unload_game(void) {}
