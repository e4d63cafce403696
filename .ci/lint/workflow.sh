"$TOOLS/actionlint/bin/actionlint" docs/*.yml .github/workflows/*.yml
