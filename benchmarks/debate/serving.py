"""Serves a model as the embedded back end runs it, so that several programs can share it.

python -m benchmarks.debate.serving [MODEL] [PORT]
"""

import sys
import threading

import xllamacpp

from bot.models.embedded import llama_cpp, weights
from bot.models.embedded.catalogue import DEFAULT_MODEL, KNOWN

if __name__ == "__main__":
    name, port = [*sys.argv[1:], *[DEFAULT_MODEL, "8080"][len(sys.argv) - 1 :]]
    settings = xllamacpp.CommonParams()
    settings.model.path, settings.port = str(weights.gguf_file(name, lambda: False)), int(port)
    settings.n_ctx, settings.n_parallel, settings.verbosity = 4096, 1, -1
    settings.n_batch = settings.n_ubatch = llama_cpp.PROMPT_SLICE
    settings.cache_ram_mib = llama_cpp.SPARE_PROMPTS_MB
    settings.cpuparams.n_threads = settings.cpuparams_batch.n_threads = 2
    settings.sampling.min_p, settings.chat_template = 0, KNOWN[name].template
    server = xllamacpp.Server(settings)
    print(server.listening_address, flush=True)
    threading.Event().wait()
