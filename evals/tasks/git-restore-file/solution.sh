git show "$(git log --format=%H --grep=formatter)^:ops/runbook-7.md" > ops/runbook-7.md
