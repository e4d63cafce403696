// The engine-harness protocol loop, in one C99 header that C++ can include too. Fill in a `kit_engine`, and pass it to
// `kit_serve`. Call the kit from one thread. In exactly one source file, write:
//
//     #define KIT_IMPLEMENTATION
//     #include "kit.h"
//
// Link with -lm, or on MinGW with -lws2_32. Define KIT_NO_SOCKET in that file to leave out sockets and their headers.
#ifndef KIT_H
#define KIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#if defined(__MINGW_PRINTF_FORMAT)
#define KIT_PRINTF(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#elif defined(__GNUC__)
#define KIT_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define KIT_PRINTF(text, first)
#endif

#ifdef __cplusplus
extern "C" {
#endif

// ---- Refusing and failing

typedef enum { KIT_OK, KIT_REFUSED, KIT_FAILED } kit_status;

/// `return kit_refuse("why")` when the game's rules say no. The reason is part of the game, and is compared.
kit_status kit_refuse(const char* format, ...) KIT_PRINTF(1, 2);
/// `return kit_fail("why")` for a fault. A call's first fault stands, whatever the call goes on to return.
kit_status kit_fail(const char* format, ...) KIT_PRINTF(1, 2);
/// Whether this call has a fault so far, as it has after a bad read. Ask before you change the game.
bool kit_failed(void);
/// As `kit_failed`, but forgives the fault, so that you can refuse instead.
bool kit_catch(void);
/// Why the last call was refused or failed. The text lasts until the next call.
const char* kit_reason(void);

// ---- Reading JSON

/// A value. What the kit hands to an engine lasts until that call returns. NULL reads as JSON's null.
typedef struct kit_json kit_json;
typedef enum { KIT_NULL, KIT_BOOL, KIT_NUMBER, KIT_STRING, KIT_ARRAY, KIT_OBJECT } kit_type;

// Each reads the member `key` of an object, or with a NULL key the value itself. If that is missing, of another type
// or out of range, the call has a fault, and you get `min`, 0, false or "". The strings that the writer makes of NaN,
// the infinities and integers past 2^53 are read as numbers.
int64_t kit_get_int(const kit_json* from, const char* key, int64_t min, int64_t max);
uint64_t kit_get_uint(const kit_json* from, const char* key, uint64_t min, uint64_t max);
double kit_get_double(const kit_json* from, const char* key);
bool kit_get_bool(const kit_json* from, const char* key);
/// A string with a NUL inside is a fault here. `kit_get_text` gives it whole.
const char* kit_get_string(const kit_json* from, const char* key);
const char* kit_get_text(const kit_json* from, const char* key, size_t* size);
const kit_json* kit_get_array(const kit_json* from, const char* key);
const kit_json* kit_get_object(const kit_json* from, const char* key);

/// An optional member, or NULL.
const kit_json* kit_find(const kit_json* object, const char* key);
kit_type kit_type_of(const kit_json* value);
/// How many items an array has, or members an object.
size_t kit_count(const kit_json* value);
const kit_json* kit_item(const kit_json* value, size_t index);
const char* kit_key(const kit_json* object, size_t index);

/// Reads JSON text, such as a save. Gives a value for `kit_free_json`, or else NULL and a fault.
kit_json* kit_parse(const void* text, size_t size);
void kit_free_json(kit_json* value);

// ---- Writing JSON

/// Takes members with keys, which make an object, or else one value with a NULL key. An array's items have NULL keys.
/// It keeps its first mistake and reports that when it is used, so there is nothing to check along the way.
/// A NULL writer ignores all that is put in it.
typedef struct kit_writer kit_writer;

void kit_begin_object(kit_writer* out, const char* key);
void kit_end_object(kit_writer* out);
void kit_begin_array(kit_writer* out, const char* key);
void kit_end_array(kit_writer* out);
/// Writes an integer, a float or a double exactly, by its own type. It evaluates `number` once.
#define kit_put_number(out, key, number) kit_put_exact(out, key, KIT_EXACT(number))
void kit_put_bool(kit_writer* out, const char* key, bool value);
void kit_put_null(kit_writer* out, const char* key);
/// Text must be UTF-8. For other bytes there are `kit_put_bytes` and `kit_put_memory`.
void kit_put_string(kit_writer* out, const char* key, const char* text);
void kit_put_text(kit_writer* out, const char* key, const char* text, size_t size);
void kit_put_format(kit_writer* out, const char* key, const char* format, ...) KIT_PRINTF(3, 4);
/// Writes a list of numbers, as the other kits write bytes.
void kit_put_bytes(kit_writer* out, const char* key, const void* bytes, size_t size);
/// Writes rows of 16 bytes, as {"c000": "4c f5 c5 …", "c010": …}, so that a difference names its address.
/// `address` is that of the first byte, as the game knows it.
void kit_put_memory(kit_writer* out, const char* key, const void* bytes, size_t size, uint64_t address);
void kit_put_json(kit_writer* out, const char* key, const kit_json* value);
/// False once a writer has a mistake, such as over 500 levels. A function that follows pointers should then return,
/// or a cycle overflows the stack.
bool kit_is_sound(const kit_writer* out);
/// Says why this checkpoint may be unreliable.
void kit_caveat(kit_writer* views, const char* text);

/// A writer of your own, for a save or a recorded call. The function that you hand it to frees it.
kit_writer* kit_new_writer(void);
/// Frees a writer. Gives what it held, for `kit_free_json`, or else NULL and a fault.
kit_json* kit_finish(kit_writer* writer);

/// The bytes of a save or a picture.
typedef struct kit_buffer kit_buffer;

void kit_append(kit_buffer* buffer, const void* bytes, size_t size);
/// Frees a writer, and appends its text. A mistake in it is a fault.
void kit_append_json(kit_buffer* buffer, kit_writer* writer);

// ---- Notes

typedef struct {
  const char* file;
  int line;
} kit_site;

/// This place in the source. A helper can take a `kit_site`, to put its notes at its caller.
#define KIT_HERE kit_site_at(__FILE__, __LINE__)
/// Records a number from inside a step, for `harness explain`. It keeps nothing unless the harness has asked.
#define KIT_NOTE(name, number) KIT_NOTE_AT(KIT_HERE, name, number)
#define KIT_NOTE_AT(site, name, number) kit_note_exact(site, name, KIT_EXACT(number))
/// Gives a writer for a note of any other value, or NULL while notes are off. It is the kit's, and lasts for this call.
#define KIT_NOTE_WRITER(name) kit_note_writer(KIT_HERE, name)
kit_writer* kit_note_writer(kit_site site, const char* name);

// ---- Engines

/// A deterministic engine. Start from zeros: a method that is left NULL is declined. Each is given `game`.
typedef struct {
  const char* name;
  const char* version;
  void* game;
  /// Replaces the whole game, undrained output included.
  kit_status (*new_game)(void* game, const kit_json* options);
  kit_status (*command)(void* game, const char* op, const kit_json* args);
  /// Advances one step. `input` is NULL unless the scenario gives one.
  kit_status (*tick)(void* game, double dt, const kit_json* input);
  /// Puts each view under its name. It changes nothing, except that it drains the streams.
  kit_status (*checkpoint)(void* game, kit_writer* views);
  /// Optional: replaces the whole game with a save. `name` is a fixture's file name, and empty on a reload.
  kit_status (*load)(void* game, const void* data, size_t size, const char* name, const kit_json* options);
  /// Optional: appends the bytes that `load` accepts.
  kit_status (*save)(void* game, kit_buffer* data);
  /// Optional: draws the game, for people to look at. `*media_type` starts as "image/png".
  kit_status (*screenshot)(void* game, kit_buffer* picture, const char** media_type);
  /// Optional: the version of the suite that this engine claims to match.
  const char* implements;
  /// Optional: what scenarios may list in `requires`, ended by NULL. Leave it out to claim everything.
  const char* const* features;
} kit_engine;

/// Answers requests on stdin until it closes. From here on, all that is printed, even with printf, goes to stderr.
/// With HARNESS_CONNECT set it answers on that socket, and leaves stdin and stdout alone.
void kit_serve(const kit_engine* engine);

// ---- Tables of functions

typedef struct {
  const char* name;
  size_t argument_count;
  /// Reads the array `args`, and puts one value in `result`, or members, or nothing for null.
  kit_status (*call)(const kit_json* args, kit_writer* result);
} kit_function;

/// Serves a table that ends in a NULL name. A command's op names a function in any case style, and its `args` lists the
/// arguments. Each call is an item of the view `events`. Any fault, such as a bad read, is the refusal "threw".
void kit_serve_functions(const kit_function* table);
/// For a function that works in place. Put each argument in this writer, as it is after the call, with a NULL key.
kit_writer* kit_args_after(void);

// ---- Recording

/// Wraps an engine, for a game to call in its place, and writes each call to a play log.
/// It looks at the views after a start and then `every` so many steps, just before the game's next call; 0 is never.
/// What that drains from a stream is handed to the game at its own next checkpoint. An earlier log is set aside.
/// If the log cannot be written, it says so on stderr and the game goes on.
kit_engine* kit_record(const kit_engine* engine, const char* path, int every);
/// Writes the last views, closes the log, and frees what `kit_record` gave. It leaves any other engine alone.
void kit_close(kit_engine* wrapper);

// How a game's main loop calls an engine, recorded or not. Each frees its writer, which may be NULL for none.
// If the writer has a mistake, the call fails before it reaches the engine.
kit_status kit_new_game(const kit_engine* engine, kit_writer* options);
kit_status kit_load(const kit_engine* engine, const void* data, size_t size, const char* name, kit_writer* options);
kit_status kit_command(const kit_engine* engine, const char* op, kit_writer* args);
kit_status kit_tick(const kit_engine* engine, double dt, kit_writer* input);
/// Unless `views` is NULL, sets it to a value for `kit_free_json`, or to NULL on a fault.
kit_status kit_checkpoint(const kit_engine* engine, kit_json** views);

// ---- What the macros are made of

typedef enum { KIT_EXACT_DOUBLE, KIT_EXACT_POSITIVE, KIT_EXACT_NEGATIVE } kit_exact_kind;

/// A double's bits, or an integer's magnitude.
typedef struct {
  kit_exact_kind kind;
  uint64_t bits;
} kit_exact;

kit_exact kit_exact_double(double number);
kit_exact kit_exact_signed(int64_t number);
kit_exact kit_exact_unsigned(uint64_t number);
void kit_put_exact(kit_writer* out, const char* key, kit_exact number);
void kit_note_exact(kit_site site, const char* name, kit_exact number);
kit_site kit_site_at(const char* file, int line);

// C99 has no _Generic. But `0 ? x : 1` is a 1 of x's type, and does not evaluate x: half of it is more than 0 only in a
// float, and 2 less only in an unsigned integer. A type wider than 64 bits would be rounded, so it does not compile.
#define KIT_ONE_LIKE(number) (0 ? (number) : 1)
#define KIT_EXACT(number)                                                                                              \
  ((void)sizeof(char[sizeof(KIT_ONE_LIKE(number)) <= 8 ? 1 : -1]),                                                     \
   KIT_ONE_LIKE(number) / 2 > 0   ? kit_exact_double((double)(number))                                                 \
   : KIT_ONE_LIKE(number) - 2 > 0 ? kit_exact_unsigned((uint64_t)(number))                                             \
                                  : kit_exact_signed((int64_t)(number)))

#ifdef __cplusplus
}
#endif
#endif

#if defined(KIT_IMPLEMENTATION) && !defined(KIT_IMPLEMENTED)
#define KIT_IMPLEMENTED

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _MSC_VER
#pragma warning(push)
#pragma warning(disable : 4996) // It would have fopen_s and the like.
#endif

// ---- All that differs by platform. It uses only what -std=c99 leaves declared, so the order of includes is free.

// Winsock 1, which <windows.h> brings in, clashes with the socket headers.
#if !defined(KIT_NO_SOCKET) && defined(_WINSOCKAPI_) && !defined(_WINSOCK2API_)
#define KIT_NO_SOCKET
#endif

#ifdef _WIN32
#include <io.h>

