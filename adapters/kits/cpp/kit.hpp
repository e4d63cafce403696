// The engine-harness protocol loop, in one C++17 header. Derive from `kit::Engine` and pass one to `kit::serve`.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <nlohmann/json.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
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
  if (method == "checkpoint") {
    auto [views, caveats] = engine.checkpoint();
    Json result = {{"views", std::move(views)}};
    if (!caveats.empty()) result["caveats"] = caveats;
    make_exact(result);
    return result;
  }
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

/// Gives the real stdout, and points everyone else's at stderr.
inline std::FILE* take_stdout() {
#ifdef _WIN32
  std::FILE* wire = _fdopen(_dup(1), "wb");
  const bool taken = wire != nullptr && _dup2(2, 1) != -1;
#else
  std::FILE* wire = fdopen(dup(1), "wb");
  const bool taken = wire != nullptr && dup2(2, 1) != -1;
#endif
  if (!taken) throw std::runtime_error("cannot take over stdout");
  return wire;
}

} // namespace detail

/// Answers requests on stdin until it closes. From here on, all that is printed, even with printf, goes to stderr.
inline void serve(Engine& engine, const Info& info) {
  std::FILE* wire = detail::take_stdout();
  // Something printed before now may have left its line open.
  std::fputc('\n', wire);
  for (std::string line; std::getline(std::cin, line);) {
    if (line.empty() || line.front() != '{') continue;
    const std::string reply = detail::answer(engine, info, line) + '\n';
    // The engine's prints must be out before a later request can crash.
    std::fflush(stdout);
    std::fwrite(reply.data(), 1, reply.size(), wire);
    std::fflush(wire);
  }
  std::fclose(wire);
}

} // namespace kit
