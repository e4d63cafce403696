// The engine-harness protocol loop, in one C++17 header. Derive from `kit::Engine` and pass one to `kit::serve`.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <fstream>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <locale>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <valarray>
#include <vector>

// All that differs by platform is in this block. Define KIT_NO_SOCKET to leave out the socket headers. That is done for
// you where <windows.h> has already brought in Winsock 1, which clashes with them.
#if !defined(KIT_NO_SOCKET) && defined(_WINSOCKAPI_) && !defined(_WINSOCK2API_)
#define KIT_NO_SOCKET
#endif

#ifdef _WIN32
#include <io.h>

namespace kit::detail::platform {
/// Gives the real stdout, and points everyone else's at stderr.
inline std::FILE* take_stdout() {
  std::FILE* wire = _fdopen(_dup(1), "wb");
  return _dup2(2, 1) == -1 ? nullptr : wire;
}
inline void unset_variable(const char* name) { _putenv_s(name, ""); }
} // namespace kit::detail::platform

#ifndef KIT_NO_SOCKET
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <winsock2.h>
#include <ws2tcpip.h>
#ifdef _MSC_VER
#pragma comment(lib, "ws2_32")
#endif

namespace kit::detail::platform {
using Socket = SOCKET;
inline void start_sockets() {
  WSADATA unused;
  WSAStartup(MAKEWORD(2, 2), &unused);
}
inline Socket open_socket(int family) {
  return WSASocketW(family, SOCK_STREAM, 0, nullptr, 0, WSA_FLAG_NO_HANDLE_INHERIT);
}
inline int send_some(Socket wire, std::string_view text) {
  return ::send(wire, text.data(), static_cast<int>(text.size()), 0);
}
inline int socket_error() { return WSAGetLastError(); }
inline void close_socket(Socket wire) { closesocket(wire); }
} // namespace kit::detail::platform
#endif

#else
#include <unistd.h>

namespace kit::detail::platform {
/// Gives the real stdout, and points everyone else's at stderr.
inline std::FILE* take_stdout() {
  std::FILE* wire = fdopen(dup(1), "wb");
  return dup2(2, 1) == -1 ? nullptr : wire;
}
inline void unset_variable(const char* name) { unsetenv(name); }
} // namespace kit::detail::platform

#ifndef KIT_NO_SOCKET
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace kit::detail::platform {
using Socket = int;
inline void start_sockets() {}
inline Socket open_socket(int family) {
  const Socket wire = ::socket(family, SOCK_STREAM, 0);
  fcntl(wire, F_SETFD, FD_CLOEXEC);
  return wire;
}
inline ssize_t send_some(Socket wire, std::string_view text) {
  return ::send(wire, text.data(), text.size(), MSG_NOSIGNAL);
}
inline int socket_error() { return errno; }
inline void close_socket(Socket wire) { close(wire); }
} // namespace kit::detail::platform
#endif
#endif

/// Gives a struct its JSON form, as nlohmann's own macro does, but does not compile while a field is left out.
/// That includes a field of a derived struct, which would otherwise be written as its base. A cycle is an error.
#define KIT_FIELDS(Type, ...)                                                                                          \
  [[maybe_unused]] inline const Type* kit_type_with_fields(const Type* kit_value) { return kit_value; }                \
  template <class KitJson> void to_json(KitJson& nlohmann_json_j, const Type& nlohmann_json_t) {                       \
    const ::kit::detail::Level kit_level;                                                                              \
    if (!kit_level.may_write(nlohmann_json_j)) return;                                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))                                           \
  }                                                                                                                    \
  template <class KitJson> void from_json(const KitJson& nlohmann_json_j, Type& nlohmann_json_t) {                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))                                         \
  }                                                                                                                    \
  inline void kit_fields_must_name_every_field(const Type& kit_value) {                                                \
    [[maybe_unused]] const auto& [__VA_ARGS__] = kit_value;                                                            \
  }                                                                                                                    \
  template <class KitJson, class KitDerived,                                                                           \
            std::enable_if_t<std::is_base_of_v<Type, KitDerived> && !std::is_same_v<Type, KitDerived>, int> = 0>       \
  void to_json(KitJson& kit_json, const KitDerived& kit_derived_needs_its_own_to_json) {                               \
    [[maybe_unused]] const auto& [__VA_ARGS__] = kit_derived_needs_its_own_to_json;                                    \
    to_json(kit_json, static_cast<const Type&>(kit_derived_needs_its_own_to_json));                                    \
  }

// What nlohmann/json would drop in silence as it makes a Json. The checks hold wherever this header is included.
namespace kit::detail {

/// Starts a string that stands for a value that cannot be written, and says why. A to_json does not know its own path,
/// but this is not UTF-8, so `dump` fails, and the kit then looks for it.
inline constexpr std::string_view loss_mark = "\xff"
                                              "kit: ";

inline std::string loss(std::string_view why) { return std::string(loss_mark).append(why); }

inline constexpr std::string_view cycle_loss =
    "this is a cycle, or nests too deeply; write an id in place of the way back";

/// Counts the structs that are being written, one inside another.
class Level {
  static constexpr int max_depth = 500;
  static inline thread_local int depth = 0;
  static inline thread_local bool has_given_up = false;

public:
  Level() { depth++; }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;
  ~Level() {
    if (--depth == 0) has_given_up = false;
  }