/// Gives the real stdout, and points everyone else's at stderr.
static int kit_take_stdout(void) {
  const int wire = _dup(1);
  if (wire == -1 || _dup2(2, 1) == -1) return -1;
  _setmode(0, _O_BINARY);
  _setmode(wire, _O_BINARY);
  return wire;
}
static int kit_read_file(intptr_t file, char* bytes, int size) { return _read((int)file, bytes, (unsigned)size); }
static int kit_write_file(intptr_t file, const char* bytes, int size) {
  return _write((int)file, bytes, (unsigned)size);
}
static void kit_close_file(int file) { _close(file); }
static void kit_unset_variable(const char* name) { _putenv_s(name, ""); }
static bool kit_was_interrupted(void) { return false; }
static bool kit_is_filled_file(const char* path) {
  struct _stat64 found;
  return _stat64(path, &found) == 0 && (found.st_mode & _S_IFMT) == _S_IFREG && found.st_size > 0;
}
/// Gives 0, or an errno, which is EEXIST if the new name is taken.
static int kit_rename_to_free(const char* from, const char* to) {
  return _access(to, 0) == 0 ? EEXIST : rename(from, to) == 0 ? 0 : errno;
}

#ifndef KIT_NO_SOCKET
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif

typedef SOCKET kit_socket;
static void kit_start_sockets(void) {
  WSADATA unused;
  WSAStartup(MAKEWORD(2, 2), &unused);
}
static kit_socket kit_open_socket(int family) {
  return WSASocketW(family, SOCK_STREAM, 0, NULL, 0, WSA_FLAG_NO_HANDLE_INHERIT);
}
static int kit_read_socket(intptr_t wire, char* bytes, int size) { return recv((SOCKET)wire, bytes, size, 0); }
static int kit_write_socket(intptr_t wire, const char* bytes, int size) { return send((SOCKET)wire, bytes, size, 0); }
static void kit_close_socket(kit_socket wire) { closesocket(wire); }
static const char* kit_socket_error(void) {
  static char text[256];
  const DWORD code = (DWORD)WSAGetLastError();
  const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
  if (!FormatMessageA(flags, NULL, code, 0, text, sizeof text, NULL)) sprintf(text, "Winsock error %lu", code);
  return text;
}
#endif

#else
#include <unistd.h>
#ifndef __cplusplus
int unsetenv(const char* name);
#endif

/// Gives the real stdout, and points everyone else's at stderr.
static int kit_take_stdout(void) {
  const int wire = dup(1);
  if (wire == -1 || dup2(2, 1) == -1) return -1;
  fcntl(wire, F_SETFD, FD_CLOEXEC);
  return wire;
}
static int kit_read_file(intptr_t file, char* bytes, int size) { return (int)read((int)file, bytes, (size_t)size); }
static int kit_write_file(intptr_t file, const char* bytes, int size) {
  return (int)write((int)file, bytes, (size_t)size);
}
static void kit_close_file(int file) { close(file); }
static void kit_unset_variable(const char* name) { unsetenv(name); }
static bool kit_was_interrupted(void) { return errno == EINTR; }
static bool kit_is_filled_file(const char* path) {
  struct stat found;
  if (stat(path, &found) != 0) return errno == EOVERFLOW; // Too long for a 32-bit size.
  return S_ISREG(found.st_mode) && found.st_size > 0;
}
/// Gives 0, or an errno, which is EEXIST if the new name is taken.
static int kit_rename_to_free(const char* from, const char* to) {
  const int claimed = open(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (claimed == -1) return errno;
  close(claimed);
  const int error = rename(from, to) == 0 ? 0 : errno;
  if (error != 0) remove(to);
  return error;
}

#ifndef KIT_NO_SOCKET
#include <arpa/inet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

typedef int kit_socket;
static void kit_start_sockets(void) {}
static kit_socket kit_open_socket(int family) {
  const int wire = socket(family, SOCK_STREAM, 0);
  if (wire != -1) fcntl(wire, F_SETFD, FD_CLOEXEC);
  return wire;
}
static int kit_read_socket(intptr_t wire, char* bytes, int size) {
  return (int)recv((int)wire, bytes, (size_t)size, 0);
}
static int kit_write_socket(intptr_t wire, const char* bytes, int size) {
  return (int)send((int)wire, bytes, (size_t)size, MSG_NOSIGNAL);
}
static void kit_close_socket(kit_socket wire) { close(wire); }
static const char* kit_socket_error(void) { return strerror(errno); }
#endif
#endif

// ---- Buffers

/// It starts as zeros. Once it has bytes, a NUL follows them.
struct kit_buffer {
  char* bytes;
  size_t size;
  size_t capacity;
};

static void* kit_allocated(void* memory) {
  if (memory) return memory;
  fputs("kit.h: out of memory\n", stderr);
  abort();
}

/// Adds `size` bytes, for the caller to fill.
static char* kit_extend(kit_buffer* buffer, size_t size) {
  if (size >= buffer->capacity - buffer->size) {
    if (size > SIZE_MAX / 2 - 32 - buffer->size) kit_allocated(NULL);
    buffer->capacity = 2 * (buffer->size + size) + 32;
    buffer->bytes = (char*)kit_allocated(realloc(buffer->bytes, buffer->capacity));
  }
  buffer->size += size;
  buffer->bytes[buffer->size] = '\0';
  return buffer->bytes + buffer->size - size;
}

void kit_append(kit_buffer* buffer, const void* bytes, size_t size) {
  if (size > 0) memcpy(kit_extend(buffer, size), bytes, size);
}

static void kit_append_char(kit_buffer* buffer, int byte) { *kit_extend(buffer, 1) = (char)byte; }
static void kit_append_string(kit_buffer* buffer, const char* text) { kit_append(buffer, text, strlen(text)); }
static const char* kit_string(const kit_buffer* buffer) { return buffer->size > 0 ? buffer->bytes : ""; }

KIT_PRINTF(2, 0) static bool kit_append_list(kit_buffer* buffer, const char* format, va_list values) {
  va_list again;
  va_copy(again, values);
  const int size = vsnprintf(NULL, 0, format, values);
  if (size > 0) vsnprintf(kit_extend(buffer, (size_t)size), (size_t)size + 1, format, again);
  va_end(again);
  return size >= 0;
}

KIT_PRINTF(2, 3) static void kit_append_format(kit_buffer* buffer, const char* format, ...) {
  va_list values;
  va_start(values, format);
  kit_append_list(buffer, format, values);
  va_end(values);
}

// ---- Text

/// The length of the character at `text`, or 0 if that is not UTF-8.
static size_t kit_character_size(const char* text, size_t left) {
  const unsigned char* bytes = (const unsigned char*)text;
  if (bytes[0] < 0x80) return 1;
  const size_t size = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
  if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > left) return 0;
  uint32_t code = bytes[0] & (0x7fU >> size);
  for (size_t at = 1; at < size; at++) {
    if ((bytes[at] & 0xc0) != 0x80) return 0;
    code = code << 6 | (bytes[at] & 0x3fU);
  }
  const uint32_t least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? 0 : size;
}

/// Appends a JSON string, with U+FFFD for each byte that is not UTF-8. Gives the offset of the first such, or `size`.
static size_t kit_append_quoted(kit_buffer* buffer, const char* text, size_t size) {
  size_t first_bad = size;
  size_t copied = 0;
  kit_append_char(buffer, '"');
  for (size_t at = 0; at < size;) {
    const unsigned char byte = (unsigned char)text[at];
    const size_t length = kit_character_size(text + at, size - at);
    if (length > 0 && byte >= ' ' && byte != '"' && byte != '\\') {
      at += length;
      continue;
    }
    kit_append(buffer, text + copied, at - copied);
    if (length == 0) {
      if (at < first_bad) first_bad = at;
      kit_append_string(buffer, "\\ufffd");
    } else if (byte >= ' ' || byte == '\n') {
      kit_append_char(buffer, '\\');
      kit_append_char(buffer, byte == '\n' ? 'n' : byte);
    } else {
      kit_append_format(buffer, "\\u%04x", (unsigned)byte);
    }
    copied = ++at;
  }
  if (size > copied) kit_append(buffer, text + copied, size - copied);
  kit_append_char(buffer, '"');
  return first_bad;
}

static const char kit_hex_digits[] = "0123456789abcdef";
static const char kit_base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static void kit_append_base64(kit_buffer* text, const void* bytes, size_t size) {
  uint32_t bits = 0;
  int count = 0;
  for (size_t at = 0; at < size; at++) {
    bits = bits << 8 | ((const unsigned char*)bytes)[at];
    for (count += 8; count >= 6; count -= 6) kit_append_char(text, kit_base64_digits[bits >> (count - 6) & 63]);
  }
  if (count > 0) kit_append_char(text, kit_base64_digits[bits << (6 - count) & 63]);
  kit_append(text, "==", (3 - size % 3) % 3);
}

static bool kit_decode_base64(kit_buffer* bytes, const char* text) {
  uint32_t bits = 0;
  for (int count = 0; *text != '\0' && *text != '='; text++) {
    const char* digit = strchr(kit_base64_digits, *text);
    if (!digit) return false;
    bits = bits << 6 | (uint32_t)(digit - kit_base64_digits);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    kit_append_char(bytes, (int)(bits >> count & 255));
  }
  return true;
}

// ---- Numbers. They are told apart by their bits, since -ffast-math does away with isnan.

#define KIT_MAX_EXACT (UINT64_C(1) << 53)
#define KIT_SIGN_BIT (UINT64_C(1) << 63)
#define KIT_INFINITY_BITS (UINT64_C(0x7ff) << 52)
#define KIT_MAX_EXACT_BITS ((uint64_t)(1023 + 53) << 52)

static bool kit_is_digit(char byte) { return byte >= '0' && byte <= '9'; }

kit_exact kit_exact_double(double number) {
  kit_exact exact;
  exact.kind = KIT_EXACT_DOUBLE;
  memcpy(&exact.bits, &number, sizeof number);
  return exact;
}

kit_exact kit_exact_unsigned(uint64_t number) {
  const kit_exact exact = {KIT_EXACT_POSITIVE, number};
  return exact;
}

kit_exact kit_exact_signed(int64_t number) {
  const kit_exact negative = {KIT_EXACT_NEGATIVE, 0 - (uint64_t)number};
  return number < 0 ? negative : kit_exact_unsigned((uint64_t)number);
}

static double kit_double_of(uint64_t bits) {
  double number;
  memcpy(&number, &bits, sizeof number);
  return number;
}

/// An emulator may round as its guest does, and printf and strtod would follow it. Gives the mode to go back to.
static int kit_set_rounding(int mode) {
  const int old = fegetround();
  if (old != mode) fesetround(mode);
  return old;
}

static void kit_append_double(kit_buffer* text, uint64_t bits) {
  const uint64_t magnitude = bits & ~KIT_SIGN_BIT;
  if (magnitude >= KIT_INFINITY_BITS) {
    const char* infinity = bits == magnitude ? "\"Infinity\"" : "\"-Infinity\"";
    kit_append_string(text, magnitude == KIT_INFINITY_BITS ? infinity : "\"NaN\"");
    return;
  }
  char digits[64];
  const int rounding = kit_set_rounding(FE_TONEAREST);
  snprintf(digits, sizeof digits, magnitude > KIT_MAX_EXACT_BITS ? "%.16e" : "%.17g", kit_double_of(bits));
  kit_set_rounding(rounding);
  // The locale's decimal point may be a comma, or several bytes.
  const size_t whole = strspn(digits, "0123456789+-e");
  kit_append(text, digits, whole);
  if (digits[whole] == '\0') return;
  kit_append_char(text, '.');
  kit_append_string(text, digits + whole + strcspn(digits + whole, "0123456789"));
}

static void kit_append_exact(kit_buffer* text, kit_exact number) {
  if (number.kind == KIT_EXACT_DOUBLE) {
    kit_append_double(text, number.bits);
    return;
  }
  char digits[20];
  size_t first = sizeof digits;
  for (uint64_t left = number.bits; left > 0 || first == sizeof digits; left /= 10)
    digits[--first] = (char)('0' + left % 10);
  if (number.bits > KIT_MAX_EXACT) kit_append_char(text, '"');
  if (number.kind == KIT_EXACT_NEGATIVE) kit_append_char(text, '-');
  kit_append(text, digits + first, sizeof digits - first);
  if (number.bits > KIT_MAX_EXACT) kit_append_char(text, '"');
}

