import click


@click.command()
@click.option("--keep", is_flag=True, help="Leave the cluster running until Ctrl-C, and print how to use it.")
def command(keep: bool) -> None:
    """Show real deploys without and with the webhook, on a local control plane.

    Your own kubeconfig and clusters are never touched. The first run downloads Kubernetes, unless K8S_BIN names a
    folder that has it. Exits with 1 if the webhook failed to keep something.
    """
    from webhook.cli.demo import run

    if not run(keep):
        raise SystemExit(1)
