"""kube-retain preview"""

from typing import Any, Literal

import click

from webhook.cli.comparison.options import Options, comparison_options

_LONGEST_MANAGER = 128


@click.command()
@comparison_options
@click.option(
    "--method",
    type=click.Choice(["replace", "apply"]),
    default="replace",
    show_default=True,
    help="Send the manifest whole, or by forced server-side apply.",
)
@click.option("--manager", metavar="NAME", help="The deploy tool's field manager, such as helm. Default: kubectl's.")
@click.option("--account", metavar="NAME", default="", help="Its user or group, if the policy knows it by that.")
@click.option(
    "-o", "--output", type=click.Choice(["table", "json", "yaml", "patch"]), default="table", show_default=True
)
def command(method: Literal["replace", "apply"], manager: str | None, account: str, output: str, **flags: Any) -> None:
    """Show what a deploy would lose, what is kept, and why.

    Writes nothing, and needs no webhook in the cluster.
    """
    from webhook.cli.comparison.formats import print_data
    from webhook.cli.comparison.running import compare
    from webhook.cli.comparison.table import print_table
    from webhook.core import load_policy
    from webhook.preview.deploy import KUBECTL_MANAGERS, Deploy
    from webhook.preview.forecast import forecast

    if manager and not (manager.isprintable() and len(manager.encode()) <= _LONGEST_MANAGER):
        raise click.BadParameter(f"must be printable and at most {_LONGEST_MANAGER} bytes", param_hint="--manager")
    options = Options(**flags)
    policy = load_policy(options.policy_file)
    deploy = Deploy(method, manager or KUBECTL_MANAGERS[method], account)
    forecasts, inputs = compare(options, lambda target, source: forecast(target, deploy, policy, source))
    if output != "table":
        print_data(forecasts, output)
    elif forecasts:
        print_table(forecasts, deploy)
    inputs.raise_problems()
