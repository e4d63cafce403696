// The engine-harness protocol loop, in one C++17 header. Derive from `kit::Engine` and pass one to `kit::serve`.
#pragma once

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <type_traits>
#include <utility>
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
/// That includes a field of a derived struct, which would otherwise be written as its base.
#define KIT_FIELDS(Type, ...)                                                                                          \
  NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, __VA_ARGS__)                                                                \
  inline void kit_fields_must_name_every_field(const Type& kit_value) {                                                \
    [[maybe_unused]] const auto& [__VA_ARGS__] = kit_value;                                                            \
  }                                                                                                                    \
  template <class KitJson, class KitDerived,                                                                           \
            std::enable_if_t<std::is_base_of_v<Type, KitDerived> && !std::is_same_v<Type, KitDerived>, int> = 0>       \
  void to_json(KitJson& kit_json, const KitDerived& kit_derived_needs_its_own_to_json) {                               \
    [[maybe_unused]] const auto& [__VA_ARGS__] = kit_derived_needs_its_own_to_json;                                    \
    to_json(kit_json, static_cast<const Type&>(kit_derived_needs_its_own_to_json));                                    \
  }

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
    value = Json::array_t(value.get_binary().begin(), value.get_binary().end());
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
    static_cast<void>(copy.dump()); // Only this finds a string that is not UTF-8.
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
    Json result = dispatch(engine, info, method, request["params"]);
    return Json{{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}}.dump();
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

/// A file of whole lines. Its first failure closes it, and throws nothing.
class PlayLog {
  using Clock = std::chrono::steady_clock;
  std::string path;
  std::ofstream file;
  std::string unwritten;
  Clock::time_point flushed_at = Clock::now();

  static std::string last_error() { return std::generic_category().message(errno); }

  void complain(const std::string& why) const { std::cerr << "stopped recording to " << path << ": " << why << '\n'; }

  bool flush() {
    flushed_at = Clock::now();
    return !(file << std::exchange(unwritten, {})).flush().fail();
  }

public:
  explicit PlayLog(const std::string& file_path) : path(file_path), file(file_path, std::ios::binary) {
    if (!is_open()) complain(last_error());
  }

  bool is_open() const { return file.is_open(); }

  /// Gives the start of a line, before the engine can change the params.
  std::string request(const std::string& method, Json params) {
    try {
      if (is_open()) return R"({"method":")" + method + R"(","params":)" + exact(std::move(params)).dump();
    } catch (const std::exception& fault) {
      close(fault.what());
    }
    return "";
  }

  void append(const std::string& request, Json result = nullptr, bool may_wait = false) {
    if (!is_open()) return;
    try {
      unwritten += request + (result.is_null() ? "" : R"(,"result":)" + exact(std::move(result)).dump()) + "}\n";
    } catch (const std::exception& fault) {
      unwritten += request + "}\n";
      return close(fault.what());
    }
    if (may_wait && unwritten.size() < 65'536 && Clock::now() - flushed_at < std::chrono::seconds(1)) return;
    if (!flush()) close(last_error());
  }

  void close(std::optional<std::string> why = std::nullopt) {
    if (!is_open()) return;
    flush();
    file.close();
    if (why || file.fail()) complain(why ? *why : last_error());
  }
};

} // namespace detail

/// Wraps an engine, for a game to call in its place, and writes each call to a play log. The engine must outlive it.
/// The views are written after a start and then `every` so many steps, which drains the streams; 0 is never.
/// If the log cannot be written, it says so on stderr and the game goes on.
class Recorder final : public Engine {
public:
  Recorder(Engine& engine, const std::string& path, std::int64_t every = 60)
      : wrapped(engine), log(path), steps_between_views(every) {}
  ~Recorder() override { close(); }

  void new_game(const Json& options) override {
    call("newGame", {{"options", or_empty(options)}}, [&] { wrapped.new_game(options); });
    write_views();
  }

  void load(const std::string& data, const std::string& name, const Json& options) override {
    call("load", {{"data", detail::to_base64(data)}, {"name", name}, {"options", or_empty(options)}},
         [&] { wrapped.load(data, name, options); });
    write_views();
  }

  void command(const std::string& op, const Json& args) override {
    call("command", {{"op", op}, {"args", or_empty(args)}}, [&] { wrapped.command(op, args); });
  }

  void tick(double dt, const Json& input) override {
    Json params = {{"dt", dt}, {"times", 1}};
    if (!input.is_null()) params["input"] = input;
    call("tick", std::move(params), [&] { wrapped.tick(dt, input); });
    if (++steps_since_views >= steps_between_views) write_views();
  }

  Checkpoint checkpoint() override {
    const std::string request = log.request("checkpoint", Json::object());
    steps_since_views = 0;
    try {
      Checkpoint taken = wrapped.checkpoint();
      log.append(request, detail::as_result(taken));
      return taken;
    } catch (...) {
      log.append(request);
      throw;
    }
  }

  std::string save() override { return wrapped.save(); }
  Screenshot screenshot() override { return wrapped.screenshot(); }

  /// Writes the last views, and closes the log, as the destructor does. Later calls only reach the engine.
  void close() {
    if (steps_since_views > 0) write_views();
    log.close();
  }

private:
  Engine& wrapped;
  detail::PlayLog log;
  std::int64_t steps_between_views;
  std::int64_t steps_since_views = 0;

  /// `{}` makes a null, where the protocol needs an object.
  static Json or_empty(const Json& members) { return members.is_null() ? Json::object() : members; }

  template <class Action> void call(const std::string& method, Json params, Action action) {
    const std::string request = log.request(method, std::move(params));
    try {
      action();
    } catch (const Refusal& refusal) {
      log.append(request, {{"ok", false}, {"reason", refusal.what()}});
      throw;
    } catch (...) {
      log.append(request);
      throw;
    }
    const bool is_tick = method == "tick";
    log.append(request, is_tick ? Json() : Json{{"ok", true}}, is_tick);
  }

  void write_views() {
    try {
      if (steps_between_views > 0 && log.is_open()) checkpoint();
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

} // namespace kit
