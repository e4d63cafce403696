style="{BasedOnStyle: LLVM, ColumnLimit: 120, PointerAlignment: Left,
  AllowShortIfStatementsOnASingleLine: WithoutElse, AllowShortLoopsOnASingleLine: true}"
checks="-*,clang-diagnostic-*,bugprone-*,performance-*,-bugprone-easily-swappable-parameters"
flags=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Iadapters/kits/c)
sources=(adapters/kits/c/{,functions/}engine.c test/kit-engines/c/{engine,probe}.c
  test/kit-engines/functions/c/engine.c bench/recording/c/engine.c)
clang-format --style="$style" --dry-run --Werror adapters/kits/c/kit.h adapters/hooks/c/*.h "${sources[@]}"
clang-tidy --quiet --checks="$checks" --warnings-as-errors="*" --header-filter=kit.h "${sources[@]}" -- \
  -std=c99 "${flags[@]}"

# Some of gcc's warnings need its optimiser, so this one is a real compilation.
gcc -std=c99 "${flags[@]}" -Werror -O2 -c adapters/kits/c/engine.c -o /dev/null
gcc -std=c99 "${flags[@]}" -Werror -fsyntax-only -DKIT_NO_SOCKET "${sources[@]}"
g++ -std=c++11 "${flags[@]}" -Werror -fsyntax-only -DKIT_IMPLEMENTATION -x c++ test/kit-engines/c/probe.c

# The trace is built into other people's code, in either language and with their warnings on.
hooks=(-include adapters/hooks/c/trace.h -include adapters/hooks/c/writer.h)
clang-tidy --quiet --checks="$checks,-bugprone-signal-handler" --warnings-as-errors="*" --system-headers --header-filter=adapters/hooks \
  test/kit-engines/functions/c/engine.c -- -Iadapters/kits/c "${hooks[@]}"
for language in c c++; do gcc -Wall -Wextra -Werror -fsyntax-only "${hooks[@]}" -x "$language" /dev/null; done
