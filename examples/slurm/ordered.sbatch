#!/bin/bash
# Runs a program with its ranks in the order that shares fewest links:
#   sbatch --nodes=16 --ntasks-per-node=8 ordered.sbatch PROGRAM [ARGUMENTS]
# WEFT_ROUTES is the subnet manager's routing, in any form that `weft check` reads. WEFT_JOBS is weft-jobs' file.
set -euo pipefail
routes=${WEFT_ROUTES:-/var/spool/weft/routing}
jobs=${WEFT_JOBS:-/var/spool/weft/jobs}
pattern=${WEFT_PATTERN:-ring}

order=$(mktemp)
trap 'rm -f "$order" "$order.tasks"' EXIT
known=()
[[ -r $jobs ]] && known=(--jobs "$jobs")
# A job that cannot be ordered still runs.
if ! weft job "$routes" --hosts "$SLURM_JOB_NODELIST" --pattern "$pattern" "${known[@]}" --hostfile "$order" >&2; then
  scontrol show hostnames "$SLURM_JOB_NODELIST" >"$order"
fi
# Later jobs then know this one's flows.
scontrol update "JobId=$SLURM_JOB_ID" "Comment=$pattern $(paste -sd, "$order")" || true

# Slurm wants a line for each task.
awk -v tasks="${SLURM_NTASKS_PER_NODE:-1}" '{ for (i = 0; i < tasks; ++i) print }' "$order" >"$order.tasks"
SLURM_HOSTFILE=$order.tasks env -u SLURM_NTASKS_PER_NODE srun --distribution=arbitrary --ntasks="$(wc -l <"$order.tasks")" "$@"
