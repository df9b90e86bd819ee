"""`simulate`."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Seed, configure

app = typer.Typer()


@app.command()
def simulate(
    context: typer.Context,
    turns: Annotated[int, typer.Option(min=1, metavar="N", help="How many turns.")] = 21,
    seed: Seed = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the orbits: .png, .svg or .pdf.")
    ] = None,
) -> None:
    """Run the force model alone, with no language model."""
    import numpy as np

    from bot.config.loading import assemble_cast
    from bot.forces import simulation
    from bot.services import embedder_for, force_model

    config = configure(context, seed)
    if plot and (plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        raise typer.BadParameter(
            "name a .png, .svg or .pdf file in a folder that exists.", param_hint="--plot"
        )
    cast = assemble_cast(config.cast)
    forces = force_model(config, cast, embedder_for(config))
    shares: Counter[str] = Counter()
    drawn = []
    width = max(map(len, cast.names))
    decisions = simulation.simulate(forces, cast, turns, np.random.default_rng(config.forces.seed))
    for turn, decision in enumerate(decisions, 1):
        speaker, bodies = decision.speaker, forces.describe(decision.bodies)
        shares[speaker] += 1
        if plot and turn <= simulation.MOST_TURNS_DRAWN:
            drawn.append(decision)
        if as_json:
            print(json.dumps({"turn": turn, "speaker": speaker, "bodies": bodies}))
        else:
            own = bodies[speaker]
            mood = f"{own['tone']:+.2f} {own['mood']:10}"
            print(f"{turn:4} {speaker:{width}}  {mood}  {own['topic_interest']:+.2f} {own['subject']}")
    if not as_json:
        print("\nShares:", ", ".join(f"{name} {shares[name] / turns:.0%}" for name in cast.names))
    if plot:
        from bot.forces.orbits import draw_orbits

        draw_orbits(forces, cast, drawn).savefig(plot, dpi=130)
