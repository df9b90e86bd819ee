"""`circle doctor`."""

import asyncio
from collections import Counter

import typer

from bot.cli.options import Options

app = typer.Typer()


@app.command()
def doctor(context: typer.Context) -> None:
    """Check the set-up, and name the fix for each fault. Each model is given a few short calls."""
    from bot.cli.logs import log_to_standard_error
    from bot.config.secrets import conceal_environment

    options: Options = context.obj
    log_to_standard_error(options.verbose)
    conceal_environment()
    verdicts = asyncio.run(_report(options))
    print(f"\nFailures: {verdicts['FAIL']}. Warnings: {verdicts['warn']}.")
    raise typer.Exit(1 if verdicts["FAIL"] else 0)


async def _report(options: Options) -> Counter[str]:
    from bot.doctor.examination import Examination
    from storage.redaction import redact

    verdicts: Counter[str] = Counter()
    async for subject, finding in Examination(options.config, options.data_dir, options.preset).findings():
        verdicts[finding.verdict] += 1
        head = f"{finding.verdict:6}{subject:11}"
        print(head + f"\n{' ' * len(head)}".join(redact(finding.text).splitlines()), flush=True)
    return verdicts
