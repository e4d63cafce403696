// An awkward engine, which test/kits.test.ts puts in place of the starter's.
#include "kit.hpp"

#include <clocale>
#include <limits>
#include <locale>
#include <map>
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

struct Fields {
  int first = 1;
  int second = 2;
  Json bytes = Json::binary({3});
  std::map<int, int> pairs = {{4, 5}};
  Hen hen;
  Bird bird;
};
KIT_FIELDS(Fields, first, second, bytes, pairs, hen, bird)

struct GermanNumbers : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  std::string do_grouping() const override { return "\3"; }
};

class Awkward : public kit::Engine {
  Json::array_t inputs;
  std::string loaded;
  Json extra;

public:
  void new_game(const Json& /*options*/) override { inputs.clear(); }

  void load(const std::string& data, const std::string& /*name*/, const Json& /*options*/) override { loaded = data; }

  kit::Screenshot screenshot() override { return {"image/png", loaded}; }

  void tick(double /*dt*/, const Json& input) override {
    if (input == "refuse") throw kit::Refusal("paused");
    if (input == "panic") throw std::out_of_range("out of cheese");
    inputs.push_back(input);
  }

  void command(const std::string& op, const Json& args) override {
    if (op == "quote") throw kit::Refusal(args.at("text").get<std::string>());
    if (op == "integer") throw kit::Refusal(args.at("n").dump());
    if (op == "panic") throw std::out_of_range("out of cheese \xff");
    if (op == "scribble") return; // The arguments cannot be changed.
    if (op == "notUtf8") {
      extra = "\xff";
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
      throw 1;
    }
  }

  kit::Checkpoint checkpoint() override {
    constexpr std::int64_t exact = std::int64_t{1} << 53;
    const Json numbers = {
        {"nonFinite", {std::nan(""), HUGE_VAL, -HUGE_VAL}},
        {"integers", {exact, exact + 1, INT64_MIN, UINT64_MAX}},
        {"singles", {0.1F, std::nanf("")}},
        {"doubles", {1234.5, 0x1p53 + 2, 0x1p60, 1e21, std::numeric_limits<double>::denorm_min()}},
    };
    return {{{"numbers", numbers}, {"fields", Fields{}}, {"inputs", inputs}, {"extra", std::exchange(extra, nullptr)}},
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
  if (count == 3) recorder.emplace(engine, words[1], std::stoi(words[2]));
  kit::serve(recorder ? static_cast<kit::Engine&>(*recorder) : engine,
             {"awkward", "1", std::nullopt, std::vector<std::string>{}});
}