  /// Once too deep it stops for good, as a cycle with branches would otherwise never end.
  template <class AnyJson> bool may_write(AnyJson& json) const {
    if (depth > max_depth && !std::exchange(has_given_up, true)) json[loss(cycle_loss)] = nullptr;
    return !has_given_up;
  }
};

struct Stock {};
/// nlohmann's own serializer, whatever has been specialized for the type.
template <class Value> using StockSerializer = nlohmann::adl_serializer<Value, Stock>;

namespace lookup {
/// Only a to_json that is written for the very type is a better match than this.
template <class AnyJson, class Value> Stock to_json(AnyJson&, const Value&);
template <class Value> using Found = decltype(to_json(std::declval<nlohmann::json&>(), std::declval<const Value&>()));
} // namespace lookup

template <class Value, class = void> inline constexpr bool has_own_to_json = false;
template <class Value>
inline constexpr bool has_own_to_json<Value, std::void_t<lookup::Found<Value>>> =
    !std::is_same_v<lookup::Found<Value>, Stock>;

template <template <class...> class Container> struct Family {
  template <class... Parts> static const Container<Parts...>* base(const Container<Parts...>*);
};

template <template <class...> class... Containers> struct Families : Family<Containers>... {
  using Family<Containers>::base...;
  template <class Item, std::size_t Size> static const std::array<Item, Size>* base(const std::array<Item, Size>*);
};

using Standard = Families<std::vector, std::deque, std::list, std::forward_list, std::valarray, std::basic_string,
                          std::set, std::multiset, std::unordered_set, std::unordered_multiset, std::map, std::multimap,
                          std::unordered_map, std::unordered_multimap, std::pair, std::tuple, nlohmann::ordered_map,
                          nlohmann::byte_container_with_subtype>;

/// The standard container that a type is, or derives from.
template <class Value>
using StandardBase = std::remove_pointer_t<decltype(Standard::base(std::declval<const Value*>()))>;
template <class Value> using Iterator = decltype(std::declval<const Value&>().begin());

template <template <class> class Trait, class Value, class = void> inline constexpr bool has = false;
template <template <class> class Trait, class Value>
inline constexpr bool has<Trait, Value, std::void_t<Trait<Value>>> = true;

template <class Value> using Item = typename std::iterator_traits<Iterator<Value>>::value_type;
template <class Value>
using StorableItem = std::enable_if_t<std::is_object_v<Item<Value>> && !std::is_abstract_v<Item<Value>> &&
                                      std::is_same_v<Item<Value>, std::decay_t<Item<Value>>>>;
template <class Value> using TwoFields = decltype(Value{{}, {}});
template <class Value>
using MapOf = std::map<std::remove_const_t<typename Item<Value>::first_type>, typename Item<Value>::second_type>;

template <class Value, class Container> constexpr bool is_larger_than() {
  return sizeof(Value) > sizeof(Container) + (std::is_polymorphic_v<Value> ? sizeof(void*) : 0);
}

template <class Value, class Container> constexpr bool wraps_more_than() {
  return std::is_same_v<Iterator<Value>, typename Container::const_iterator> && is_larger_than<Value, Container>();
}

/// C++17 cannot list a class's fields, but its size shows that it holds more than its container.
template <class Value> constexpr bool has_fields_beside_items() {
  if constexpr (has<StandardBase, Value>) {
    if constexpr (std::is_same_v<const Value, StandardBase<Value>>)
      return false;
    else
      return is_larger_than<Value, StandardBase<Value>>();
  } else if constexpr (!has<StorableItem, Value>) {
    return false;
  } else if constexpr (std::is_aggregate_v<Value>) {
    return has<TwoFields, Value>;
  } else if constexpr (has<MapOf, Value>) {
    return wraps_more_than<Value, MapOf<Value>>() || wraps_more_than<Value, std::vector<Item<Value>>>();
  } else {
    return wraps_more_than<Value, std::vector<Item<Value>>>() || wraps_more_than<Value, std::deque<Item<Value>>>() ||
           wraps_more_than<Value, std::list<Item<Value>>>();
  }
}

template <class Value>
using TypeWithFields = std::remove_pointer_t<decltype(kit_type_with_fields(std::declval<const Value*>()))>;

template <class Value> constexpr bool may_be_derived() {
  if constexpr (has<TypeWithFields, Value>)
    return std::is_polymorphic_v<Value> && !has_fields_beside_items<Value>();
  else
    return false;
}

template <class Map> struct MultimapSerializer : StockSerializer<Map> {
  template <class AnyJson>
  static auto to_json(AnyJson& json, const Map& map) -> decltype(StockSerializer<Map>::to_json(json, map)) {
    StockSerializer<Map>::to_json(json, map);
    if (!has_own_to_json<Map> && json.size() != map.size())
      json = loss("this multimap has a key twice; copy it into a std::vector of pairs");
  }
};

} // namespace kit::detail

