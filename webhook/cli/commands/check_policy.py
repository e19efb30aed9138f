"""kube-retain check-policy"""

import click

from webhook.cli.manifests import display_name, read_bytes


@click.command()
@click.argument("file")
def command(file: str) -> None:
    """Validate a policy.

    Reports every error in FILE (- for standard input), and warns of what is valid but probably not meant.
    """
    from webhook.cli import terminal
    from webhook.core.policy import parse_policy

    name = display_name(file)
    policy = parse_policy(read_bytes(file), name)
    for advice in policy.advice:
        terminal.warning(f"{name}: {advice}")
    terminal.line(f"{name}: valid, in {policy.mode} mode")