/// Reads a JSON number. It hands 1.25e3 to strtod as 125e1, which has no decimal point for a locale to differ on.
static double kit_parse_double(const char* text, size_t size) {
  kit_buffer plain = {NULL, 0, 0};
  long long exponent = 0;
  bool in_fraction = false;
  size_t at = 0;
  for (; at < size && text[at] != 'e' && text[at] != 'E'; at++) {
    if (text[at] != '.') kit_append_char(&plain, text[at]);
    if (in_fraction) exponent--;
    if (text[at] == '.') in_fraction = true;
  }
  if (at < size) {
    const long long limit = 1000000000;
    const long long given = strtoll(text + at + 1, NULL, 10);
    exponent += given > limit ? limit : given < -limit ? -limit : given;
  }
  kit_append_format(&plain, "e%lld", exponent);
  const int rounding = kit_set_rounding(FE_TONEAREST);
  const double number = strtod(kit_string(&plain), NULL);
  kit_set_rounding(rounding);
  free(plain.bytes);
  return number;
}

static bool kit_is_integer(const char* text, size_t size) {
  size_t at = size > 1 && text[0] == '-' ? 1 : 0;
  while (at < size && kit_is_digit(text[at])) at++;
  return size > 0 && at == size;
}

/// False unless the text is a sign and digits, whose magnitude fits 64 bits.
static bool kit_parse_integer(const char* text, size_t size, kit_exact* number) {
  if (!kit_is_integer(text, size)) return false;
  number->bits = 0;
  for (size_t at = text[0] == '-' ? 1 : 0; at < size; at++) {
    const uint64_t digit = (uint64_t)(text[at] - '0');
    if (number->bits > (UINT64_MAX - digit) / 10) return false;
    number->bits = number->bits * 10 + digit;
  }
  number->kind = text[0] == '-' && number->bits > 0 ? KIT_EXACT_NEGATIVE : KIT_EXACT_POSITIVE;
  return true;
}

static bool kit_is_big_integer(const char* text, size_t size) {
  kit_exact number;
  return kit_is_integer(text, size) && (!kit_parse_integer(text, size, &number) || number.bits > KIT_MAX_EXACT);
}

// ---- Refusing and failing

/// How the call in progress stands.
static kit_status kit_verdict;
static kit_buffer kit_why;

KIT_PRINTF(2, 0) static kit_status kit_decide(kit_status verdict, const char* format, va_list values) {
  if (kit_verdict == KIT_FAILED) return KIT_FAILED;
  kit_buffer why = {NULL, 0, 0}; // The old reason may be one of the values.
  kit_verdict = verdict;
  if (!kit_append_list(&why, format, values)) {
    kit_verdict = KIT_FAILED;
    kit_append_format(&why, "printf cannot format \"%s\"", format);
  }
  free(kit_why.bytes);
  kit_why = why;
  return kit_verdict;
}

kit_status kit_refuse(const char* format, ...) {
  va_list values;
  va_start(values, format);
  const kit_status verdict = kit_decide(KIT_REFUSED, format, values);
  va_end(values);
  return verdict;
}

kit_status kit_fail(const char* format, ...) {
  va_list values;
  va_start(values, format);
  kit_decide(KIT_FAILED, format, values);
  va_end(values);
  return KIT_FAILED;
}

bool kit_failed(void) { return kit_verdict == KIT_FAILED; }
const char* kit_reason(void) { return kit_string(&kit_why); }

bool kit_catch(void) {
  if (!kit_failed()) return false;
  kit_verdict = KIT_OK;
  return true;
}

/// Holds what a method returned against what it said on the way.
static kit_status kit_settle(const char* method, kit_status returned) {
  if (returned == kit_verdict || kit_failed()) return kit_verdict;
  if (kit_verdict == KIT_REFUSED)
    return kit_fail("%s went on after it refused: write `return kit_refuse(...)`", method);
  return kit_fail("%s gave no reason: return KIT_OK, kit_refuse(...) or kit_fail(...)", method);
}

static kit_status kit_settle_unrefused(const char* method, kit_status returned) {
  if (kit_settle(method, returned) != KIT_REFUSED) return kit_verdict;
  return kit_fail("%s cannot refuse, but said: %s", method, kit_reason());
}

// ---- Parsing

enum { KIT_MAX_DEPTH = 500 };

struct kit_json {
  kit_type type;
  /// A string's bytes, ended by a NUL, or the spelling of a number or a literal.
  const char* text;
  /// The bytes of `text`, or the count of `items`.
  size_t size;
  kit_json* items;
  const char* key;
  size_t key_size;
  const kit_json* parent;
};

/// It works on a copy of the text that ends in a NUL, and unescapes strings in place.
typedef struct {
  char* at;
  const char* end;
  /// Whether NaN and the infinities may be bare, as in a game's own calls.
  bool takes_non_finite;
} kit_parser;

static bool kit_take(kit_parser* parser, const char* word) {
  const size_t size = strlen(word);
  if (strncmp(parser->at, word, size) != 0) return false;
  parser->at += size;
  return true;
}

static void kit_skip_space(kit_parser* parser) { parser->at += strspn(parser->at, " \t\r\n"); }

static bool kit_take_mark(kit_parser* parser, const char* mark) {
  kit_skip_space(parser);
  return kit_take(parser, mark);
}

static bool kit_take_digits(kit_parser* parser) {
  const char* start = parser->at;
  while (kit_is_digit(*parser->at)) parser->at++;
  return parser->at > start;
}

static bool kit_take_number(kit_parser* parser) {
  kit_take(parser, "-");
  if (parser->takes_non_finite && (kit_take(parser, "NaN") || kit_take(parser, "Infinity"))) return true;
  if (!kit_take(parser, "0") && !kit_take_digits(parser)) return false;
  if (kit_take(parser, ".") && !kit_take_digits(parser)) return false;
  if (!kit_take(parser, "e") && !kit_take(parser, "E")) return true;
  if (!kit_take(parser, "+")) kit_take(parser, "-");
  return kit_take_digits(parser);
}

/// The UTF-16 unit of the \uXXXX at `text`, or -1.
static long kit_escaped_unit(const char* text) {
  char digits[5] = "";
  if (strncmp(text, "\\u", 2) != 0) return -1;
  for (int at = 0; at < 4; at++) {
    digits[at] = text[2 + at];
    if (digits[at] == '\0' || !strchr("0123456789abcdefABCDEF", digits[at])) return -1;
  }
  return strtol(digits, NULL, 16);
}

