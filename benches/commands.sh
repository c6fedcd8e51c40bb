#!/usr/bin/env bash
# Times whole commands beside `rulekit --version`. It needs hyperfine.
set -euo pipefail
cd "$(dirname "$0")/.."
cargo build --release --quiet
export PATH="$PWD/target/release:$PATH"

save="$(mktemp -d)/six.toml"
rulekit gen srd5 -n 6 --level 20 --seed 1 --save "$save" >/dev/null

hyperfine --shell=none --warmup 20 \
  'rulekit --version' 'rulekit gen rulesets/hyrule.toml' 'rulekit gen srd5 --level 20' 'rulekit gen ironsworn' \
  "rulekit do $save long_rest --who all"
hyperfine --shell=none --runs 5 --ignore-failure \
  'rulekit gen hyrule --where "STR > 18"' \
  'rulekit odds max_hp --in hyrule' \
  'rulekit odds max_lp --in adventure --level 7'
