#!/usr/bin/env bash
# Installs and embeds the last commit in each way that the manual gives, and runs the result outside the checkout.
set -euo pipefail
repository=$(git -C "$(dirname "${BASH_SOURCE[0]}")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$repository" luwu

# This checks what gets shipped and not how fast it is, so the builds are unoptimised and share what they can.
export CARGO_TARGET_DIR=$scratch/target
mkdir .cargo
cat >.cargo/config.toml <<'END'
profile.dev = { opt-level = 0, debug = false, package.luwu-vm.opt-level = 0 }
profile.release = { opt-level = 0, lto = "off" }
END

# Runs a command, which must print the text that comes first.
expect() {
    local text=$1 output
    shift
    output=$("$@")
    [[ $output == *"$text"* ]] || { printf '%s printed:\n%s\n' "$*" "$output" >&2 && exit 1; }
    echo "ok [${SECONDS}s]: $*"
}

cp luwu/examples/packets.luwu .
install=(cargo install --quiet --debug --config .cargo/config.toml)

"${install[@]}" --root from-git --locked --git "file://$scratch/luwu" luwu-cli
expect "Sent 5 packets" from-git/bin/luwu packets.luwu

# The crates are not published, so each finds the others through a patch.
(cd luwu && cargo package --quiet --locked --workspace --no-verify)
mkdir crates
patches=()
for crate in target/package/*.crate; do
    name=$(basename "${crate%-*}")
    mkdir "crates/$name"
    tar --extract --gzip --file "$crate" --strip-components 1 --directory "crates/$name"
    patches+=(--config "patch.crates-io.$name.path='crates/$name'")
done
"${install[@]}" --root from-crates "${patches[@]}" --path crates/luwu-cli
expect "Sent 5 packets" from-crates/bin/luwu packets.luwu

cargo new --quiet --vcs none rust-host
cp luwu/docs-site/hosts/rust/first.rs rust-host/src/main.rs
(cd rust-host && cargo add --quiet --path ../luwu/luwu && expect "Home is 5 away" cargo run --quiet)

cp luwu/docs-site/hosts/c/{CMakeLists.txt,first.c} .
cmake -B build >/dev/null
CARGO_TERM_QUIET=true cmake --build build
expect "result: 5.5" build/host