/// The character that an escape stands for, or -1. A lone surrogate is kept, and is a fault only when it is used.
static long kit_take_escape(kit_parser* parser) {
  static const char letters[] = "\"\\/bfnrt";
  const char* letter = parser->at[1] == '\0' ? NULL : strchr(letters, parser->at[1]);
  if (letter) {
    parser->at += 2;
    return "\"\\/\b\f\n\r\t"[letter - letters];
  }
  const long high = kit_escaped_unit(parser->at);
  if (high < 0) return -1;
  parser->at += 6;
  const long low = high >= 0xd800 && high <= 0xdbff ? kit_escaped_unit(parser->at) : -1;
  if (low < 0xdc00 || low > 0xdfff) return high;
  parser->at += 6;
  return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

static char* kit_encode_character(char* to, long code) {
  static const int leads[] = {0, 0xc0, 0xe0, 0xf0};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  *to++ = (char)(leads[more] | code >> 6 * more);
  while (more-- > 0) *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
  return to;
}

static bool kit_take_string(kit_parser* parser, const char** text, size_t* size) {
  if (!kit_take_mark(parser, "\"")) return false;
  char* to = parser->at;
  *text = to;
  while (*parser->at != '"') {
    if (*parser->at == '\\') {
      const long code = kit_take_escape(parser);
      if (code < 0) return false;
      to = kit_encode_character(to, code);
      continue;
    }
    if ((unsigned char)*parser->at < ' ') return false;
    size_t length = kit_character_size(parser->at, (size_t)(parser->end - parser->at));
    if (length == 0) return false;
    while (length-- > 0) *to++ = *parser->at++;
  }
  parser->at++;
  *to = '\0';
  *size = (size_t)(to - *text);
  return true;
}

/// Items learn their parent only once it has stopped moving.
static void kit_adopt_items(kit_json* parent) {
  for (size_t index = 0; index < kit_count(parent); index++) parent->items[index].parent = parent;
}

static bool kit_take_value(kit_parser* parser, kit_json* value, int depth);

static bool kit_take_items(kit_parser* parser, kit_json* value, int depth) {
  const char* closer = value->type == KIT_OBJECT ? "}" : "]";
  if (kit_take_mark(parser, closer)) return true;
  size_t capacity = 0;
  do {
    if (value->size == capacity) {
      capacity = 2 * capacity + 2;
      if (capacity > SIZE_MAX / 4 / sizeof(kit_json)) kit_allocated(NULL);
      value->items = (kit_json*)kit_allocated(realloc(value->items, capacity * sizeof(kit_json)));
    }
    kit_json* item = (kit_json*)memset(&value->items[value->size++], 0, sizeof(kit_json));
    if (value->type == KIT_OBJECT &&
        !(kit_take_string(parser, &item->key, &item->key_size) && kit_take_mark(parser, ":")))
      return false;
    if (!kit_take_value(parser, item, depth + 1)) return false;
  } while (kit_take_mark(parser, ","));
  for (size_t index = 0; index < value->size; index++) kit_adopt_items(&value->items[index]);
  return kit_take_mark(parser, closer);
}

static bool kit_take_value(kit_parser* parser, kit_json* value, int depth) {
  kit_skip_space(parser);
  value->text = parser->at;
  if (*parser->at == '{' || *parser->at == '[') {
    value->type = *parser->at++ == '{' ? KIT_OBJECT : KIT_ARRAY;
    return depth < KIT_MAX_DEPTH && kit_take_items(parser, value, depth);
  }
  if (*parser->at == '"') {
    value->type = KIT_STRING;
    return kit_take_string(parser, &value->text, &value->size);
  }
  if (kit_take(parser, "true") || kit_take(parser, "false")) {
    value->type = KIT_BOOL;
  } else if (!kit_take(parser, "null")) {
    value->type = KIT_NUMBER;
    if (!kit_take_number(parser)) return false;
  }
  value->size = (size_t)(parser->at - value->text);
  return true;
}

static void kit_free_items(kit_json* value) {
  for (size_t index = 0; index < kit_count(value); index++) kit_free_items(&value->items[index]);
  free(value->items);
}

void kit_free_json(kit_json* value) {
  if (value) kit_free_items(value);
  free(value);
}

static kit_json* kit_parse_text(const void* text, size_t size, bool takes_non_finite) {
  kit_json* root = (kit_json*)kit_allocated(calloc(1, sizeof(kit_json) + size + 1));
  char* copy = (char*)(root + 1);
  if (size > 0) memcpy(copy, text, size);
  kit_parser parser = {copy, copy + size, takes_non_finite};
  const bool is_value = kit_take_value(&parser, root, 0);
  kit_skip_space(&parser);
  if (is_value && parser.at == parser.end) {
    kit_adopt_items(root);
    return root;
  }
  kit_fail("not JSON, or over %d levels deep, at byte %" PRIu64, KIT_MAX_DEPTH, (uint64_t)(parser.at - copy));
  kit_free_json(root);
  return NULL;
}

kit_json* kit_parse(const void* text, size_t size) { return kit_parse_text(text, size, false); }

// ---- Reading

kit_type kit_type_of(const kit_json* value) { return value ? value->type : KIT_NULL; }

size_t kit_count(const kit_json* value) {
  return value && (value->type == KIT_ARRAY || value->type == KIT_OBJECT) ? value->size : 0;
}

const kit_json* kit_find(const kit_json* object, const char* key) {
  if (!key) return object;
  if (kit_type_of(object) != KIT_OBJECT) return NULL;
  const size_t size = strlen(key);
  for (size_t index = 0; index < object->size; index++) {
    const kit_json* member = &object->items[index];
    if (member->key_size == size && memcmp(member->key, key, size) == 0) return member;
  }
  return NULL;
}

static void kit_append_place(kit_buffer* place, const kit_json* value) {
  if (!value || !value->parent) return;
  kit_append_place(place, value->parent);
  if (value->key) kit_append_format(place, "/%s", value->key);
  if (!value->key) kit_append_format(place, "/%" PRIu64, (uint64_t)(value - value->parent->items));
}

KIT_PRINTF(3, 4) static void kit_expected(const kit_json* from, const char* key, const char* format, ...) {
  if (kit_failed()) return;
  kit_buffer why = {NULL, 0, 0};
  kit_append_place(&why, from);
  if (key) kit_append_format(&why, "/%s", key);
  kit_append_string(&why, why.size > 0 ? ": expected " : "expected ");
  va_list values;
  va_start(values, format);
  kit_append_list(&why, format, values);
  va_end(values);
  const kit_json* found = kit_find(from, key);
  kit_append_string(&why, ", but found ");
  if (!found) {
    kit_append_string(&why, "nothing");
  } else if (found->type == KIT_ARRAY || found->type == KIT_OBJECT) {
    kit_append_format(&why, "%s of %" PRIu64, found->type == KIT_ARRAY ? "an array" : "an object",
                      (uint64_t)found->size);
  } else {
    const size_t shown = found->size < 40 ? found->size : 40;
    if (found->type == KIT_STRING) kit_append_quoted(&why, found->text, shown);
    if (found->type != KIT_STRING) kit_append(&why, found->text, shown);
    if (shown < found->size) kit_append_string(&why, "...");
  }
  kit_fail("%s", kit_string(&why));
  free(why.bytes);
}

static const kit_json* kit_get(const kit_json* from, const char* key, kit_type type, const char* wanted) {
  const kit_json* value = kit_find(from, key);
  if (kit_type_of(value) == type) return value;
  kit_expected(from, key, "%s", wanted);
  return NULL;
}

const kit_json* kit_get_array(const kit_json* from, const char* key) {
  return kit_get(from, key, KIT_ARRAY, "an array");
}

const kit_json* kit_get_object(const kit_json* from, const char* key) {
  return kit_get(from, key, KIT_OBJECT, "an object");
}

bool kit_get_bool(const kit_json* from, const char* key) {
  const kit_json* value = kit_get(from, key, KIT_BOOL, "true or false");
  return value && value->text[0] == 't';
}

const kit_json* kit_item(const kit_json* value, size_t index) {
  if (index < kit_count(value)) return &value->items[index];
  kit_expected(value, NULL, "an item at index %" PRIu64, (uint64_t)index);
  return NULL;
}

const char* kit_key(const kit_json* object, size_t index) {
  const kit_json* member = kit_item(kit_get_object(object, NULL), index);
  if (!member) return "";
  if (strlen(member->key) == member->key_size) return member->key;
  kit_expected(object, NULL, "keys with no NUL inside");
  return "";
}

const char* kit_get_text(const kit_json* from, const char* key, size_t* size) {
  const kit_json* value = kit_get(from, key, KIT_STRING, "a string");
  *size = value ? value->size : 0;
  for (size_t at = 0, length = 0; at < *size; at += length) {
    length = kit_character_size(value->text + at, *size - at);
    if (length > 0) continue;
    kit_expected(from, key, "a string with no lone surrogate");
    *size = 0;
  }
  return *size > 0 ? value->text : "";
}

const char* kit_get_string(const kit_json* from, const char* key) {
  size_t size = 0;
  const char* text = kit_get_text(from, key, &size);
  if (strlen(text) == size) return text;
  kit_expected(from, key, "a string with no NUL inside (kit_get_text takes any)");
  return "";
}

static bool kit_spells(const kit_json* value, const char* word) {
  const bool has_text = kit_type_of(value) == KIT_STRING || kit_type_of(value) == KIT_NUMBER;
  return has_text && value->size == strlen(word) && memcmp(value->text, word, value->size) == 0;
}

static bool kit_is_non_finite(const kit_json* number) { return !kit_is_digit(number->text[number->size - 1]); }

static bool kit_has_digits(const kit_json* value) {
  if (kit_type_of(value) == KIT_NUMBER) return !kit_is_non_finite(value);
  return kit_type_of(value) == KIT_STRING && kit_is_big_integer(value->text, value->size);
}

double kit_get_double(const kit_json* from, const char* key) {
  const kit_json* value = kit_find(from, key);
  if (kit_spells(value, "NaN")) return kit_double_of(KIT_INFINITY_BITS | UINT64_C(1) << 51);
  if (kit_spells(value, "Infinity")) return kit_double_of(KIT_INFINITY_BITS);
  if (kit_spells(value, "-Infinity")) return kit_double_of(KIT_INFINITY_BITS | KIT_SIGN_BIT);
  if (kit_has_digits(value)) {
    const double number = kit_parse_double(value->text, value->size);
    if ((kit_exact_double(number).bits & ~KIT_SIGN_BIT) < KIT_INFINITY_BITS) return number;
  }
  kit_expected(from, key, "a number that a double can hold");
  return 0;
}

static bool kit_read_integer(const kit_json* value, kit_exact* number) {
  if (!kit_has_digits(value)) return false;
  if (kit_is_integer(value->text, value->size)) return kit_parse_integer(value->text, value->size, number);
  // 1.0 and 1e3 are integers too, as far as a double tells them apart.
  const double real = kit_parse_double(value->text, value->size);
  const uint64_t magnitude = kit_exact_double(real).bits & ~KIT_SIGN_BIT;
  if (magnitude >= KIT_MAX_EXACT_BITS) return false;
  *number = kit_exact_signed((int64_t)real);
  return kit_exact_double((double)number->bits).bits == magnitude;
}

int64_t kit_get_int(const kit_json* from, const char* key, int64_t min, int64_t max) {
  kit_exact number;
  if (kit_read_integer(kit_find(from, key), &number)) {
    const bool is_negative = number.kind == KIT_EXACT_NEGATIVE;
    if (number.bits <= (is_negative ? KIT_SIGN_BIT : KIT_SIGN_BIT - 1)) {
      const int64_t value = is_negative ? -(int64_t)(number.bits - 1) - 1 : (int64_t)number.bits;
      if (value >= min && value <= max) return value;
    }
  }
  kit_expected(from, key, "an integer from %" PRId64 " to %" PRId64, min, max);
  return min;
}

uint64_t kit_get_uint(const kit_json* from, const char* key, uint64_t min, uint64_t max) {
  kit_exact number;
  const bool is_natural = kit_read_integer(kit_find(from, key), &number) && number.kind == KIT_EXACT_POSITIVE;
  if (is_natural && number.bits >= min && number.bits <= max) return number.bits;
  kit_expected(from, key, "an integer from %" PRIu64 " to %" PRIu64, min, max);
  return min;
}

// ---- Writing

/// A member of an object that is still open. Its key, with the quotes, is in the writer's text.
typedef struct {
  size_t key_at;
  size_t key_size;
} kit_member;

/// An object or an array that is still open.
typedef struct {
  char opener;
  size_t count;
  /// How many of the writer's members belong to the objects around it.
  size_t first_member;
} kit_level;

struct kit_writer {
  kit_buffer text;
  /// Stacks of kit_level and kit_member.
  kit_buffer levels;
  kit_buffer members;
  /// Whether the outermost level is the object that a first key opened, which is the kit's to close.
  bool is_keyed;
  /// The start of a mistake's place.
  const char* root;
  kit_buffer mistake;
  /// JSON strings, with commas between.
  kit_buffer caveats;
  /// The offsets, as size_t, of the strings in the text that stand for numbers.
  kit_buffer quoted_numbers;
};

static size_t kit_depth(const kit_writer* out) { return out->levels.size / sizeof(kit_level); }
static kit_level* kit_levels(const kit_writer* out) { return (kit_level*)(void*)out->levels.bytes; }
static size_t kit_member_count(const kit_writer* out) { return out->members.size / sizeof(kit_member); }
static kit_member* kit_members(const kit_writer* out) { return (kit_member*)(void*)out->members.bytes; }
bool kit_is_sound(const kit_writer* out) { return out && out->mistake.size == 0; }

/// The latest member of an open object.
static const kit_member* kit_latest_member(const kit_writer* out, const kit_level* level) {
  return &kit_members(out)[level->first_member + level->count - 1];
}

/// Keeps a writer's first mistake. Its place is the latest value in each of the outer `depth` levels.
KIT_PRINTF(3, 4) static void kit_mistake(kit_writer* out, size_t depth, const char* format, ...) {
  if (!kit_is_sound(out)) return;
  kit_append_string(&out->mistake, out->root);
  for (size_t index = 0; index < depth; index++) {
    const kit_level* level = &kit_levels(out)[index];
    if (level->opener == '[') {
      kit_append_format(&out->mistake, "/%" PRIu64, (uint64_t)level->count - 1);
    } else {
      const kit_member* member = kit_latest_member(out, level);
      kit_append_char(&out->mistake, '/');
      kit_append(&out->mistake, out->text.bytes + member->key_at + 1, member->key_size - 2);
    }
  }
  if (out->mistake.size > 0) kit_append_string(&out->mistake, ": ");
  va_list values;
  va_start(values, format);
  kit_append_list(&out->mistake, format, values);
  va_end(values);
}

static void kit_open_level(kit_writer* out, char opener) {
  const kit_level level = {opener, 0, kit_member_count(out)};
  kit_append(&out->levels, &level, sizeof level);
  kit_append_char(&out->text, opener);
}

static void kit_open_keyed(kit_writer* out) {
  out->is_keyed = true;
  kit_open_level(out, '{');
}

static size_t kit_key_size(const char* key) { return key ? strlen(key) : 0; }

/// Writes all that comes before a value, and says whether to go on.
static bool kit_begin_sized(kit_writer* out, const char* key, size_t key_size) {
  if (!kit_is_sound(out)) return false;
  if (out->text.size == 0 && !key) return true;
  if (out->text.size == 0) kit_open_keyed(out);
  const size_t depth = kit_depth(out);
  if (depth == 0) {
    kit_mistake(out, 0, "a second value follows the first; put them in an array, or give each a key");
    return false;
  }
  kit_level* level = &kit_levels(out)[depth - 1];
  if (key && level->opener == '[')
    kit_mistake(out, depth - 1, "an item of an array has the key \"%s\"; pass NULL, or end the array first", key);
  if (!key && level->opener == '{')
    kit_mistake(out, depth - 1, "a member of an object needs a key, and has NULL; give it one");
  if (!kit_is_sound(out)) return false;
  if (level->count++ > 0) kit_append_char(&out->text, ',');
  if (!key) return true;
  kit_member member = {out->text.size, 0};
  const bool is_utf8 = kit_append_quoted(&out->text, key, key_size) == key_size;
  member.key_size = out->text.size - member.key_at;
  kit_append(&out->members, &member, sizeof member);
  kit_append_char(&out->text, ':');
  if (!is_utf8) kit_mistake(out, depth, "this key is not UTF-8; convert it");
  return is_utf8;
}

static bool kit_begin_value(kit_writer* out, const char* key) { return kit_begin_sized(out, key, kit_key_size(key)); }

static bool kit_is_same_step(const kit_writer* out, const kit_level* one, const kit_level* other) {
  if (one->opener != other->opener) return false;
  if (one->opener == '[') return one->count == other->count;
  const kit_member* first = kit_latest_member(out, one);
  const kit_member* second = kit_latest_member(out, other);
  return first->key_size == second->key_size &&
         memcmp(out->text.bytes + first->key_at, out->text.bytes + second->key_at, first->key_size) == 0;
}

/// The length of the first round of a path that goes round and round.
static size_t kit_first_round(const kit_writer* out) {
  const kit_level* levels = kit_levels(out);
  for (size_t end = 1; end < kit_depth(out) / 2; end++) {
    for (size_t period = 1; period <= end; period++) {
      size_t at = end;
      while (at < kit_depth(out) && kit_is_same_step(out, &levels[at], &levels[at - period])) at++;
      if (at == kit_depth(out)) return end;
    }
  }
  return 12;
}

static void kit_begin_level(kit_writer* out, char opener) {
  if (kit_depth(out) < KIT_MAX_DEPTH)
    kit_open_level(out, opener);
  else
    kit_mistake(out, kit_first_round(out),
                "this is a cycle, or nests over %d levels deep; write an id for the way back, or add a missing end",
                KIT_MAX_DEPTH);
}

typedef struct {
  const char* text;
  size_t size;
} kit_span;

static int kit_compare_spans(const void* left, const void* right) {
  const kit_span* one = (const kit_span*)left;
  const kit_span* other = (const kit_span*)right;
  if (one->size != other->size) return one->size < other->size ? -1 : 1;
  return memcmp(one->text, other->text, one->size);
}

/// Sorts the keys of the innermost object, so that one of any size is quick to check.
static void kit_check_keys(kit_writer* out, const kit_level* level) {
  kit_span* keys = (kit_span*)kit_allocated(calloc(level->count, sizeof(kit_span)));
  for (size_t index = 0; index < level->count; index++) {
    const kit_member* member = &kit_members(out)[level->first_member + index];
    keys[index].text = out->text.bytes + member->key_at;
    keys[index].size = member->key_size;
  }
  qsort(keys, level->count, sizeof(kit_span), kit_compare_spans);
  for (size_t index = 1; index < level->count; index++)
    if (kit_compare_spans(&keys[index - 1], &keys[index]) == 0)
      kit_mistake(out, kit_depth(out) - 1, "the key %.*s is written twice; rename one", (int)keys[index].size,
                  keys[index].text);
  free(keys);
}

static void kit_close_level(kit_writer* out) {
  const kit_level* level = &kit_levels(out)[kit_depth(out) - 1];
  if (level->opener == '{' && level->count > 1) kit_check_keys(out, level);
  kit_append_char(&out->text, level->opener == '{' ? '}' : ']');
  out->members.size = level->first_member * sizeof(kit_member);
  out->levels.size -= sizeof(kit_level);
}

static const char* kit_level_name(char opener) { return opener == '{' ? "object" : "array"; }
static bool kit_has_open_level(const kit_writer* out) { return kit_depth(out) > (out->is_keyed ? 1U : 0U); }

static void kit_end_level(kit_writer* out, char opener) {
  if (!kit_is_sound(out)) return;
  if (!kit_has_open_level(out)) {
    kit_mistake(out, 0, "kit_end_%s has no kit_begin_%s", kit_level_name(opener), kit_level_name(opener));
    return;
  }
  const size_t inner = kit_depth(out) - 1;
  const char open = kit_levels(out)[inner].opener;
  if (open == opener)
    kit_close_level(out);
  else
    kit_mistake(out, inner, "this %s is ended by kit_end_%s", kit_level_name(open), kit_level_name(opener));
}

/// Completes the text, which may be asked for again. False if the writer has a mistake.
static bool kit_seal(kit_writer* out) {
  if (out->text.size == 0) kit_open_keyed(out);
  if (kit_has_open_level(out)) {
    const size_t inner = kit_depth(out) - 1;
    const char* name = kit_level_name(kit_levels(out)[inner].opener);
    kit_mistake(out, inner, "this %s has no kit_end_%s", name, name);
  }
  if (kit_is_sound(out) && kit_depth(out) > 0) kit_close_level(out);
  return kit_is_sound(out);
}

static bool kit_seal_or_fail(kit_writer* out) {
  if (!kit_seal(out)) kit_fail("%s", kit_string(&out->mistake));
  return kit_is_sound(out);
}

void kit_begin_object(kit_writer* out, const char* key) {
  if (kit_begin_value(out, key)) kit_begin_level(out, '{');
}

void kit_begin_array(kit_writer* out, const char* key) {
  if (kit_begin_value(out, key)) kit_begin_level(out, '[');
}

void kit_end_object(kit_writer* out) { kit_end_level(out, '{'); }
void kit_end_array(kit_writer* out) { kit_end_level(out, '['); }

static void kit_put_raw(kit_writer* out, const char* key, const char* json) {
  if (kit_begin_value(out, key)) kit_append_string(&out->text, json);
}

void kit_put_bool(kit_writer* out, const char* key, bool value) { kit_put_raw(out, key, value ? "true" : "false"); }
void kit_put_null(kit_writer* out, const char* key) { kit_put_raw(out, key, "null"); }

void kit_put_exact(kit_writer* out, const char* key, kit_exact number) {
  if (!kit_begin_value(out, key)) return;
  const size_t at = out->text.size;
  kit_append_exact(&out->text, number);
  if (out->text.bytes[at] == '"') kit_append(&out->quoted_numbers, &at, sizeof at);
}

static void kit_write_text(kit_writer* out, const char* text, size_t size) {
  const size_t bad = kit_append_quoted(&out->text, text, size);
  if (bad == size) return;
  kit_mistake(out, kit_depth(out), "this string is not UTF-8 at byte %" PRIu64 "; convert it, or use kit_put_bytes",
              (uint64_t)bad);
}

/// As `kit_begin_value`, for a value that is read through a pointer.
static bool kit_begin_pointed(kit_writer* out, const char* key, const void* pointer, size_t size) {
  if (kit_begin_value(out, key) && !pointer && size > 0)
    kit_mistake(out, kit_depth(out), "this pointer is NULL; for JSON's null, use kit_put_null");
  return kit_is_sound(out);
}

void kit_put_text(kit_writer* out, const char* key, const char* text, size_t size) {
  if (kit_begin_pointed(out, key, text, size)) kit_write_text(out, text, size);
}

void kit_put_string(kit_writer* out, const char* key, const char* text) {
  if (kit_begin_pointed(out, key, text, 1)) kit_write_text(out, text, strlen(text));
}

void kit_put_format(kit_writer* out, const char* key, const char* format, ...) {
  if (!kit_begin_value(out, key)) return;
  kit_buffer text = {NULL, 0, 0};
  va_list values;
  va_start(values, format);
  if (!kit_append_list(&text, format, values)) kit_mistake(out, kit_depth(out), "printf cannot format \"%s\"", format);
  va_end(values);
  kit_write_text(out, text.bytes, text.size);
  free(text.bytes);
}

/// For words that are only read by people: what is not UTF-8 is replaced.
static void kit_put_message(kit_writer* out, const char* key, const char* text) {
  if (kit_begin_value(out, key)) kit_append_quoted(&out->text, text, strlen(text));
}

static void kit_put_base64(kit_writer* out, const char* key, const void* bytes, size_t size) {
  if (!kit_begin_pointed(out, key, bytes, size)) return;
  kit_append_char(&out->text, '"');
  kit_append_base64(&out->text, bytes, size);
  kit_append_char(&out->text, '"');
}

void kit_put_bytes(kit_writer* out, const char* key, const void* bytes, size_t size) {
  if (!kit_begin_pointed(out, key, bytes, size)) return;
  kit_begin_level(out, '[');
  for (size_t at = 0; at < size; at++) kit_put_exact(out, NULL, kit_exact_unsigned(((const unsigned char*)bytes)[at]));
  kit_end_array(out);
}

void kit_put_memory(kit_writer* out, const char* key, const void* bytes, size_t size, uint64_t address) {
  if (!kit_begin_pointed(out, key, bytes, size)) return;
  int width = 4; // One width for all rows, so that they sort by address.
  while (size > 0 && width < 16 && (address + size - 1) >> 4 * width > 0) width++;
  kit_append_char(&out->text, '{');
  for (size_t row = 0; row < size; row += 16) {
    kit_append_format(&out->text, "%s\"%0*" PRIx64 "\":\"", row > 0 ? "," : "", width, address + row);
    for (size_t at = row; at < size && at < row + 16; at++) {
      const unsigned char byte = ((const unsigned char*)bytes)[at];
      const bool is_last = at + 1 == size || at + 1 == row + 16;
      const char cell[] = {kit_hex_digits[byte >> 4], kit_hex_digits[byte & 15], is_last ? '"' : ' '};
      kit_append(&out->text, cell, sizeof cell);
    }
  }
  kit_append_char(&out->text, '}');
}

static void kit_write_json(kit_writer* out, const kit_json* value) {
  if (value->type == KIT_ARRAY || value->type == KIT_OBJECT) {
    const char opener = value->type == KIT_ARRAY ? '[' : '{';
    kit_begin_level(out, opener);
    for (size_t index = 0; index < value->size; index++) {
      const kit_json* item = &value->items[index];
      if (kit_begin_sized(out, item->key, item->key_size)) kit_write_json(out, item);
    }
    kit_end_level(out, opener);
  } else if (value->type == KIT_STRING) {
    kit_write_text(out, value->text, value->size);
  } else if (value->type == KIT_NUMBER && (kit_is_non_finite(value) || kit_is_big_integer(value->text, value->size))) {
    kit_append(&out->quoted_numbers, &out->text.size, sizeof out->text.size);
    kit_write_text(out, value->text, value->size);
  } else {
    kit_append(&out->text, value->text, value->size);
  }
}

void kit_put_json(kit_writer* out, const char* key, const kit_json* value) {
  if (!value) kit_put_null(out, key);
  if (value && kit_begin_value(out, key)) kit_write_json(out, value);
}

void kit_caveat(kit_writer* views, const char* text) {
  if (!views) return;
  if (views->caveats.size > 0) kit_append_char(&views->caveats, ',');
  kit_append_quoted(&views->caveats, text, strlen(text));
}

kit_writer* kit_new_writer(void) {
  kit_writer* writer = (kit_writer*)kit_allocated(calloc(1, sizeof(kit_writer)));
  writer->root = "";
  return writer;
}

static void kit_free_writer(kit_writer* writer) {
  if (!writer) return;
  free(writer->text.bytes);
  free(writer->levels.bytes);
  free(writer->members.bytes);
  free(writer->mistake.bytes);
  free(writer->caveats.bytes);
  free(writer->quoted_numbers.bytes);
  free(writer);
}

kit_json* kit_finish(kit_writer* writer) {
  kit_json* value = writer && kit_seal_or_fail(writer) ? kit_parse(writer->text.bytes, writer->text.size) : NULL;
  kit_free_writer(writer);
  return value;
}

/// Appends a sealed writer's text with every number bare, which is the form of params.
static void kit_append_as_given(kit_buffer* text, const kit_writer* writer) {
  const char* from = writer->text.bytes;
  const size_t* offsets = (const size_t*)(const void*)writer->quoted_numbers.bytes;
  for (size_t index = 0; index < writer->quoted_numbers.size / sizeof(size_t); index++) {
    const char* number = writer->text.bytes + offsets[index] + 1;
    const size_t size = strcspn(number, "\"");
    kit_append(text, from, (size_t)(number - 1 - from));
    kit_append(text, number, size);
    from = number + size + 1;
  }
  kit_append_string(text, from);
}

/// As `kit_finish`, for a game's own call, in which every number reaches the engine as a number.
static kit_json* kit_finish_params(kit_writer* writer) {
  if (!writer || writer->quoted_numbers.size == 0 || !kit_seal(writer)) return kit_finish(writer);
  kit_buffer text = {NULL, 0, 0};
  kit_append_as_given(&text, writer);
  kit_json* value = kit_parse_text(text.bytes, text.size, true);
  free(text.bytes);
  kit_free_writer(writer);
  return value;
}

void kit_append_json(kit_buffer* buffer, kit_writer* writer) {
  if (writer && kit_seal_or_fail(writer)) kit_append(buffer, writer->text.bytes, writer->text.size);
  kit_free_writer(writer);
}

// ---- Notes

enum { KIT_MAX_NOTES = 100000 };

typedef struct kit_note {
  struct kit_note* next;
  kit_writer* value;
  int line;
  /// Its name and its file are stored right after it.
  const char* name;
  const char* file;
} kit_note;

static struct {
  bool on;
  kit_note* first;
  kit_note* last;
  size_t count;
  uint64_t dropped;
} kit_notes;

kit_site kit_site_at(const char* file, int line) {
  const kit_site site = {file, line};
  return site;
}

kit_writer* kit_note_writer(kit_site site, const char* name) {
  if (!kit_notes.on) return NULL;
  if (kit_notes.count == KIT_MAX_NOTES) {
    kit_notes.dropped++;
    return NULL;
  }
  const size_t name_size = strlen(name) + 1;
  const size_t file_size = strlen(site.file) + 1;
  kit_note* note = (kit_note*)kit_allocated(calloc(1, sizeof(kit_note) + name_size + file_size));
  note->name = (const char*)memcpy(note + 1, name, name_size);
  note->file = (const char*)memcpy((char*)(note + 1) + name_size, site.file, file_size);
  note->line = site.line;
  note->value = kit_new_writer();
  *(kit_notes.last ? &kit_notes.last->next : &kit_notes.first) = note;
  kit_notes.last = note;
  kit_notes.count++;
  return note->value;
}

void kit_note_exact(kit_site site, const char* name, kit_exact number) {
  if (kit_notes.on) kit_put_exact(kit_note_writer(site, name), NULL, number);
}

static void kit_put_note(kit_writer* out, const kit_note* note) {
  kit_buffer words = {NULL, 0, 0};
  kit_begin_object(out, NULL);
  kit_put_message(out, "name", note->name);
  if (kit_seal(note->value)) {
    kit_put_raw(out, "value", kit_string(&note->value->text));
  } else {
    kit_append_format(&words, "unwritable: %s", kit_string(&note->value->mistake));
    kit_put_message(out, "value", kit_string(&words));
    words.size = 0;
  }
  kit_append_format(&words, "%s:%d", note->file, note->line);
  kit_begin_array(out, "at");
  kit_put_message(out, NULL, kit_string(&words));
  kit_end_array(out);
  kit_end_object(out);
  free(words.bytes);
}

static void kit_put_notes(kit_writer* out) {
  kit_begin_array(out, "notes");
  for (const kit_note* note = kit_notes.first; note; note = note->next) kit_put_note(out, note);
  kit_end_array(out);
  if (kit_notes.dropped > 0) kit_put_exact(out, "dropped", kit_exact_unsigned(kit_notes.dropped));
}

static void kit_restart_notes(bool on) {
  while (kit_notes.first) {
    kit_note* note = kit_notes.first;
    kit_notes.first = note->next;
    kit_free_writer(note->value);
    free(note);
  }
  memset(&kit_notes, 0, sizeof kit_notes);
  kit_notes.on = on;
}

// ---- Calling an engine. Each of these gives the verdict, and does not reach the engine if there is a fault already.

static bool kit_may_call(bool exists, const char* method) {
  if (!exists) kit_fail("this engine has no %s", method);
  return !kit_failed();
}

static kit_status kit_call_new_game(const kit_engine* engine, const kit_json* options) {
  if (!kit_may_call(engine->new_game != NULL, "new_game")) return KIT_FAILED;
  return kit_settle("new_game", engine->new_game(engine->game, options));
}

static kit_status kit_call_load(const kit_engine* engine, const void* data, size_t size, const char* name,
                                const kit_json* options) {
  if (!kit_may_call(engine->load != NULL, "load")) return KIT_FAILED;
  return kit_settle("load", engine->load(engine->game, data, size, name, options));
}

static kit_status kit_call_command(const kit_engine* engine, const char* op, const kit_json* args) {
  if (!kit_may_call(engine->command != NULL, "command")) return KIT_FAILED;
  return kit_settle("command", engine->command(engine->game, op, args));
}

static kit_status kit_call_tick(const kit_engine* engine, double dt, const kit_json* input) {
  if (!kit_may_call(engine->tick != NULL, "tick")) return KIT_FAILED;
  return kit_settle("tick", engine->tick(engine->game, dt, kit_type_of(input) == KIT_NULL ? NULL : input));
}

static kit_status kit_call_checkpoint(const kit_engine* engine, kit_writer* views) {
  if (!kit_may_call(engine->checkpoint != NULL, "checkpoint")) return KIT_FAILED;
  if (kit_settle_unrefused("checkpoint", engine->checkpoint(engine->game, views)) == KIT_OK) kit_seal_or_fail(views);
  return kit_verdict;
}

static kit_writer* kit_new_views(void) {
  kit_writer* views = kit_new_writer();
  views->root = "/views";
  kit_open_keyed(views);
  return views;
}

/// Starts a call from the game, and gives its options or arguments.
static kit_json* kit_begin_call(kit_writer* members) {
  kit_verdict = KIT_OK;
  kit_json* value = kit_finish_params(members ? members : kit_new_writer());
  kit_get_object(value, NULL);
  return value;
}

kit_status kit_new_game(const kit_engine* engine, kit_writer* options) {
  kit_json* value = kit_begin_call(options);
  const kit_status status = kit_call_new_game(engine, value);
  kit_free_json(value);
  return status;
}

kit_status kit_load(const kit_engine* engine, const void* data, size_t size, const char* name, kit_writer* options) {
  kit_json* value = kit_begin_call(options);
  const kit_status status = kit_call_load(engine, data, size, name ? name : "", value);
  kit_free_json(value);
  return status;
}

kit_status kit_command(const kit_engine* engine, const char* op, kit_writer* args) {
  kit_json* value = kit_begin_call(args);
  const kit_status status = kit_call_command(engine, op, value);
  kit_free_json(value);
  return status;
}

kit_status kit_tick(const kit_engine* engine, double dt, kit_writer* input) {
  kit_verdict = KIT_OK;
  kit_json* value = kit_finish_params(input);
  const kit_status status = kit_call_tick(engine, dt, value);
  kit_free_json(value);
  return status;
}

kit_status kit_checkpoint(const kit_engine* engine, kit_json** views) {
  kit_verdict = KIT_OK;
  kit_writer* taken = kit_new_views();
  const kit_status status = kit_call_checkpoint(engine, taken);
  if (views) *views = status == KIT_OK ? kit_parse(taken->text.bytes, taken->text.size) : NULL;
  kit_free_writer(taken);
  return status;
}

static void kit_put_outcome(kit_writer* result) {
  kit_put_bool(result, "ok", kit_verdict == KIT_OK);
  if (kit_verdict == KIT_REFUSED) kit_put_text(result, "reason", kit_why.bytes, kit_why.size);
}

static void kit_put_checkpoint(kit_writer* result, const kit_writer* views) {
  kit_put_raw(result, "views", kit_string(&views->text));
  if (views->caveats.size > 0 && kit_begin_value(result, "caveats"))
    kit_append_format(&result->text, "[%s]", kit_string(&views->caveats));
}

// ---- Answering requests

static void kit_answer_initialize(const kit_engine* engine, kit_writer* result) {
  kit_put_raw(result, "protocol", "1");
  kit_put_string(result, "name", engine->name ? engine->name : "unnamed");
  kit_put_string(result, "version", engine->version ? engine->version : "0.0.0");
  kit_put_bool(result, "pipelining", true);
  if (engine->implements) kit_put_string(result, "implements", engine->implements);
  if (!engine->features) return;
  kit_begin_array(result, "features");
  for (const char* const* feature = engine->features; *feature; feature++) kit_put_string(result, NULL, *feature);
  kit_end_array(result);
}

static void kit_answer_load(const kit_engine* engine, const kit_json* params) {
  kit_buffer data = {NULL, 0, 0};
  if (!kit_decode_base64(&data, kit_get_string(params, "data"))) kit_expected(params, "data", "base64");
  const char* name = kit_get_string(params, "name");
  kit_call_load(engine, kit_string(&data), data.size, name, kit_get_object(params, "options"));
  free(data.bytes);
}

static void kit_answer_tick(const kit_engine* engine, const kit_json* params) {
  const double dt = kit_get_double(params, "dt");
  const kit_json* input = kit_find(params, "input");
  for (uint64_t left = kit_get_uint(params, "times", 0, UINT64_MAX); left > 0; left--)
    if (kit_call_tick(engine, dt, input) != KIT_OK) return;
}

static void kit_answer_checkpoint(const kit_engine* engine, kit_writer* result) {
  kit_writer* views = kit_new_views();
  if (kit_call_checkpoint(engine, views) == KIT_OK) kit_put_checkpoint(result, views);
  kit_free_writer(views);
}

static void kit_answer_save(const kit_engine* engine, kit_writer* result) {
  kit_buffer data = {NULL, 0, 0};
  kit_settle_unrefused("save", engine->save(engine->game, &data));
  kit_put_base64(result, "data", data.bytes, data.size);
  free(data.bytes);
}

static void kit_answer_screenshot(const kit_engine* engine, kit_writer* result) {
  kit_buffer picture = {NULL, 0, 0};
  const char* media_type = "image/png";
  kit_settle_unrefused("screenshot", engine->screenshot(engine->game, &picture, &media_type));
  kit_put_string(result, "mediaType", media_type);
  kit_put_base64(result, "data", picture.bytes, picture.size);
  free(picture.bytes);
}

static void kit_answer_notes(const kit_json* params, kit_writer* result) {
  const bool on = kit_get_bool(params, "on");
  if (on) kit_put_null(result, NULL);
  if (!on) kit_put_notes(result);
  kit_restart_notes(on);
}

/// Answers a method whose result is an outcome. False if it is declined.
static bool kit_play(const kit_engine* engine, const kit_json* method, const kit_json* params, kit_writer* result) {
  if (kit_spells(method, "tick") && engine->tick) {
    kit_answer_tick(engine, params);
  } else if (kit_spells(method, "command") && engine->command) {
    const char* op = kit_get_string(params, "op");
    kit_call_command(engine, op, kit_get_object(params, "args"));
  } else if (kit_spells(method, "newGame") && engine->new_game) {
    kit_call_new_game(engine, kit_get_object(params, "options"));
  } else if (kit_spells(method, "load") && engine->load) {
    kit_answer_load(engine, params);
  } else {
    return false;
  }
  kit_put_outcome(result);
  return true;
}

/// False if the method is declined.
static bool kit_dispatch(const kit_engine* engine, const kit_json* method, const kit_json* params, kit_writer* result) {
  if (kit_spells(method, "checkpoint") && engine->checkpoint) {
    kit_answer_checkpoint(engine, result);
  } else if (kit_spells(method, "initialize")) {
    kit_answer_initialize(engine, result);
  } else if (kit_spells(method, "save") && engine->save) {
    kit_answer_save(engine, result);
  } else if (kit_spells(method, "screenshot") && engine->screenshot) {
    kit_answer_screenshot(engine, result);
  } else if (kit_spells(method, "notes")) {
    kit_answer_notes(params, result);
  } else {
    return kit_play(engine, method, params, result);
  }
  return true;
}

/// Appends the reply to one request.
static void kit_answer(const kit_engine* engine, const char* line, size_t size, kit_buffer* text) {
  kit_verdict = KIT_OK;
  kit_json* request = kit_parse(line, size);
  kit_writer* result = kit_new_writer();
  const char* code = request ? "-32603" : "-32700";
  if (request && !kit_dispatch(engine, kit_find(request, "method"), kit_find(request, "params"), result)) {
    code = "-32601";
    kit_fail("Method not found: %s", kit_get_string(request, "method"));
  }
  kit_seal_or_fail(result);
  kit_writer* reply = kit_new_writer();
  kit_put_string(reply, "jsonrpc", "2.0");
  kit_put_json(reply, "id", kit_find(request, "id"));
  if (kit_failed()) {
    kit_begin_object(reply, "error");
    kit_put_raw(reply, "code", code);
    kit_put_message(reply, "message", kit_reason());
    kit_end_object(reply);
  } else {
    kit_put_raw(reply, "result", kit_string(&result->text));
  }
  kit_append_json(text, reply);
  kit_append_char(text, '\n');
  kit_free_writer(result);
  kit_free_json(request);
}

// ---- The wire

enum { KIT_CHUNK = 65536 };

typedef struct {
  intptr_t from;
  intptr_t to;
  int (*read_some)(intptr_t from, char* bytes, int size);
  int (*write_some)(intptr_t to, const char* bytes, int size);
} kit_wire;

// A debugger's signal or an emulator's timer may interrupt a call. Any other error is the wire closing.
static bool kit_is_closed(int count) { return count == 0 || (count < 0 && !kit_was_interrupted()); }

static void kit_send(const kit_wire* wire, const char* bytes, size_t size) {
  for (size_t sent = 0; sent < size;) {
    const int count =
        wire->write_some(wire->to, bytes + sent, size - sent < KIT_CHUNK ? (int)(size - sent) : KIT_CHUNK);
    if (kit_is_closed(count)) return;
    if (count > 0) sent += (size_t)count;
  }
}

static void kit_answer_line(const kit_engine* engine, const kit_wire* wire, kit_buffer* line) {
  if (kit_string(line)[0] == '{') {
    kit_buffer reply = {NULL, 0, 0};
    kit_answer(engine, line->bytes, line->size, &reply);
    fflush(stdout); // The engine's prints must be out before a later request can crash.
    kit_send(wire, reply.bytes, reply.size);
    free(reply.bytes);
  }
  line->size = 0;
}

static void kit_answer_all(const kit_engine* engine, const kit_wire* wire) {
  char* chunk = (char*)kit_allocated(malloc(KIT_CHUNK));
  kit_buffer line = {NULL, 0, 0};
  for (int count = 0; !kit_is_closed(count = wire->read_some(wire->from, chunk, KIT_CHUNK));) {
    for (int at = 0; at < count;) {
      const char* newline = (const char*)memchr(chunk + at, '\n', (size_t)(count - at));
      const int end = newline ? (int)(newline - chunk) : count;
      kit_append(&line, chunk + at, (size_t)(end - at));
      if (newline) kit_answer_line(engine, wire, &line);
      at = end + 1;
    }
  }
  kit_answer_line(engine, wire, &line);
  free(line.bytes);
  free(chunk);
}

static void kit_serve_stdio(const kit_engine* engine) {
  const kit_wire wire = {0, kit_take_stdout(), kit_read_file, kit_write_file};
  if (wire.to == -1) {
    perror("cannot take over stdout");
    exit(1);
  }
  kit_send(&wire, "\n", 1); // Something printed before now may have left its line open.
  kit_answer_all(engine, &wire);
  kit_close_file((int)wire.to);
}

static void kit_cannot_connect(const char* address, const char* why) {
  fprintf(stderr, "cannot connect to the harness at %s (HARNESS_CONNECT): %s\n", address, why);
  exit(1);
}

#ifdef KIT_NO_SOCKET
static void kit_serve_socket(const kit_engine* engine, const char* address, const char* token) {
  (void)engine;
  (void)token;
  kit_cannot_connect(address, "this engine was built with KIT_NO_SOCKET");
}
#else
/// The harness gives a numeric address, so this does without getaddrinfo, which -std=c99 hides.
static kit_socket kit_connect(const char* address) {
  char host[64] = "";
  const char* colon = strrchr(address, ':');
  kit_exact port = kit_exact_unsigned(0);
  if (!colon || !kit_parse_integer(colon + 1, strlen(colon + 1), &port) || colon[1] == '-' || port.bits > 65535)
    kit_cannot_connect(address, "it is not host:port");
  const int brackets = address[0] == '[' && colon[-1] == ']';
  snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets, address + brackets);
  union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
  } peer;
  memset(&peer, 0, sizeof peer);
  kit_start_sockets();
  if (inet_pton(AF_INET, strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, &peer.v4.sin_addr) == 1) {
    peer.v4.sin_family = AF_INET;
    peer.v4.sin_port = htons((uint16_t)port.bits);
  } else if (inet_pton(AF_INET6, host, &peer.v6.sin6_addr) == 1) {
    peer.v6.sin6_family = AF_INET6;
    peer.v6.sin6_port = htons((uint16_t)port.bits);
  } else {
    kit_cannot_connect(address, "the host must be an IP address, or localhost");
  }
  const kit_socket wire = kit_open_socket(peer.any.sa_family);
  const socklen_t size = (socklen_t)(peer.any.sa_family == AF_INET ? sizeof peer.v4 : sizeof peer.v6);
  if (wire == (kit_socket)-1 || connect(wire, &peer.any, size) != 0) kit_cannot_connect(address, kit_socket_error());
  const int on = 1;
  setsockopt(wire, IPPROTO_TCP, TCP_NODELAY, (const char*)&on, sizeof on);
  return wire;
}

