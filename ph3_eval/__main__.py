"""`python -m ph3_eval`, as `accelerate launch -m` needs."""

from ph3_eval.cli import main

main()