namespace nlohmann {

template <class Value>
struct adl_serializer<Value, std::enable_if_t<kit::detail::has_fields_beside_items<Value>()>>
    : kit::detail::StockSerializer<Value> {
  template <class AnyJson>
  static auto to_json(AnyJson& out, const Value& value)
      -> decltype(kit::detail::StockSerializer<Value>::to_json(out, value)) {
    static_assert(kit::detail::has_own_to_json<Value>,
                  "the other fields of this container would be lost, as only its items are written; give it a to_json");
    kit::detail::StockSerializer<Value>::to_json(out, value);
  }
};

#if defined(__cpp_rtti) || defined(_CPPRTTI)
template <class Value>
struct adl_serializer<Value, std::enable_if_t<kit::detail::may_be_derived<Value>()>>
    : kit::detail::StockSerializer<Value> {
  template <class AnyJson> static void to_json(AnyJson& out, const Value& value) {
    using namespace kit::detail;
    StockSerializer<Value>::to_json(out, value);
    constexpr bool goes_by_fields = std::is_same_v<const Value, TypeWithFields<Value>> || !has_own_to_json<Value>;
    if (goes_by_fields && typeid(value) != typeid(Value))
      out[loss("this object would be written as its base type, without its own fields; write it from a virtual method, "
               "where to_json(json, static_cast<const Base&>(*this)) gives the base's")] = nullptr;
  }
};
#endif

template <class Key, class Item, class... Rest>
struct adl_serializer<std::multimap<Key, Item, Rest...>>
    : kit::detail::MultimapSerializer<std::multimap<Key, Item, Rest...>> {};

template <class Key, class Item, class... Rest>
struct adl_serializer<std::unordered_multimap<Key, Item, Rest...>>
    : kit::detail::MultimapSerializer<std::unordered_multimap<Key, Item, Rest...>> {};

/// One that no double stands for is a string of its digits.
template <> struct adl_serializer<long double> {
  template <class AnyJson> static void to_json(AnyJson& out, long double value) {
    const bool is_in_range = std::fabs(value) <= std::numeric_limits<double>::max();
    if (!std::isfinite(value) || (is_in_range && static_cast<double>(value) == value)) {
      out = static_cast<double>(value);
      return;
    }
    std::ostringstream digits;
    digits.imbue(std::locale::classic());
    digits.precision(std::numeric_limits<long double>::max_digits10);
    digits << value;
    out = digits.str();
  }

  template <class AnyJson> static void from_json(const AnyJson& in, long double& value) {
    std::istringstream digits(in.is_string() ? in.template get<std::string>() : "");
    digits.imbue(std::locale::classic());
    if (!(digits >> value) || !digits.eof()) ::nlohmann::from_json(in, value);
  }
};

#ifdef __SIZEOF_INT128__
template <class Value>
struct adl_serializer<Value, std::enable_if_t<std::is_same_v<Value, __int128_t> || std::is_same_v<Value, __uint128_t>>>
    : kit::detail::StockSerializer<Value> {
  template <class AnyJson> static void to_json(AnyJson& out, Value value) {
    if (value == static_cast<Value>(static_cast<std::uint64_t>(value)))
      out = static_cast<std::uint64_t>(value);
    else if (value < 1 && value == static_cast<Value>(static_cast<std::int64_t>(value)))
      out = static_cast<std::int64_t>(value);
    else
      out = kit::detail::loss("this integer has over 64 bits; write it as its two halves");
  }
};
#endif

} // namespace nlohmann

namespace kit {

using Json = nlohmann::json;

/// Thrown by `new_game`, `load`, `command` or `tick` when the game's rules say no. Its message is the reason.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Info {
  std::string name;
  std::string version;
  /// The version of the suite that this engine claims to match.
  std::optional<std::string> implements = {};
  /// What scenarios may list in `requires`. Leave it out to claim everything.
  std::optional<std::vector<std::string>> features = {};
};

struct Checkpoint {
  Json::object_t views;
  std::vector<std::string> caveats = {};
};

struct Screenshot {
  std::string media_type;
  std::string data;
};

/// A place in the source. As a default argument, `Site::here()` is the place of the call.
struct Site {
  const char* file;
  int line;

  static constexpr Site here(const char* file_name = __builtin_FILE(), int line_number = __builtin_LINE()) {
    return {file_name, line_number};
  }
};

namespace detail {
struct Declined {};
} // namespace detail

/// A deterministic engine. Throw a `Refusal` to say no; any other exception is a fault.
class Engine {
public:
  virtual ~Engine() = default;
  /// Replaces the whole game, undrained output included.
  virtual void new_game(const Json& options) = 0;
  virtual void command(const std::string& op, const Json& args) = 0;
  /// Advances one step. `input` is null unless the scenario gives one.
  virtual void tick(double dt, const Json& input) = 0;
  /// Gives the views to compare. It changes nothing, except that it drains the streams.
  virtual Checkpoint checkpoint() = 0;
  /// Optional: replaces the whole game with a save. `name` is a fixture's file name, and empty on a reload.
  virtual void load(const std::string& /*data*/, const std::string& /*name*/, const Json& /*options*/) {
    throw detail::Declined{};
  }
  /// Optional: gives the bytes that `load` accepts.
  virtual std::string save() { throw detail::Declined{}; }
  /// Optional: draws the game, for people to look at.
  virtual Screenshot screenshot() { throw detail::Declined{}; }
};

