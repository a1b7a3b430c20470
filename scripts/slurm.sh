#!/usr/bin/env bash
# Starts Debian's Slurm as one node on loopback, and runs a smoke study on it with one failing job.
# As root on a spare machine, with slurm-wlm and munge installed and rlyard's environment active:
#   scripts/slurm.sh [FAMILY]
set -euo pipefail
family=${1:-graph}
conf=/etc/slurm/slurm.conf  # srun looks nowhere else
for file in $conf /etc/slurm/gres.conf; do
    [ ! -e $file ] || { echo "$file exists: this machine has a Slurm of its own" >&2; exit 2; }
done

work=$(mktemp -d)
chmod 755 "$work"
stop() {
    cat "$work"/*.pid 2>/dev/null | xargs -r kill || true
    rm -f $conf /etc/slurm/gres.conf
    echo "The study and Slurm's logs are in $work"
}
trap stop EXIT

host=$(hostname -s)
cat > $conf <<CONF
ClusterName=loopback
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
MinJobAge=3600
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=64000 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES State=UP
CONF
# Slurm takes any character devices for GPUs.
printf 'Name=gpu File=/dev/null\nName=gpu File=/dev/zero\n' > /etc/slurm/gres.conf
mungekey --create --keyfile "$work/munge.key"
munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" \
    --pid-file "$work/munged.pid" --log-file "$work/munged.log" --seed-file "$work/munge.seed"
slurmctld
slurmd
timeout 60 sh -c 'until sinfo --noheader --format=%t | grep -qx idle; do sleep 1; done'

rlyard init "$work/study" --preset smoke --family "$family"
cd "$work/study"
# An agent that fails for one seed, for as long as the file `broken` exists.
kind=$(python -c "
from rlyard.study.params.blocks import read_params
print(next(iter(read_params()['$family']['agents'].values()))['kind'])")
cat > "agents/$family/fragile.py" <<PYTHON
from pathlib import Path

from .$kind import Settings, train as honest_train

def train(settings, job):
    if job.seed == 1 and Path("broken").exists():
        job.record(0, loss=float("nan"))
    return honest_train(settings, job)
PYTHON
sed -i "0,/kind: $kind/s//kind: fragile/" params.yaml
touch broken

if snakemake --profile profiles/slurm; then
    echo "The broken job should have failed the run" >&2
    exit 1
fi
grep -h "is NaN" logs/"$family"/train-*-1.log
ls results/"$family"/scores/*/0/scores.csv  # the other seed has carried on
rm broken
snakemake --profile profiles/slurm
dvc status --quiet
grep -H visible_gpus results/"$family"/agents/*/*/timings.json
echo "Slurm ran the study, and dvc status is clean."