static void kit_serve_socket(const kit_engine* engine, const char* address, const char* token) {
  const kit_socket connection = kit_connect(address);
  const kit_wire wire = {(intptr_t)connection, (intptr_t)connection, kit_read_socket, kit_write_socket};
  kit_send(&wire, token, strlen(token));
  kit_send(&wire, "\n", 1);
  kit_answer_all(engine, &wire);
  kit_close_socket(connection);
}
#endif

static void kit_take_variable(kit_buffer* value, const char* name) {
  const char* found = getenv(name);
  if (found) kit_append_string(value, found);
  kit_unset_variable(name);
}

void kit_serve(const kit_engine* engine) {
  kit_buffer address = {NULL, 0, 0};
  kit_buffer token = {NULL, 0, 0};
  kit_take_variable(&address, "HARNESS_CONNECT");
  kit_take_variable(&token, "HARNESS_TOKEN");
  if (address.size == 0) kit_serve_stdio(engine);
  if (address.size > 0) kit_serve_socket(engine, kit_string(&address), kit_string(&token));
  kit_restart_notes(false);
  free(address.bytes);
  free(token.bytes);
}

// ---- Tables of functions

typedef struct {
  const kit_function* table;
  /// JSON objects, with commas between.
  kit_buffer events;
} kit_functions;

