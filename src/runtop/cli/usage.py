"""The words of `--help`."""

SUMMARIES = {
    "screen": "top for ML training runs: live charts, GPU readings and alerts from your logs.",
    "check": "Read everything once and print runs, alerts and GPUs.",
    "export": "Write every point, exactly.",
    "compare": "Put runs side by side; the first is the baseline.",
    "status": "Print one line for a status bar.",
    "watch": "Follow with no screen and print each alert that is raised or cleared.",
    "demo": "Show the screen on simulated jobs.",
    "completion": "Print a completion script for a shell.",
}
_EXAMPLES = {
    "screen": (
        "runtop ./logs",
        "python train.py 2>&1 | runtop -",
        "runtop node1:/runs node2:/runs",
        "runtop --slurm --notify https://hooks.example.com/T0/B0",
    ),
    "check": ("runtop check ./logs --since 1d", "runtop check train.log --explain"),
    "export": (
        "runtop export ./logs > points.csv",
        "runtop export ./logs --run 'llama*' --wide -o llama.parquet",
    ),
    "compare": ("runtop compare before.log after.log", "runtop compare ./logs --run base --run 'lr-*'"),
    "status": ("tmux set -g status-right '#(runtop status --tmux ~/logs)'",),
    "watch": (
        "nohup runtop watch ./logs --notify https://hooks.example.com/T0/B0 &",
        "runtop watch train.log --until-done && ./evaluate.sh",
        "runtop watch --job 123 --on-alert '[ \"$RUNTOP_KIND\" != nonfinite ] || scancel 123'",
    ),
    "demo": ("runtop demo",),
    "completion": ('eval "$(runtop completion bash)"',),
}


def epilog(command: str) -> str:
    lines = ["examples:", *(f"  {example}" for example in _EXAMPLES[command])]
    if command == "screen":
        others = (f"  runtop {name:<11} {summary}" for name, summary in SUMMARIES.items() if name != "screen")
        lines = ["other commands, each with its own --help:", *others, "", *lines]
    return "\n".join(lines)
