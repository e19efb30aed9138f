"""`kube-retain serve`."""

from pathlib import Path
from typing import Any

import click

from webhook.server import Options, serve

_FILE = click.Path(path_type=Path, readable=False)  # the server reports a bad file, now or later, in one way


@click.command("serve", context_settings={"show_default": True})
@click.option("--host", default=Options.host, help="Address to listen on; :: is IPv6 and IPv4.")
@click.option("--port", type=click.IntRange(0, 65535), default=Options.port, metavar="PORT", help="Port to listen on.")
@click.option("--tls-cert", type=_FILE, required=True, help="Serving certificate and its chain, in PEM.")
@click.option("--tls-key", type=_FILE, required=True, help="Its private key, in PEM.")
@click.option("--policy", type=_FILE, help="Policy file. Without one, the built-in rules apply.")
@click.option("--kubeconfig", metavar="PATH", help="For look-ups. Default: the pod's account, or kubectl's config.")
@click.option("--no-fetch", is_flag=True, help="Never fetch a live object, whatever the policy or a review says.")
@click.option("--client-ca", type=_FILE, help="Require a client certificate of this CA on /mutate.")
@click.option("--workers", type=click.IntRange(1, 64), default=Options.workers, metavar="N", help="Worker processes.")
@click.option(
    "--log-level",
    type=click.Choice(["debug", "info", "warning", "error"], case_sensitive=False),
    default=Options.log_level,
    help="debug also logs skipped and unchanged reviews.",
)
def command(**options: Any) -> None:
    """Run the admission webhook.

    Serves POST /mutate and GET /healthz, /readyz and /metrics over HTTPS. The policy, the certificate and the client
    CA are reloaded when their files change.
    """
    serve(Options(**options))
