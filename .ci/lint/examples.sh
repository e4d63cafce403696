# An adapter's types come from its example's own dependencies, which .ci/run has installed.
npx tsc --ignoreConfig --noEmit --allowJs --checkJs --strict --noUncheckedIndexedAccess --skipLibCheck \
  --module nodenext --target es2023 --types node \
  examples/*/*adapter.js examples/shapes/engines/*.js