namespace detail {

inline constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char byte : bytes) {
    bits = bits << 8 | static_cast<unsigned char>(byte);
    for (count += 8; count >= 6; count -= 6) text += base64_digits[bits >> (count - 6) & 63];
  }
  if (count > 0) text += base64_digits[bits << (6 - count) & 63];
  return text.append((4 - text.size() % 4) % 4, '=');
}

inline std::string from_base64(std::string_view text) {
  std::string bytes;
  std::uint32_t bits = 0;
  int count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    const auto value = base64_digits.find(digit);
    if (value == std::string_view::npos) throw std::invalid_argument("data is not base64");
    bits = bits << 6 | static_cast<std::uint32_t>(value);
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count & 255);
  }
  return bytes;
}

/// Rewrites what nlohmann/json would print as null, or the harness could not read exactly.
inline void make_exact(Json& value) {
  constexpr std::int64_t max_exact = std::int64_t{1} << 53;
  if (value.is_structured()) {
    for (Json& member : value) make_exact(member);
  } else if (value.is_binary()) {
    const Json::binary_t& bytes = value.get_binary();
    value = bytes.has_subtype() ? Json(loss("the subtype of these bytes would be lost; write it beside them"))
                                : Json(Json::array_t(bytes.begin(), bytes.end()));
  } else if (value.is_number_float()) {
    const auto number = value.get<double>();
    if (std::isnan(number)) value = "NaN";
    if (std::isinf(number)) value = number > 0 ? "Infinity" : "-Infinity";
  } else if (value.is_number_unsigned()) {
    if (value.get<std::uint64_t>() > std::uint64_t{max_exact}) value = value.dump();
  } else if (value.is_number_integer()) {
    const auto number = value.get<std::int64_t>();
    if (number < -max_exact || number > max_exact) value = value.dump();
  }
}

inline Json exact(Json value) {
  make_exact(value);
  return value;
}

inline std::optional<std::string> loss_in_text(const std::string& text) {
  if (text.rfind(loss_mark, 0) == 0) return text.substr(loss_mark.size());
  try {
    static_cast<void>(Json(text).dump());
    return std::nullopt;
  } catch (const Json::type_error&) {
    return "this is invalid UTF-8; convert it, or use Json::binary";
  }
}

/// Says why `dump` fails, and leaves the place in `path`.
inline std::optional<std::string> find_loss(const Json& value, std::vector<std::string>& path) {
  if (value.is_string()) return loss_in_text(value.get_ref<const std::string&>());
  if (!value.is_structured()) return std::nullopt;
  for (const auto& member : value.items()) {
    if (auto why = loss_in_text(member.key())) return why;
    path.push_back(member.key());
    if (auto why = find_loss(member.value(), path)) return why;
    path.pop_back();
  }
  return std::nullopt;
}

/// The length of the first round of a path that goes round and round.
inline std::size_t first_round(const std::vector<std::string>& path) {
  for (auto end = path.begin(); end - path.begin() < path.end() - end; ++end)
    for (auto start = path.begin(); start != end; ++start)
      if (std::equal(end, path.end(), start)) return static_cast<std::size_t>(end - path.begin());
  return std::min<std::size_t>(path.size(), 12);
}

/// Writes a value whole, or throws what would be lost and where.
inline std::string written(const Json& value) {
  try {
    return value.dump();
  } catch (const Json::type_error& fault) {
    std::vector<std::string> path;
    const std::string why = find_loss(value, path).value_or(fault.what());
    if (why == cycle_loss) path.resize(first_round(path));
    std::string message;
    for (const std::string& step : path) message.append("/").append(step);
    throw std::invalid_argument(path.empty() ? why : message + ": " + why);
  }
}

inline Json as_result(Checkpoint checkpoint) {
  Json result = {{"views", std::move(checkpoint.views)}};
  if (!checkpoint.caveats.empty()) result["caveats"] = checkpoint.caveats;
  return result;
}

inline constexpr std::size_t max_notes = 100'000;

inline std::atomic<bool> noting = false;

struct Notes {
  std::recursive_mutex lock; // A to_json may itself take a note.
  Json::array_t notes;
  std::uint64_t dropped = 0;
};

inline Notes& kept() {
  static Notes all;
  return all;
}

