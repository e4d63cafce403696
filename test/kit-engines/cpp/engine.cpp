// An awkward engine, which test/kits.test.ts puts in place of the starter's.
#include "kit.hpp"

#include <clocale>
#include <limits>
#include <locale>
#include <map>
#include <thread>
#include <utility>

using kit::Json;

struct Animal {
  int legs = 2;
};
KIT_FIELDS(Animal, legs)

struct Hen : Animal {};

struct Bird : Animal {
  int wings = 3;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bird, legs, wings)

struct Shape {
  virtual ~Shape() = default;
  int sides = 3;
};
KIT_FIELDS(Shape, sides)

struct Square : Shape {
  int size = 4;
};

void to_json(Json& json, const Square& square) {
  to_json(json, static_cast<const Shape&>(square));
  json["size"] = square.size;
}

struct Path : std::vector<int> {
  using vector::vector;
};

struct Stock : std::map<std::string, int> {};

struct Route : Path {
  int cost = 2;
};

void to_json(Json& json, const Route& route) {
  json = {{"steps", static_cast<const Path&>(route)}, {"cost", route.cost}};
}

class Shelf {
  std::vector<int> items = {1};

public:
  auto begin() const { return items.begin(); }
  auto end() const { return items.end(); }
};

struct Crate {
  std::array<int, 1> slots = {2};
  auto begin() const { return slots.begin(); }
  auto end() const { return slots.end(); }
};

struct Unit {
  int hp = 1;
};
KIT_FIELDS(Unit, hp)

struct Miser : Unit {
  int gold = 2;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Miser, hp, gold)

template <class Target> struct Link { const Target* target; };

template <class Target> void to_json(Json& json, const Link<Target>& link) { json = *link.target; }

struct World;

struct Citizen {
  Link<World> world;
};

struct World {
  std::vector<Citizen> units;
};
KIT_FIELDS(Citizen, world)
KIT_FIELDS(World, units)

Json make_value(const std::string& kind) {
  if (kind == "inheritedField") return std::vector<Miser>(1);
  if (kind == "computedMember") return std::vector<Unit>(1);
  if (kind == "sharedTwice") return std::vector<Unit>(2);
  if (kind == "nestedNonFinite") return {{"a", {{{"b", std::nan("")}}, {HUGE_VALL, -HUGE_VAL}}}};
  if (kind == "nestedIntegers") return {{"a", {{{"b", (1LL << 53) + 1}}, {INT64_MIN, 1LL << 53}}}};
  if (kind == "sameKeys") return Json::array({std::multimap<std::string, int>{{"1", 1}, {"1", 2}}});
  if (kind == "notUtf8") return {{"name", "\xff"}};
  if (kind == "subtype") return Json::binary({1}, 2);
  if (kind == "wideInteger") return static_cast<__int128_t>(1) << 64;
  if (kind == "throughBase") {
    const Square square;
    return std::vector<Link<Shape>>{{&square}};
  }
  if (kind == "cycle") {
    World world;
    world.units.assign(3, {{&world}});
    return world;
  }
  if (kind != "deep") throw 1;
  Json nested = 1;
  for (int depth = 0; depth < 50; depth++) nested = Json::array({nested});
  return nested;
}

void hang() { std::this_thread::sleep_for(std::chrono::hours(1)); }

struct Fields {
  int first = 1;
  int second = 2;
  Json bytes = Json::binary({3});
  std::map<int, int> pairs = {{4, 5}};
  Hen hen;
  Bird bird;
  Json kept = {Shape(),
               Square(),
               Path{5},
               Stock(),
               Route(),
               Shelf(),
               Crate(),
               nlohmann::ordered_json{{"b", 1}},
               std::multimap<std::string, int>{{"a", 1}}};
  std::vector<long double> wide = {0.5L, 1 + 0x1p-60L, Json(1 + 0x1p-60L).get<long double>() - 1};
};
KIT_FIELDS(Fields, first, second, bytes, pairs, hen, bird, kept, wide)

struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

