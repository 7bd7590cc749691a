"""Our lm-eval tasks. `harness.conflict_task` is one too, under the name that task files hold."""