/// Replaces what is not UTF-8, which would fail the whole reply.
inline Json valid_text(std::string_view text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

template <class Value> Json snapshot(const Value& value) {
  try {
    Json copy = value;
    make_exact(copy);
    static_cast<void>(written(copy)); // Only this finds what cannot be written.
    return copy;
  } catch (const std::exception& fault) {
    return valid_text(std::string("unwritable: ") + fault.what());
  } catch (...) {
    return "unwritable: an exception";
  }
}

template <class Value> void keep(std::string_view name, const Value& value, Site at) {
  const std::lock_guard guard(kept().lock);
  if (kept().notes.size() >= max_notes) {
    kept().dropped++;
    return;
  }
  const Json place = valid_text(at.file + (':' + std::to_string(at.line)));
  kept().notes.push_back({{"name", valid_text(name)}, {"value", snapshot(value)}, {"at", Json::array({place})}});
}

inline Json switch_notes(bool on) {
  const std::lock_guard guard(kept().lock);
  noting = on;
  Json taken = {{"notes", std::exchange(kept().notes, {})}};
  if (const auto dropped = std::exchange(kept().dropped, 0U); dropped > 0) taken["dropped"] = dropped;
  if (on) return nullptr;
  return taken;
}

inline Json outcome(Engine& engine, const std::string& method, Json& params) {
  try {
    if (method == "newGame") {
      engine.new_game(params.at("options"));
    } else if (method == "load") {
      const auto data = from_base64(params.at("data").get<std::string>());
      engine.load(data, params.at("name").get<std::string>(), params.at("options"));
    } else if (method == "command") {
      engine.command(params.at("op").get<std::string>(), params.at("args"));
    } else if (method == "tick") {
      const auto dt = params.at("dt").get<double>();
      const Json& input = params["input"];
      for (auto steps = params.at("times").get<std::int64_t>(); steps > 0; steps--) engine.tick(dt, input);
    } else {
      throw Declined{};
    }
  } catch (const Refusal& refusal) {
    return {{"ok", false}, {"reason", refusal.what()}};
  }
  return {{"ok", true}};
}

inline Json dispatch(Engine& engine, const Info& info, const std::string& method, Json& params) {
  if (method == "initialize") {
    Json about = {{"protocol", 1}, {"name", info.name}, {"version", info.version}, {"pipelining", true}};
    if (info.implements) about["implements"] = *info.implements;
    if (info.features) about["features"] = *info.features;
    return about;
  }
  if (method == "checkpoint") return exact(as_result(engine.checkpoint()));
  if (method == "notes") return switch_notes(params.at("on").get<bool>());
  if (method == "save") return {{"data", to_base64(engine.save())}};
  if (method == "screenshot") {
    const Screenshot picture = engine.screenshot();
    return {{"mediaType", picture.media_type}, {"data", to_base64(picture.data)}};
  }
  return outcome(engine, method, params);
}

inline std::string answer(Engine& engine, const Info& info, const std::string& line) {
  Json id;
  std::string method;
  const auto failure = [&id](int code, const std::string& message) {
    const Json reply = {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}};
    return reply.dump(-1, ' ', false, Json::error_handler_t::replace);
  };
  try {
    Json request = Json::parse(line);
    id = request["id"];
    request.at("method").get_to(method);
    std::string reply = written(dispatch(engine, info, method, request["params"]));
    reply.insert(0, R"({"jsonrpc":"2.0","id":)" + id.dump() + R"(,"result":)") += '}';
    return reply;
  } catch (const Declined&) {
    return failure(-32601, "Method not found: " + method);
  } catch (const std::exception& fault) {
    return failure(method.empty() ? -32700 : -32603, fault.what());
  } catch (...) {
    return failure(-32603, "the engine threw something that is not a std::exception");
  }
}

/// Reads lines with `read_line` until it fails, and gives each reply to `write`.
template <class ReadLine, class Write>
void answer_all(Engine& engine, const Info& info, ReadLine read_line, Write write) {
  for (std::string line; read_line(line);) {
    if (line.empty() || line.front() != '{') continue;
    const std::string reply = answer(engine, info, line) + '\n';
    // The engine's prints must be out before a later request can crash.
    std::fflush(stdout);
    write(reply);
  }
}

inline void serve_stdio(Engine& engine, const Info& info) {
  std::FILE* wire = platform::take_stdout();
  if (wire == nullptr) throw std::runtime_error("cannot take over stdout");
  // Something printed before now may have left its line open.
  std::fputc('\n', wire);
  const auto read_line = [](std::string& line) { return !std::getline(std::cin, line).fail(); };
  answer_all(engine, info, read_line, [wire](const std::string& reply) {
    std::fwrite(reply.data(), 1, reply.size(), wire);
    std::fflush(wire);
  });
  std::fclose(wire);
}

inline std::string take_variable(const char* name) {
  const char* found = std::getenv(name);
  std::string value = found == nullptr ? "" : found;
  platform::unset_variable(name);
  return value;
}

[[noreturn]] inline void cannot_connect(const std::string& address, const std::string& why) {
  std::cerr << "cannot connect to the harness at " << address << " (HARNESS_CONNECT): " << why << '\n';
  std::exit(1);
}

#ifdef KIT_NO_SOCKET
inline void serve_socket(Engine& /*engine*/, const Info& /*info*/, const std::string& address,
                         const std::string& /*token*/) {
  cannot_connect(address, "this engine was built with KIT_NO_SOCKET");
}
#else
inline platform::Socket connect_to(const std::string& address) {
  const auto colon = address.rfind(':');
  if (colon == std::string::npos || colon == 0) cannot_connect(address, "it is not host:port");
  const std::string host = address.front() == '[' ? address.substr(1, colon - 2) : address.substr(0, colon);
  platform::start_sockets();
  addrinfo wanted{};
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  std::string why = "no such host or port";
  if (getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &wanted, &found) != 0) cannot_connect(address, why);
  for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
    const platform::Socket wire = platform::open_socket(next->ai_family);
    if (::connect(wire, next->ai_addr, static_cast<socklen_t>(next->ai_addrlen)) == 0) {
      const int on = 1;
      setsockopt(wire, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
      freeaddrinfo(found);
      return wire;
    }
    why = std::system_category().message(platform::socket_error());
    platform::close_socket(wire);
  }
  freeaddrinfo(found);
  cannot_connect(address, why);
}

