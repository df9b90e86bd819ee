"""How often a question in another language reaches the fitting persona. The questions are model-translated.

python -m benchmarks.languages [--set tuning]
"""

import argparse

from benchmarks.analysis_cache import RememberingEmbedder
from bot.config import Config
from bot.config.loading import assemble_cast
from bot.forces import ForceModel, build_space
from tests.forces.measures import QUESTIONS, read_questions, routing

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", default="held_out", choices=("tuning", "held_out"))
    name, config = parser.parse_args().set, Config()
    cast = assemble_cast(config.cast)
    for language in ("es", "de", "fr", "en"):
        embedder = RememberingEmbedder(config.embedding.model_for(language))
        forces = ForceModel(
            cast, config.forces, build_space(cast, config.forces, embedder.embed, embedder.name)
        )
        questions = read_questions(QUESTIONS / f"{name}{'' if language == 'en' else f'.{language}'}.tsv")
        right = routing(forces, questions, embedder.embed([question for _, question in questions]))
        print(f"{language}: {right:.1%} of {len(questions)}", flush=True)
