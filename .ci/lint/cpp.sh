style="{BasedOnStyle: LLVM, ColumnLimit: 120, PointerAlignment: Left,
  AllowShortIfStatementsOnASingleLine: WithoutElse, AllowShortLoopsOnASingleLine: true}"
checks="-*,clang-diagnostic-*,bugprone-*,performance-*,-bugprone-easily-swappable-parameters,-bugprone-exception-escape"
engines=(adapters/kits/cpp/{,functions/}engine.cpp test/kit-engines/{,functions/}cpp/engine.cpp bench/recording/cpp/engine.cpp)
clang-format --style="$style" --dry-run --Werror adapters/kits/cpp/kit.hpp "${engines[@]}"
clang-tidy --quiet --checks="$checks" --warnings-as-errors="*" --header-filter=kit.hpp "${engines[@]}" -- \
  -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Iadapters/kits/cpp
