git ls-files -z '*.rs' | grep -zvE '^(test/kit-engines|adapters/kits/rust/functions)/' | xargs -0 rustfmt --check --edition 2024
export CARGO_TARGET_DIR="$TOOLS/rust-target"
cargo clippy --quiet --locked --manifest-path adapters/tower/rust/Cargo.toml -- -D warnings

# adapters/kits is shipped as it stands, so its engines are checked in a copy. The others have no crate of their own.
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -r adapters/hooks/rust "$copy/hooks"
cargo clippy --quiet --manifest-path "$copy/hooks/Cargo.toml" -- -D warnings
cp adapters/kits/rust/Cargo.* adapters/kits/rust/kit.rs "$copy"
for engine in adapters/kits/rust/{,functions/}engine.rs test/kit-engines/{,functions/}rust/engine.rs bench/recording/rust/engine.rs; do
  cp "$engine" "$copy"
  cargo fmt --check --manifest-path "$copy/Cargo.toml"
  cargo clippy --quiet --manifest-path "$copy/Cargo.toml" -- -D warnings
done
