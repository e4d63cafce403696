unformatted=$(git ls-files -z '*.go' | xargs -0 gofmt -l)
[ -z "$unformatted" ] || { echo "Run gofmt on: $unformatted"; exit 1; }
git ls-files '*go.mod' | while read -r module; do go -C "$(dirname "$module")" vet ./...; done
# These engines have no module of their own: they borrow the starter's.
go -C adapters/kits/go vet "$PWD/test/kit-engines/go/engine.go"
go -C adapters/kits/go vet "$PWD/test/kit-engines/functions/go/engine.go"
go -C adapters/kits/go vet "$PWD/bench/recording/go/engine.go"
go vet adapters/hooks/go/trace.go