inline void serve_socket(Engine& engine, const Info& info, const std::string& address, const std::string& token) {
  const platform::Socket wire = connect_to(address);
  // A debugger's signal may interrupt a call. Any other error is the socket closing.
  const auto is_closed = [](auto count) { return count == 0 || (count < 0 && platform::socket_error() != EINTR); };
  const auto write = [&](std::string_view text) {
    while (!text.empty()) {
      const auto count = platform::send_some(wire, text);
      if (is_closed(count)) return;
      if (count > 0) text.remove_prefix(static_cast<std::size_t>(count));
    }
  };
  std::string unread;
  const auto read_line = [&](std::string& line) {
    for (std::size_t searched = 0;;) {
      if (const auto end = unread.find('\n', searched); end != std::string::npos) {
        line.assign(unread, 0, end);
        unread.erase(0, end + 1);
        return true;
      }
      searched = unread.size();
      char chunk[16384];
      const auto count = ::recv(wire, chunk, sizeof chunk, 0);
      if (is_closed(count)) return false;
      if (count > 0) unread.append(chunk, static_cast<std::size_t>(count));
    }
  };
  write(token + '\n');
  answer_all(engine, info, read_line, write);
  platform::close_socket(wire);
}
#endif

/// Writes params as the engine gets them. Unlike in a view, no number becomes a string.
inline void append_as_given(std::string& text, const Json& value) {
  if (value.is_structured()) {
    text += value.is_object() ? '{' : '[';
    for (auto member = value.begin(); member != value.end(); ++member) {
      if (member != value.begin()) text += ',';
      if (value.is_object()) text += written(member.key()) + ':';
      append_as_given(text, *member);
    }
    text += value.is_object() ? '}' : ']';
  } else if (value.is_number_float() && !std::isfinite(value.get<double>())) {
    text += exact(value).get<std::string>();
  } else {
    text += value.is_binary() ? written(exact(value)) : written(value);
  }
}

/// Renames an earlier play.jsonl to the first of play.1.jsonl, play.2.jsonl and so on that is free.
inline std::error_code set_aside(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) == 0) return {};
  for (int number = 1;; number++) {
    fs::path aside = path;
    (aside.replace_extension() += '.' + std::to_string(number)) += path.extension();
    if (fs::exists(fs::symlink_status(aside, error))) continue;
    fs::rename(path, aside, error);
    return error;
  }
}

/// A file of calls. Its first failure closes it, and throws nothing. Nothing waits in a buffer, so a call that kills
/// the process is its last, unclosed line.
class PlayLog {
  std::string path;
  std::ofstream file;

  static std::string last_error() { return std::generic_category().message(errno); }

  void complain(const std::string& why) const { std::cerr << "stopped recording to " << path << ": " << why << '\n'; }

  void write(const std::string& text) {
    if (is_open() && (file << text).flush().fail()) close(last_error());
  }

public:
  explicit PlayLog(std::string file_path) : path(std::move(file_path)) {
    const std::error_code error = set_aside(path);
    if (!error) file.open(path, std::ios::binary);
    if (!is_open()) complain(error ? error.message() : last_error());
  }

  bool is_open() const { return file.is_open(); }

  void begin(const std::string& method, const Json& params) {
    if (!is_open()) return;
    try {
      std::string request = R"({"method":")" + method + R"(","params":)";
      append_as_given(request, params);
      write(request);
    } catch (const std::exception& fault) {
      close(fault.what());
    }
  }

  void end(Json result = nullptr) {
    if (!is_open()) return;
    try {
      write(result.is_null() ? "}\n" : R"(,"result":)" + written(exact(std::move(result))) + "}\n");
    } catch (const std::exception& fault) {
      write("}\n");
      close(fault.what());
    }
  }

  void close(std::optional<std::string> why = std::nullopt) {
    if (!is_open()) return;
    file.close();
    if (why || file.fail()) complain(why ? *why : last_error());
  }
};

inline bool has_items(const Json& view) {
  if (view.is_string()) return !view.get_ref<const std::string&>().empty();
  return view.is_binary() ? !view.get_binary().empty() : view.is_array() && !view.empty();
}

/// Adds a stream's later items to those that are held.
inline void join(Json& held, Json later) {
  if (!has_items(later)) return;
  if (held.type() != later.type()) {
    held = std::move(later);
  } else if (held.is_string()) {
    held.get_ref<std::string&>() += later.get_ref<const std::string&>();
  } else if (held.is_binary()) {
    held.get_binary().insert(held.get_binary().end(), later.get_binary().begin(), later.get_binary().end());
  } else {
    for (Json& item : later) held.push_back(std::move(item));
  }
}

} // namespace detail

/// Wraps an engine, for a game to call in its place, and writes each call to a play log. The engine must outlive it.
/// It looks at the views after a start and then `every` so many steps, just before the game's next call; 0 is never.
/// What that drains from a stream is handed to the game at its own next checkpoint. An earlier log is set aside.
/// If the log cannot be written, it says so on stderr and the game goes on.
class Recorder final : public Engine {
public:
  Recorder(Engine& engine, const std::string& path, std::int64_t every = 60)
      : wrapped(engine), log(path), steps_between_views(every) {}
  ~Recorder() override { close(); }

  void new_game(const Json& options) override {
    call("newGame", {{"options", or_empty(options)}}, [&] { wrapped.new_game(options); });
    started();
  }

