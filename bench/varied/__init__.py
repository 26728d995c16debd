"""The benchmark of varied queries. `scripts/bench varied` runs it, and docs/performance.md gives the method."""