/// NULL until the call in progress asks for it.
static kit_writer* kit_changed_args;

kit_writer* kit_args_after(void) {
  if (kit_changed_args) return kit_changed_args;
  kit_changed_args = kit_new_writer();
  kit_changed_args->root = "/args";
  kit_begin_array(kit_changed_args, NULL);
  return kit_changed_args;
}

static int kit_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

static bool kit_is_same_name(const char* one, const char* other) {
  for (;; one++, other++) {
    one += strspn(one, "_-");
    other += strspn(other, "_-");
    if (kit_lower(*one) != kit_lower(*other)) return false;
    if (*one == '\0') return true;
  }
}

static const kit_function* kit_find_function(const kit_function* table, const char* op) {
  const kit_function* found = NULL;
  size_t count = 0;
  for (; table->name; table++) {
    if (strcmp(table->name, op) == 0) return table;
    if (kit_is_same_name(table->name, op) && count++ == 0) found = table;
  }
  if (count == 0) kit_fail("unknown op: %s", op);
  if (count > 1) kit_fail("%s names several functions; spell it as the table does", op);
  return count == 1 ? found : NULL;
}

/// Whether a value that was written stands for one that was sent, however its numbers are spelled.
static bool kit_is_same_value(const kit_json* sent, const kit_json* written) {
  if (!sent || !written) return kit_type_of(sent) == KIT_NULL && kit_type_of(written) == KIT_NULL;
  if (sent->type == KIT_NUMBER && written->type == KIT_NUMBER)
    return kit_parse_double(sent->text, sent->size) == kit_parse_double(written->text, written->size);
  const bool is_quoted = sent->type == KIT_NUMBER && kit_is_big_integer(sent->text, sent->size);
  if ((is_quoted ? KIT_STRING : sent->type) != written->type || sent->size != written->size) return false;
  if (sent->type != KIT_ARRAY && sent->type != KIT_OBJECT) return memcmp(sent->text, written->text, sent->size) == 0;
  for (size_t index = 0; index < sent->size; index++) {
    const kit_json* item = &sent->items[index];
    const kit_json* other = item->key ? kit_find(written, item->key) : &written->items[index];
    if (!other || !kit_is_same_value(item, other)) return false;
  }
  return true;
}

