"""What one would build otherwise: each persona's card first, and the whole transcript after it."""

import time

import ollama

from bot.conversation.prompts import RULES

CONTEXT_TOKENS = 8192  # Enough for the whole of 21 turns: the baselines have no summary.


def card(persona):
    return f"{persona.voice}\n\n{RULES}"


def card_first_chat(persona, lines):
    transcript = "\n\n".join(f"{speaker}: {text}" for speaker, text in lines)
    return [{"role": "system", "content": card(persona)}, {"role": "user", "content": transcript}]


async def autogen_dialogue(url, model, cast, provocation, turns, reply_tokens):
    """AutoGen's SelectorGroupChat, which asks the model who speaks next. Nothing is checked."""
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import SelectorGroupChat
    from autogen_ext.models.ollama import OllamaChatCompletionClient

    abilities = {"vision": False, "function_calling": False, "json_output": False, "structured_output": False}
    options = {"num_ctx": CONTEXT_TOKENS, "num_predict": reply_tokens, "temperature": 0.7, "seed": 1}
    ollama.Client(url).generate(model, options={"num_ctx": CONTEXT_TOKENS})  # Loading is not timed.
    client = OllamaChatCompletionClient(
        model=model, host=url, options=options, model_info={**abilities, "family": "unknown"}
    )
    agents = [AssistantAgent(p.name, client, description=p.lens, system_message=card(p)) for p in cast]
    started = time.perf_counter()
    result = await SelectorGroupChat(agents, client, max_turns=turns).run(task=provocation)
    said = [{"speaker": message.source, "text": message.to_text()} for message in result.messages[1:]]
    return {"provocation": provocation, "turns": said, "seconds": time.perf_counter() - started}