  void load(const std::string& data, const std::string& name, const Json& options) override {
    call("load", {{"data", detail::to_base64(data)}, {"name", name}, {"options", or_empty(options)}},
         [&] { wrapped.load(data, name, options); });
    started();
  }

  void command(const std::string& op, const Json& args) override {
    call("command", {{"op", op}, {"args", or_empty(args)}}, [&] { wrapped.command(op, args); });
  }

  void tick(double dt, const Json& input) override {
    Json params = {{"dt", dt}, {"times", 1}};
    if (!input.is_null()) params["input"] = input;
    call("tick", params, [&] { wrapped.tick(dt, input); });
    if (++steps_since_views >= steps_between_views) is_look_due = true;
  }

  Checkpoint checkpoint() override {
    Checkpoint taken = logged_checkpoint();
    for (auto& [channel, items] : std::exchange(held, {})) {
      detail::join(items, std::move(taken.views[channel]));
      taken.views[channel] = std::move(items);
    }
    return taken;
  }

  std::string save() override { return wrapped.save(); }
  Screenshot screenshot() override { return wrapped.screenshot(); }

  /// Writes the last views, and closes the log, as the destructor does. Later calls only reach the engine.
  void close() {
    if (steps_since_views > 0) is_look_due = true;
    look_if_due();
    log.close();
  }

private:
  Engine& wrapped;
  detail::PlayLog log;
  std::int64_t steps_between_views;
  std::int64_t steps_since_views = 0;
  bool is_look_due = false;
  std::map<std::string, bool> is_stream;
  Json::object_t held;

  /// `{}` makes a null, where the protocol needs an object.
  static Json or_empty(const Json& members) { return members.is_null() ? Json::object() : members; }

  template <class Action> void call(const std::string& method, const Json& params, Action action) {
    look_if_due();
    log.begin(method, params);
    try {
      action();
    } catch (const Refusal& refusal) {
      log.end({{"ok", false}, {"reason", refusal.what()}});
      throw;
    } catch (...) {
      log.end();
      throw;
    }
    log.end(method == "tick" ? Json() : Json{{"ok", true}});
  }

  void started() {
    held.clear();
    is_look_due = true;
  }

  Checkpoint logged_checkpoint() {
    steps_since_views = 0;
    is_look_due = false;
    log.begin("checkpoint", Json::object());
    try {
      Checkpoint taken = wrapped.checkpoint();
      if (log.is_open()) log.end(detail::as_result(taken));
      return taken;
    } catch (...) {
      log.end();
      throw;
    }
  }

  void look() {
    Json::object_t unknown;
    for (auto& [channel, view] : logged_checkpoint().views) {
      if (!detail::has_items(view)) continue;
      if (is_stream.count(channel) == 0)
        unknown[channel] = std::move(view);
      else if (is_stream[channel])
        detail::join(held[channel], std::move(view));
    }
    if (unknown.empty()) return;
    Checkpoint again = wrapped.checkpoint();
    for (auto& [channel, view] : unknown) {
      is_stream[channel] = !detail::has_items(again.views[channel]);
      if (is_stream[channel]) held[channel] = std::move(view);
    }
  }

  /// A fault in the recorder's own look stops the recording, and is not the game's.
  void look_if_due() {
    try {
      if (is_look_due && steps_between_views > 0 && log.is_open()) look();
    } catch (const std::exception& fault) {
      log.close(fault.what());
    } catch (...) {
      log.close("the engine threw something that is not a std::exception");
    }
  }
};

/// Records a value from inside a step, for `harness explain`. It does nothing unless the harness has asked.
/// A helper that calls it can take a `Site` of its own and pass that on, to place the note at the helper's caller.
template <class Value = Json> void note(std::string_view name, const Value& value, Site at = Site::here()) {
  if (detail::noting.load(std::memory_order_relaxed)) detail::keep(name, value, at);
}

/// Answers requests on stdin until it closes. From here on, all that is printed, even with printf, goes to stderr.
/// With HARNESS_CONNECT set it answers on that socket, and leaves stdin and stdout alone.
inline void serve(Engine& engine, const Info& info) {
  const std::string address = detail::take_variable("HARNESS_CONNECT");
  const std::string token = detail::take_variable("HARNESS_TOKEN");
  if (address.empty()) {
    detail::serve_stdio(engine, info);
  } else {
    detail::serve_socket(engine, info, address, token);
  }
}