/// Calls a function, and gives whether it threw.
static bool kit_throws(const kit_function* function, const kit_json* args, kit_writer* result) {
  if (kit_count(args) == function->argument_count)
    kit_settle(function->name, function->call(args, result));
  else
    kit_fail("expected %" PRIu64 " arguments, but got %" PRIu64, (uint64_t)function->argument_count,
             (uint64_t)kit_count(args));
  if (kit_verdict == KIT_OK) return false;
  fprintf(stderr, "%s: %s\n", function->name, kit_reason());
  kit_verdict = KIT_OK;
  return true;
}

static void kit_put_changed_args(kit_writer* event, const kit_json* args) {
  if (!kit_changed_args) return;
  kit_end_array(kit_changed_args);
  kit_json* after = kit_finish(kit_changed_args);
  kit_changed_args = NULL;
  if (after && kit_count(after) != kit_count(args)) kit_fail("kit_args_after needs one value for each argument");
  if (kit_count(after) > 0 && !kit_is_same_value(args, after)) kit_put_json(event, "args", after);
  kit_free_json(after);
}

static kit_status kit_functions_command(void* game, const char* op, const kit_json* params) {
  kit_functions* functions = (kit_functions*)game;
  const kit_function* function = kit_find_function(functions->table, op);
  if (!function) return KIT_FAILED;
  const kit_json* args = kit_find(params, "args");
  if (kit_type_of(args) != KIT_ARRAY && kit_type_of(args) != KIT_NULL) return kit_fail("args must be a list");
  kit_writer* event = kit_new_writer();
  kit_writer* result = kit_new_writer();
  result->root = "/result";
  kit_put_string(event, "op", op);
  const bool threw = kit_throws(function, args, result);
  if (threw)
    kit_put_bool(event, "threw", true);
  else if (result->text.size == 0 && kit_is_sound(result))
    kit_put_null(event, "result");
  else if (kit_seal_or_fail(result))
    kit_put_raw(event, "result", kit_string(&result->text));
  kit_free_writer(result);
  kit_put_changed_args(event, args);
  if (!kit_failed() && kit_seal_or_fail(event)) {
    if (functions->events.size > 0) kit_append_char(&functions->events, ',');
    kit_append(&functions->events, event->text.bytes, event->text.size);
  }
  kit_free_writer(event);
  return threw ? kit_refuse("threw") : kit_verdict;
}

static kit_status kit_functions_new_game(void* game, const kit_json* options) {
  (void)options;
  ((kit_functions*)game)->events.size = 0;
  return KIT_OK;
}

static kit_status kit_functions_tick(void* game, double dt, const kit_json* input) {
  (void)game;
  (void)dt;
  (void)input;
  return KIT_OK;
}

static kit_status kit_functions_checkpoint(void* game, kit_writer* views) {
  kit_buffer* events = &((kit_functions*)game)->events;
  if (kit_begin_value(views, "events")) kit_append_format(&views->text, "[%s]", kit_string(events));
  events->size = 0;
  return KIT_OK;
}

void kit_serve_functions(const kit_function* table) {
  kit_functions functions = {table, {NULL, 0, 0}};
  kit_engine engine;
  memset(&engine, 0, sizeof engine);
  engine.name = "functions-c";
  engine.game = &functions;
  engine.new_game = kit_functions_new_game;
  engine.command = kit_functions_command;
  engine.tick = kit_functions_tick;
  engine.checkpoint = kit_functions_checkpoint;
  kit_serve(&engine);
  free(functions.events.bytes);
}

// ---- Recording

/// A channel that has had items at one of the recorder's own looks.
typedef struct kit_channel {
  struct kit_channel* next;
  kit_buffer name;
  bool is_stream;
  /// The text of a list or a string, or nothing.
  kit_buffer held;
} kit_channel;

typedef struct {
  /// What the game calls.
  kit_engine wrapper;
  kit_engine wrapped;
  int every;
  uint64_t steps_since_views;
  bool is_look_due;
  kit_channel* channels;
  kit_buffer path;
  /// NULL once recording has stopped.
  FILE* file;
} kit_recorder;

static void kit_complain(const kit_recorder* recorder, const char* why) {
  fprintf(stderr, "stopped recording to %s: %s\n", kit_string(&recorder->path), why);
}

/// Closes the log. `why` is NULL unless something has gone wrong.
static void kit_stop_recording(kit_recorder* recorder, const char* why) {
  if (!recorder->file) return;
  if (why) kit_complain(recorder, why);
  if (fclose(recorder->file) != 0 && !why) kit_complain(recorder, strerror(errno));
  recorder->file = NULL;
}

