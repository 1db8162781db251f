#!/usr/bin/env bash
# Runs the whole suite, from the repository's root. `make bench` calls it, and docs/command.md describes it.
#
#	bench/suite.sh COMMAND RESULTS DOCS
set -euo pipefail

distkern=$1 results=$2 docs=$3
python=${PEERS_PYTHON:-python3}
failed=()

# step NAME COMMAND... goes on after a failure, so that one part does not cost the others' figures.
step() {
	local name=$1 start=$SECONDS
	shift
	"$@" > "$results/$name.jsonl" || failed+=("$name")
	echo "== $name took $((SECONDS - start)) s" >&2
}

mkdir -p "$results"
rm -f "$results"/*.jsonl # a page is of one run

step go go run ./bench/sweep
if "$python" -c 'import jax, scipy, torch' 2> /dev/null; then
	for dtype in float32 float64; do
		step peers-$dtype "$python" bench/peers/peers.py --all --check "$distkern" --dtype $dtype
	done
	step peers-accuracy "$python" bench/peers/accuracy.py "$distkern" internal/conformance/reference/tables
else
	echo "$python lacks PyTorch, JAX or SciPy, so those peers are left out" >&2
fi
if [[ $(go env GOOS) == linux ]]; then step command go run ./bench/files -json "$distkern"; fi

go run ./bench/page -docs "$docs" "$results"/*.jsonl
if ((${#failed[@]} > 0)); then
	echo "failed: ${failed[*]}" >&2
	exit 1
fi
