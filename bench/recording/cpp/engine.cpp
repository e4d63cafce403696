// A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds.
#include "kit.hpp"

using kit::Json;

struct Unit {
  int id;
  double x;
  double y;
  int hp;
};
KIT_FIELDS(Unit, id, x, y, hp)

struct Crowd : kit::Engine {
  std::vector<Unit> units;

  void new_game(const Json& /*options*/) override {
    for (int id = 0; id < 360; id++) units.push_back({id, id / 7.0, id / 13.0, 100});
  }
  void command(const std::string& /*op*/, const Json& /*args*/) override {}
  void tick(double /*dt*/, const Json& /*input*/) override {}
  kit::Checkpoint checkpoint() override { return {{{"units", units}}}; }
};

int main(int count, char** words) {
  using Clock = std::chrono::steady_clock;
  Crowd crowd;
  std::optional<kit::Recorder> recorder;
  if (count > 2) recorder.emplace(crowd, words[2]);
  kit::Engine& game = recorder ? static_cast<kit::Engine&>(*recorder) : crowd;
  std::string times;
  game.new_game({});
  for (int frame = 0, frames = std::stoi(words[1]); frame < frames; frame++) {
    const auto began = Clock::now();
    if (frame % 60 == 30) game.command("jump", {{"height", 2}});
    game.tick(1.0 / 60, {{"aim", frame / 7.0}, {"fire", true}});
    times += std::to_string(std::chrono::duration<double, std::milli>(Clock::now() - began).count()) + '\n';
  }
  std::cout << times;
}