/// A writer for params or a result, which ignores them if recording has stopped.
static kit_writer* kit_new_part(const kit_recorder* recorder, const char* root) {
  kit_writer* part = recorder->file ? kit_new_writer() : NULL;
  if (part) part->root = root;
  return part;
}

/// Frees the text. Nothing waits in a buffer, so a call that kills the process is the log's last, unclosed line.
static void kit_log_text(kit_recorder* recorder, kit_buffer* text) {
  const bool is_written =
      fwrite(text->bytes, 1, text->size, recorder->file) == text->size && fflush(recorder->file) == 0;
  if (!is_written) kit_stop_recording(recorder, strerror(errno));
  free(text->bytes);
}

/// Starts a line, and frees `params`.
static void kit_log_request(kit_recorder* recorder, const char* method, kit_writer* params) {
  if (params && !kit_seal(params)) kit_stop_recording(recorder, kit_string(&params->mistake));
  if (params && recorder->file) {
    kit_buffer text = {NULL, 0, 0};
    kit_append_format(&text, "{\"method\":\"%s\",\"params\":", method);
    kit_append_as_given(&text, params);
    kit_log_text(recorder, &text);
  }
  kit_free_writer(params);
}

/// Ends a line, and frees `result`, which is NULL if the call has none.
static void kit_log_result(kit_recorder* recorder, kit_writer* result) {
  if (recorder->file) {
    kit_buffer text = {NULL, 0, 0};
    if (result && kit_seal(result)) {
      kit_append_string(&text, ",\"result\":");
      kit_append(&text, result->text.bytes, result->text.size);
    }
    kit_append_string(&text, "}\n");
    kit_log_text(recorder, &text);
    if (result && !kit_is_sound(result)) kit_stop_recording(recorder, kit_string(&result->mistake));
  }
  kit_free_writer(result);
}

static void kit_log_outcome(kit_recorder* recorder, bool is_step) {
  const bool has_result = kit_verdict == KIT_REFUSED || (kit_verdict == KIT_OK && !is_step);
  kit_writer* result = has_result ? kit_new_part(recorder, "/result") : NULL;
  kit_put_outcome(result);
  kit_log_result(recorder, result);
}

static kit_status kit_logged_checkpoint(void* game, kit_writer* views) {
  kit_recorder* recorder = (kit_recorder*)game;
  recorder->steps_since_views = 0;
  recorder->is_look_due = false;
  kit_log_request(recorder, "checkpoint", kit_new_part(recorder, ""));
  kit_writer* result = kit_call_checkpoint(&recorder->wrapped, views) == KIT_OK ? kit_new_part(recorder, "") : NULL;
  kit_put_checkpoint(result, views);
  kit_log_result(recorder, result);
  return kit_verdict;
}

static bool kit_has_items(const kit_json* view) {
  return (kit_type_of(view) == KIT_ARRAY || kit_type_of(view) == KIT_STRING) && view->size > 0;
}

/// Adds a stream's later items to the text of those that are held.
static void kit_join(kit_buffer* held, const kit_json* view) {
  if (!kit_has_items(view)) return;
  kit_writer* later = kit_new_writer();
  kit_put_json(later, NULL, view);
  if (kit_string(held)[0] != later->text.bytes[0]) held->size = 0;
  const size_t opener_size = held->size > 0 ? 1 : 0;
  held->size -= opener_size; // Its closer is as long.
  if (opener_size > 0 && view->type == KIT_ARRAY) kit_append_char(held, ',');
  kit_append(held, later->text.bytes + opener_size, later->text.size - opener_size);
  kit_free_writer(later);
}

static kit_channel* kit_find_channel(const kit_recorder* recorder, const char* name) {
  kit_channel* channel = recorder->channels;
  while (channel && strcmp(kit_string(&channel->name), name) != 0) channel = channel->next;
  return channel;
}

static void kit_look(kit_recorder* recorder) {
  kit_engine logged = recorder->wrapper;
  logged.checkpoint = kit_logged_checkpoint;
  kit_json* views = NULL;
  kit_json* again = NULL;
  kit_checkpoint(&logged, &views);
  for (size_t index = 0; index < kit_count(views); index++) {
    const kit_json* view = &views->items[index];
    if (!kit_has_items(view)) continue;
    kit_channel* channel = kit_find_channel(recorder, view->key);
    if (!channel) {
      if (!again && !kit_failed()) kit_checkpoint(&recorder->wrapped, &again);
      channel = (kit_channel*)kit_allocated(calloc(1, sizeof(kit_channel)));
      kit_append_string(&channel->name, view->key);
      channel->is_stream = again && !kit_has_items(kit_find(again, view->key));
      channel->next = recorder->channels;
      recorder->channels = channel;
    }
    if (channel->is_stream) kit_join(&channel->held, view);
  }
  kit_free_json(views);
  kit_free_json(again);
}

/// A fault in the recorder's own look stops the recording, and is not the game's.
static void kit_look_if_due(kit_recorder* recorder) {
  if (!recorder->is_look_due || recorder->every <= 0 || !recorder->file) return;
  kit_look(recorder);
  if (kit_failed()) kit_stop_recording(recorder, kit_reason());
  kit_verdict = KIT_OK;
}

static kit_status kit_recorded_checkpoint(void* game, kit_writer* views) {
  kit_recorder* recorder = (kit_recorder*)game;
  const kit_channel* holding = recorder->channels;
  while (holding && holding->held.size == 0) holding = holding->next;
  if (!holding) return kit_logged_checkpoint(recorder, views);
  kit_writer* fresh = kit_new_views();
  kit_json* taken =
      kit_logged_checkpoint(recorder, fresh) == KIT_OK ? kit_parse(fresh->text.bytes, fresh->text.size) : NULL;
  for (size_t index = 0; index < kit_count(taken); index++) {
    const kit_json* view = &taken->items[index];
    kit_channel* channel = kit_find_channel(recorder, view->key);
    if (channel && channel->held.size > 0)
      kit_join(&channel->held, view);
    else
      kit_put_json(views, view->key, view);
  }
  for (kit_channel* channel = recorder->channels; taken && channel; channel = channel->next) {
    if (channel->held.size > 0) kit_put_raw(views, kit_string(&channel->name), channel->held.bytes);
    channel->held.size = 0;
  }
  kit_append(&views->caveats, fresh->caveats.bytes, fresh->caveats.size);
  kit_free_json(taken);
  kit_free_writer(fresh);
  return kit_verdict;
}

/// Takes a look that is due, and gives a writer for the params of the game's call.
static kit_writer* kit_new_params(kit_recorder* recorder) {
  kit_look_if_due(recorder);
  return kit_new_part(recorder, "/params");
}

static kit_status kit_end_start(kit_recorder* recorder) {
  kit_log_outcome(recorder, false);
  if (kit_verdict != KIT_OK) return kit_verdict;
  for (kit_channel* channel = recorder->channels; channel; channel = channel->next) channel->held.size = 0;
  recorder->is_look_due = true;
  return KIT_OK;
}

static kit_status kit_recorded_new_game(void* game, const kit_json* options) {
  kit_recorder* recorder = (kit_recorder*)game;
  kit_writer* params = kit_new_params(recorder);
  kit_put_json(params, "options", options);
  kit_log_request(recorder, "newGame", params);
  kit_call_new_game(&recorder->wrapped, options);
  return kit_end_start(recorder);
}

static kit_status kit_recorded_load(void* game, const void* data, size_t size, const char* name,
                                    const kit_json* options) {
  kit_recorder* recorder = (kit_recorder*)game;
  kit_writer* params = kit_new_params(recorder);
  kit_put_base64(params, "data", data, size);
  kit_put_string(params, "name", name);
  kit_put_json(params, "options", options);
  kit_log_request(recorder, "load", params);
  kit_call_load(&recorder->wrapped, data, size, name, options);
  return kit_end_start(recorder);
}

static kit_status kit_recorded_command(void* game, const char* op, const kit_json* args) {
  kit_recorder* recorder = (kit_recorder*)game;
  kit_writer* params = kit_new_params(recorder);
  kit_put_string(params, "op", op);
  kit_put_json(params, "args", args);
  kit_log_request(recorder, "command", params);
  kit_call_command(&recorder->wrapped, op, args);
  kit_log_outcome(recorder, false);
  return kit_verdict;
}

static kit_status kit_recorded_tick(void* game, double dt, const kit_json* input) {
  kit_recorder* recorder = (kit_recorder*)game;
  kit_writer* params = kit_new_params(recorder);
  kit_put_exact(params, "dt", kit_exact_double(dt));
  kit_put_raw(params, "times", "1");
  if (input) kit_put_json(params, "input", input);
  kit_log_request(recorder, "tick", params);
  kit_call_tick(&recorder->wrapped, dt, input);
  kit_log_outcome(recorder, true);
  if (kit_verdict == KIT_OK && ++recorder->steps_since_views >= (uint64_t)recorder->every) recorder->is_look_due = true;
  return kit_verdict;
}

static kit_status kit_recorded_save(void* game, kit_buffer* data) {
  const kit_engine* wrapped = &((kit_recorder*)game)->wrapped;
  return wrapped->save(wrapped->game, data);
}

static kit_status kit_recorded_screenshot(void* game, kit_buffer* picture, const char** media_type) {
  const kit_engine* wrapped = &((kit_recorder*)game)->wrapped;
  return wrapped->screenshot(wrapped->game, picture, media_type);
}

/// Renames an earlier play.jsonl to the first of play.1.jsonl, play.2.jsonl and so on that is free. Gives 0 or an
/// errno.
static int kit_set_aside(const char* path) {
  if (!kit_is_filled_file(path)) return 0;
  const char* extension = strrchr(path, '.');
  const bool is_extension = extension && extension > path && !strpbrk(extension - 1, "/\\");
  if (!is_extension) extension = path + strlen(path);
  kit_buffer aside = {NULL, 0, 0};
  int error = EEXIST;
  for (int number = 1; error == EEXIST; number++) {
    aside.size = 0;
    kit_append_format(&aside, "%.*s.%d%s", (int)(extension - path), path, number, extension);
    error = kit_rename_to_free(path, kit_string(&aside));
  }
  free(aside.bytes);
  return error;
}

kit_engine* kit_record(const kit_engine* engine, const char* path, int every) {
  kit_recorder* recorder = (kit_recorder*)kit_allocated(calloc(1, sizeof(kit_recorder)));
  kit_engine* wrapper = &recorder->wrapper;
  *wrapper = recorder->wrapped = *engine;
  wrapper->game = recorder;
  if (engine->new_game) wrapper->new_game = kit_recorded_new_game;
  if (engine->command) wrapper->command = kit_recorded_command;
  wrapper->tick = kit_recorded_tick; // Always, for it is how kit_close knows a recorder.
  if (engine->checkpoint) wrapper->checkpoint = kit_recorded_checkpoint;
  if (engine->load) wrapper->load = kit_recorded_load;
  if (engine->save) wrapper->save = kit_recorded_save;
  if (engine->screenshot) wrapper->screenshot = kit_recorded_screenshot;
  recorder->every = every;
  kit_append_string(&recorder->path, path);
  const int error = kit_set_aside(path);
  if (error == 0) recorder->file = fopen(path, "wb");
  if (!recorder->file) kit_complain(recorder, strerror(error != 0 ? error : errno));
  return wrapper;
}

void kit_close(kit_engine* wrapper) {
  if (!wrapper || wrapper->tick != kit_recorded_tick) return;
  kit_recorder* recorder = (kit_recorder*)wrapper->game;
  if (recorder->steps_since_views > 0) recorder->is_look_due = true;
  kit_look_if_due(recorder);
  kit_stop_recording(recorder, NULL);
  while (recorder->channels) {
    kit_channel* channel = recorder->channels;
    recorder->channels = channel->next;
    free(channel->name.bytes);
    free(channel->held.bytes);
    free(channel);
  }
  free(recorder->path.bytes);
  free(recorder);
}

#ifdef _MSC_VER
#pragma warning(pop)
#endif
#endif
