/* What a traced C or C++ file calls; see ../README.md. It needs GCC or Clang.
   In C it includes nothing, so that the file's own feature macros still come before any system header. */
#ifndef HARNESS_TRACE_H
#define HARNESS_TRACE_H
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif
/* Whether a value of this site is to be written. `way` tells the two outcomes of a condition apart. */
int harness_wants(int site, int way);
void harness_write(int site, const char* value);
/* `kind` is 'i', 'u', 'f', 'b' or 'p', and anything else for what is not shown. `text` has room for 32 bytes. */
const char* harness_shown(char kind, const void* value, unsigned long size, char* text);
int harness_enter(int site);
void harness_leave(const int* from);
void harness_at(int site);
int harness_test(int site, int holds);
#ifdef __cplusplus
}
#endif

#define HARNESS_FRAME(site)                                                                                            \
  const int harness_from __attribute__((cleanup(harness_leave), unused)) = harness_enter(site);
#define HARNESS_TEST(site, ...) harness_test(site, (__VA_ARGS__) ? 1 : 0)
#define HARNESS_RESULT(site, type, ...)                                                                                \
  __extension__({                                                                                                      \
    type harness_result = (__VA_ARGS__);                                                                               \
    HARNESS_SEE(site, harness_result);                                                                                 \
    harness_result;                                                                                                    \
  })

#ifndef __cplusplus

/* The last case asks the compiler for the class of the type, of which 5 is a pointer's. */
#define HARNESS_KIND(value)                                                                                            \
  _Generic(value, _Bool                                                                                                \
           : 'b', char                                                                                                 \
           : 'i', signed char                                                                                          \
           : 'i', short                                                                                                \
           : 'i', int                                                                                                  \
           : 'i', long                                                                                                 \
           : 'i', long long                                                                                            \
           : 'i', unsigned char                                                                                        \
           : 'u', unsigned short                                                                                       \
           : 'u', unsigned                                                                                             \
           : 'u', unsigned long                                                                                        \
           : 'u', unsigned long long                                                                                   \
           : 'u', float                                                                                                \
           : 'f', double                                                                                               \
           : 'f', default                                                                                              \
           : __builtin_classify_type(value) == 5 ? 'p' : '?')
#define HARNESS_VALUE(site, ...)                                                                                       \
  __extension__({                                                                                                      \
    __auto_type harness_value = ((void)0, __VA_ARGS__);                                                                \
    char harness_text[32];                                                                                             \
    if (harness_wants(site, 0))                                                                                        \
      harness_write(site,                                                                                              \
                    harness_shown(HARNESS_KIND(harness_value), &harness_value, sizeof harness_value, harness_text));   \
    harness_value;                                                                                                     \
  })

#else
extern "C++" {
#include <string>
#include <type_traits>
#include <vector>

namespace harness_trace {

template <class T> std::string look(const T& value) {
  const char kind = std::is_same<T, bool>::value                           ? 'b'
                    : std::is_floating_point<T>::value                     ? 'f'
                    : std::is_unsigned<T>::value                           ? 'u'
                    : std::is_pointer<T>::value                            ? 'p'
                    : std::is_integral<T>::value || std::is_enum<T>::value ? 'i'
                                                                           : '?';
  char text[32];
  return harness_shown(kind, (const void*)__builtin_addressof(value), sizeof value, text);
}

inline std::string look(const std::string& whole) {
  const auto size = whole.size();
  const std::string text =
      size > 64 ? whole.substr(0, 48) + "\xE2\x80\xA6" + whole.substr(size - 16) + "\xE2\x80\xA6" + std::to_string(size)
                : whole;
  std::string quoted = "\"";
  for (const char one : text) quoted += one == '\n' ? "\\n" : one == 0 ? "\\0" : std::string(1, one);
  return quoted + '"';
}

template <class T> std::string look(const std::vector<T>& items) {
  std::string text = "[";
  for (size_t i = 0; i < items.size() && i < 8; i++) text += (i > 0 ? "," : "") + harness_trace::look(items[i]);
  return text + (items.size() > 8 ? ",+" + std::to_string(items.size() - 8) : "") + "]";
}

template <class T> T&& value(int site, T&& given) {
  if (harness_wants(site, 0)) harness_write(site, harness_trace::look(given).c_str());
  return static_cast<T&&>(given);
}

} // namespace harness_trace
}
#define HARNESS_VALUE(site, ...) ::harness_trace::value(site, (__VA_ARGS__))
#endif

#define HARNESS_SEE(site, ...) (void)HARNESS_VALUE(site, __VA_ARGS__)
#endif
