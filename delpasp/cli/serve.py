"""`delpasp serve`: an expert, or a policy, over HTTP."""

from __future__ import annotations

import re
from typing import Any

import click

from delpasp.cli.options import SECONDS, Loader, program_options, warn
from delpasp.cli.session import strategy_option
from delpasp.errors import Notice, printable
from delpasp.extras import needing
from delpasp.http.access import TOKEN, is_loopback, read_token
from delpasp.http.versions import KEY, is_portable, version_of
from delpasp.knowledge.secrets import describe


def _signatures(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[tuple[str, int], ...]:
    found = [re.fullmatch(r"~?(.+)/([0-9]{1,3})", one) for one in ",".join(values).replace(",", " ").split()]
    if not all(found) or (values and not found):
        raise click.BadParameter("write it as NAME/ARITY, such as pay/1 for pay(C)")
    return tuple((one[1], int(one[2])) for one in found if one)


@click.command(context_settings={"show_default": True})
@click.argument("expert")
@click.option(
    "--decide", multiple=True, metavar="NAME/N,...", callback=_signatures, help="Also decide cases of these predicates."
)
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help=f"Any but a loopback address needs {TOKEN}.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N", help="0 picks a free one.")
@click.option("--workers", type=click.IntRange(1, 256), default=1, metavar="N", help="Reason in so many processes.")
@strategy_option
@click.option("--known", metavar="FILE", help="What the expert believes that its clients know, for `informed`.")
@click.option("--timeout", type=SECONDS, default=10, metavar="SECONDS", help="The time limit for each request.")
@click.option("--max-request", type=click.IntRange(1), default=4 << 20, metavar="BYTES", help="The largest request.")
@click.option("--tls-cert", metavar="FILE", help="Serve HTTPS with this certificate chain, in PEM format.")
@click.option("--tls-key", metavar="FILE", help="The certificate's private key, if it is in a file of its own.")
@program_options
def serve(
    expert: str,
    decide: tuple[tuple[str, int], ...],
    host: str,
    port: int,
    workers: int,
    strategy: str | None,
    known: str | None,
    timeout: float,
    max_request: int,
    tls_cert: str | None,
    tls_key: str | None,
    **options: Any,
) -> None:
    """Serve sessions, and with --decide decisions, over HTTP.

    EXPERT is the program. For a decision, POST a query and a case's facts to /v1/decisions.

    If DELPASP_TOKEN is set, clients need the same token. --strategy applies to those that name none.
    """
    strategy = strategy or ("informed" if known else "smallest")
    if (strategy == "informed") != bool(known):
        raise click.UsageError("--strategy informed and --known FILE go together")
    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key needs --tls-cert")
    token = read_token()
    if not (token or is_loopback(host)):
        raise click.UsageError(
            f"others could reach `{printable(host)}`; set {TOKEN} to a secret that clients must give"
        )
    with needing("serve", "serving"):
        from delpasp.http import server
        from delpasp.http.app import application
        from delpasp.http.decisions import check_decidable
        from delpasp.http.service import Offer

    if tls_cert:
        server.check_certificate(tls_cert, tls_key)
    elif not is_loopback(host):
        warn([Notice("without --tls-cert, or a proxy that adds TLS, the token and every message travel in the clear")])
    loader = Loader(**options)
    with server.listen(host, port) as listener:
        description = loader.with_facts().agent(known) if known else None
        agent = loader.agent(expert)
        warn(check_decidable(agent.program, decide))
        for line in describe(agent.program):
            click.echo(line, err=True)
        if not is_portable(agent):
            warn([Notice(f"the program has #private clauses, so its version is new at each start unless {KEY} is set")])
        offer = Offer(agent, version_of(agent), timeout, strategy, description, decide)
        app = application(offer, workers, max_request, token)
        server.run(app, listener, tls_cert, tls_key, lambda url: click.echo(f"Serving on {url}"))
