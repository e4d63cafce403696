// A starter engine: rain fills a barrel, and the water sells for coins. Replace it with your own game.
#include "kit.hpp"

#include <utility>

struct State {
  std::uint32_t rng = 0;
  double water = 0;
  std::int64_t coins = 0;
};
KIT_FIELDS(State, rng, water, coins)

class Barrel : public kit::Engine {
  State state;
  std::vector<std::string> events;

  /// Mulberry32: a number from 0 up to 1.
  double random(kit::Site caller = kit::Site::here()) {
    std::uint32_t t = state.rng += 0x6d2b79f5;
    t = (t ^ t >> 15) * (t | 1);
    t ^= t + (t ^ t >> 7) * (t | 61);
    t ^= t >> 14;
    kit::note("draw", t, caller);
    return t / 4294967296.0;
  }

public:
  void new_game(const kit::Json& options) override {
    state = {options.at("seed").get<std::uint32_t>()};
    events.clear();
  }

  void tick(double dt, const kit::Json& /*input*/) override {
    const double rain = random();
    state.water += rain * dt;
    if (rain > 0.9) events.emplace_back("downpour");
  }

  void command(const std::string& op, const kit::Json& args) override {
    if (op == "roll") {
      const int pips = 1 + static_cast<int>(random() * 6);
      state.coins += pips;
      events.push_back("rolled " + std::to_string(pips));
    } else if (op == "sell") {
      const int litres = args.at("litres").get<int>();
      if (litres > state.water) throw kit::Refusal("not enough water");
      state.water -= litres;
      state.coins += std::int64_t{3} * litres;
      events.push_back("sold " + std::to_string(litres));
    } else {
      throw std::invalid_argument("unknown op: " + op);
    }
  }

  kit::Checkpoint checkpoint() override { return {{{"state", state}, {"events", std::exchange(events, {})}}}; }

  std::string save() override { return kit::Json(state).dump(); }

  void load(const std::string& data, const std::string& /*name*/, const kit::Json& /*options*/) override {
    try {
      state = kit::Json::parse(data).get<State>();
    } catch (const kit::Json::exception&) {
      throw kit::Refusal("not a save");
    }
    events.clear();
  }
};

int main() {
  Barrel engine;
  kit::serve(engine, {"barrel-cpp", "0.1.0"});
}