namespace detail {

/// Whether a value was read as it was sent. nlohmann/json would make an int of 1.5, of true, or of one too large.
inline bool is_faithful(const Json& sent, const Json& read) {
  if (read.is_number_float()) return sent.is_number();
  if (sent.is_object() && read.is_object()) {
    for (const auto& member : sent.items())
      if (read.contains(member.key()) && !is_faithful(member.value(), read[member.key()])) return false;
    return true;
  }
  if (!sent.is_array() || !read.is_array()) return sent.is_string() ? read.is_string() : sent.dump() == read.dump();
  if (std::equal(sent.begin(), sent.end(), read.begin(), read.end(), is_faithful)) return true;
  // A set or a map has an order of its own.
  const auto texts = [](const Json& items) {
    std::set<std::string> all;
    for (const Json& item : items) all.insert(item.dump());
    return all;
  };
  return texts(sent) == texts(read);
}

template <class Value> Value read_argument(const Json& args, std::size_t index) {
  const Json& sent = args.at(index);
  if constexpr (std::is_floating_point_v<Value>) {
    if (sent == "NaN") return std::numeric_limits<Value>::quiet_NaN();
    if (sent == "Infinity") return std::numeric_limits<Value>::infinity();
    if (sent == "-Infinity") return -std::numeric_limits<Value>::infinity();
    if (sent.is_number()) return sent.get<Value>();
  } else {
    auto value = sent.get<Value>();
    if (is_faithful(sent, Json(value))) return value;
  }
  throw std::invalid_argument("argument " + std::to_string(index + 1) + " does not fit its type: " + sent.dump());
}

template <class Value> Json as_json(const Value& value) { return Json(value); }
template <class Value> Json as_json(const std::optional<Value>& value) { return value ? Json(*value) : Json(); }

/// Marks the event as a throw if the action throws.
template <class Action> void attempt(Json& event, const Action& action) {
  try {
    action();
    return;
  } catch (const std::exception& fault) {
    std::cerr << fault.what() << '\n';
  } catch (...) {
    std::cerr << "an exception that is no std::exception\n";
  }
  event["threw"] = true;
}

/// Only a reference may change what the caller holds, so anything else gets a copy.
template <class Parameter>
using Passed = std::conditional_t<std::is_lvalue_reference_v<Parameter>, Parameter, std::decay_t<Parameter>>;

/// Gives a call's event, but for its op.
template <class Result, class... Parameters, std::size_t... Index>
Json call(const std::function<Result(Parameters...)>& function, const Json& args, std::index_sequence<Index...>) {
  Json event = Json::object();
  std::optional<std::tuple<std::decay_t<Parameters>...>> held;
  attempt(event, [&] {
    if (args.size() != sizeof...(Index))
      throw std::invalid_argument("expected " + std::to_string(sizeof...(Index)) + " arguments, but got " +
                                  std::to_string(args.size()));
    held.emplace(read_argument<std::decay_t<Parameters>>(args, Index)...);
  });
  if (!held) return event;
  [[maybe_unused]] auto& values = *held;
  const auto listed = [&] { return exact(Json::array_t{Json(std::get<Index>(values))...}); };
  const Json before = listed();
  attempt(event, [&] {
    const auto invoke = [&]() -> Result {
      return function(static_cast<Passed<Parameters>>(std::get<Index>(values))...);
    };
    Json result;
    if constexpr (std::is_void_v<Result>)
      invoke();
    else
      result = as_json(invoke());
    event["result"] = exact(std::move(result));
  });
  if (Json after = listed(); after != before) event["args"] = std::move(after);
  return event;
}

template <class Result, class... Parameters>
std::function<Json(const Json&)> taking_json(std::function<Result(Parameters...)> function) {
  return [function = std::move(function)](const Json& args) {
    return call(function, args, std::index_sequence_for<Parameters...>{});
  };
}

} // namespace detail

/// A name, and a function or a lambda whose parameters and result have JSON forms. Wrap an overloaded one in a lambda.
struct Function {
  std::string name;
  std::function<Json(const Json&)> call;

  template <class Callable>
  Function(std::string op, Callable callable)
      : name(std::move(op)), call(detail::taking_json(std::function(std::move(callable)))) {}
};

namespace detail {

class Functions : public Engine {
  std::vector<Function> table;
  Json::array_t events;

  static std::string plain(const std::string& name) {
    std::string letters;
    for (const char letter : name) {
      if (letter == '_' || letter == '-') continue;
      letters += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return letters;
  }

  const Function& find(const std::string& op) const {
    std::vector<const Function*> alike;
    for (const Function& function : table) {
      if (function.name == op) return function;
      if (plain(function.name) == plain(op)) alike.push_back(&function);
    }
    if (alike.empty()) throw std::invalid_argument("unknown op: " + op);
    if (alike.size() > 1) throw std::invalid_argument(op + " names several functions; spell it as the table does");
    return *alike.front();
  }

public:
  explicit Functions(std::vector<Function> functions) : table(std::move(functions)) {}

  void new_game(const Json& /*options*/) override { events.clear(); }
  void tick(double /*dt*/, const Json& /*input*/) override {}
  Checkpoint checkpoint() override { return {{{"events", std::exchange(events, {})}}}; }

  void command(const std::string& op, const Json& params) override {
    const Function& function = find(op);
    const Json args = params.value("args", Json());
    if (!args.is_array() && !args.is_null()) throw std::invalid_argument("args must be a list");
    Json event = function.call(args);
    event["op"] = op;
    static_cast<void>(written(event)); // Only this finds what cannot be written.
    events.push_back(std::move(event));
    if (events.back().contains("threw")) throw Refusal("threw");
  }
};

} // namespace detail

/// Serves a table of functions, as in `serve_functions({{"add", add}, {"words", words}})`. A command's op names one in
/// any case style, and its `args` lists the arguments. Each call is an item of the view `events`.
/// An exception or a bad argument is the refusal "threw".
inline void serve_functions(std::vector<Function> table) {
  detail::Functions engine(std::move(table));
  serve(engine, {"functions-cpp", "0.0.0"});
}

} // namespace kit