class Awkward : public kit::Engine {
  Json::array_t inputs;
  std::string loaded;
  Json extra;
  std::vector<std::string> events;
  int looks = 0;
  bool hangs_in_checkpoint = false;

public:
  void new_game(const Json& /*options*/) override {
    inputs.clear();
    events.clear();
  }

  void load(const std::string& data, const std::string& name, const Json& /*options*/) override {
    if (name == "refuse") throw kit::Refusal("not a save");
    loaded = data;
    events.clear();
  }

  kit::Screenshot screenshot() override { return {"image/png", loaded}; }

  void tick(double /*dt*/, const Json& input) override {
    if (input == "refuse") throw kit::Refusal("paused");
    if (input == "panic") throw std::out_of_range("out of cheese");
    if (input == "hang") hang();
    inputs.push_back(input);
  }

  void command(const std::string& op, const Json& args) override {
    if (op == "quote") throw kit::Refusal(args.at("text").get<std::string>());
    if (op == "integer") throw kit::Refusal(args.at("n").dump());
    if (op == "panic") throw std::out_of_range("out of cheese \xff");
    if (op == "scribble") return; // The arguments cannot be changed.
    if (op == "looks") throw kit::Refusal(std::to_string(looks));
    if (op == "emit") {
      events.push_back(args.at("text").get<std::string>());
    } else if (op == "hang") {
      hang();
    } else if (op == "hangInCheckpoint") {
      hangs_in_checkpoint = true;
    } else if (op == "note") {
      std::vector<int> list = {1};
      kit::note("list", list);
      list.push_back(2);
      kit::note("exact", {std::nan(""), UINT64_MAX});
      kit::note("unwritable", "\xff");
    } else if (op == "flood") {
      for (int count = 0; count < 1'000'000; count++) kit::note("count", count);
    } else if (op == "surroundings") {
      std::string typed;
      std::cin >> typed;
      for (const char* name : {"HARNESS_CONNECT", "HARNESS_TOKEN"})
        if (const char* value = std::getenv(name)) typed += value;
      throw kit::Refusal(typed);
    } else if (op == "print") {
      std::printf("stray print");
      std::cout << "stray stream" << std::flush;
    } else {
      extra = make_value(args.value("kind", op));
    }
  }

  kit::Checkpoint checkpoint() override {
    if (hangs_in_checkpoint) hang();
    looks++;
    std::string transcript;
    for (const std::string& event : events) transcript += event;
    constexpr std::int64_t exact = std::int64_t{1} << 53;
    const Json numbers = {
        {"nonFinite", {std::nan(""), HUGE_VAL, -HUGE_VAL}},
        {"integers", {exact, exact + 1, INT64_MIN, UINT64_MAX}},
        {"singles", {0.1F, std::nanf("")}},
        {"doubles", {1234.5, 0x1p53 + 2, 0x1p60, 1e21, std::numeric_limits<double>::denorm_min()}},
    };
    return {{{"numbers", numbers},
             {"fields", Fields{}},
             {"inputs", inputs},
             {"title", "awkward"},
             {"events", std::exchange(events, {})},
             {"transcript", transcript},
             {"extra", std::exchange(extra, nullptr)}},
            {"awkward"}};
  }
};

int main(int count, char** words) {
  std::locale::global(std::locale(std::locale::classic(), new GermanNumbers));
  // This takes effect only where the locale is installed, as it is in CI.
  std::setlocale(LC_ALL, "de_DE.UTF-8");
  std::cout << "banner" << std::flush;
  Awkward engine;
  std::optional<kit::Recorder> recorder;
  if (count == 2) recorder.emplace(engine, words[1]);
  if (count >= 3) recorder.emplace(engine, words[1], std::stoi(words[2]));
  if (recorder && count == 4) {
    recorder->new_game({{"seed", 1}});
    recorder->command("scribble", {{"text", {std::nan(""), HUGE_VAL, -HUGE_VAL, "NaN"}}});
    recorder->tick(std::nan(""), Json::array({-HUGE_VAL}));
    return 0;
  }
  kit::serve(recorder ? static_cast<kit::Engine&>(*recorder) : engine,
             {"awkward", "1", std::nullopt, std::vector<std::string>{}});
}
