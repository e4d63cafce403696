// A starter engine that serves functions. Replace them with your own.
#include "kit.hpp"

double add(double a, double b) { return a + b; }

std::vector<std::string> words(const std::string& text) {
  if (text.empty()) throw std::invalid_argument("the text is empty");
  std::vector<std::string> found(1);
  for (const char letter : text) {
    if (letter == ' ')
      found.emplace_back();
    else
      found.back() += letter;
  }
  return found;
}

int main() { kit::serve_functions({{"add", add}, {"words", words}}); }
