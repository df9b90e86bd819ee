# A different model family behind different voices. The four models take about 16 GB on disk, and
# Ollama swaps them in and out unless they fit in memory together.
model:
  backend: ollama
  name: llama3
cast:
  personas:
    Elowen: {model: llama3}
    Orin: {model: mistral}
    Nyra: {model: gemma2}
    Ilya: {model: llama3}
    Sefi: {model: mistral}
    Tala: {model: gemma2}
    Luma: {model: llama3.2}
