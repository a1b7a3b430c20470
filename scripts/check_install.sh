#!/usr/bin/env bash
# Installs the last commit from a wheel and from its git URL, and uses it outside the checkout.
# Run it in the checkout's environment, which lends the dependencies. It takes a few minutes.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
commit=$(git -C "$checkout" rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir source
git -C "$checkout" archive "$commit" | tar -x -C source
(cd source && hatchling build -t wheel -d ..)
install() { python -m pip install --quiet --no-deps --no-index --no-build-isolation --no-compile "$@"; }
install --target site ./*.whl
install --target site-from-git "git+file://$checkout@$commit"
# The two are the same files, so what works in one works in the other.
diff -r site/rlyard site-from-git/rlyard
diff site/bin/rlyard site-from-git/bin/rlyard
mv source/examples . && rm -r source
export PYTHONPATH="$scratch/site" PATH="$scratch/site/bin:$PATH"
test "$(python -c 'import rlyard; print(rlyard.__file__)')" = "$scratch/site/rlyard/__init__.py"

set -x
rlyard solve tsp examples/capitals.csv
rlyard solve tsp examples/capitals.csv --method policy
rlyard solve hls examples/filter.dot --latency-factor 1.5
rlyard solve hls examples/filter.dot --latency-factor 1.5 --method priority
rlyard solve vrp examples/deliveries.csv --capacity 15 --speed 25
rlyard solve vrp examples/deliveries.csv --capacity 15 --speed 25 --method learned
python -c "import rlyard; assert rlyard.minimize(lambda x: x @ x, [(-5, 5)] * 3, budget=500).fun < 1e-3"

rlyard init demo --preset demo
(cd demo && rlyard new baseline tsp my_rule && snakemake)
python "$checkout/scripts/show_verdicts.py" demo

rlyard init mine --empty
(cd mine && rlyard new family packing && rlyard new agent packing my_agent && snakemake)
set +x
echo "The installation works."
