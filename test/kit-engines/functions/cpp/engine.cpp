// The functions that test/kit-engines/functions/calls.ts calls.
#include "kit.hpp"

void fill(std::vector<int>& items, std::int64_t value) {
  for (int& item : items) {
    item = static_cast<int>(value);
    if (value < 0) throw std::domain_error("a negative filling");
  }
}

int main() {
  std::vector<int> tally{0};
  kit::serve_functions({
      {"same_integer", [](std::int64_t n) { return n; }},
      {"halve", [](double x) noexcept { return x / 2; }},
      {"do_nothing", [] { std::puts("noise"); }},
      {"fill", fill},
      {"unwritable", [] { return std::string("\xfe"); }},
      {"to_do", [] { return std::optional(1); }},
      {"todo", [] { return 2; }},
      {"tally",
       [&]() -> const std::vector<int>& {
         tally[0]++;
         return tally;
       }},
      {"distinct", [](std::string_view /*label*/, const std::set<int>& items) { return items.size(); }},
  });
}
