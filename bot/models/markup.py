"""What a chat template puts round a reply, and a server that is badly set up lets through."""

import regex

from storage.text.markup import mask_code

_END = regex.compile(
    r"<[|｜][\w▁-]+[|｜]?>|<[\w-]+\|>|\[\|\w+\|\]"  # ChatML, Llama, DeepSeek, Gemma 4, EXAONE
    r"|</?(?:start|end)_of_(?:turn|utterance|text)>|<(?:seed:)?(?:eos|bos|eot|pad)>|<(?:extra_id|SPECIAL)_\d+>"
    r"|\[/?INST\]|\[EOS\]|\[end of text\]|\[e~\[|</s>(?<!<s>.*)"
    # Alpaca's next round.
    r"|(?:^|(?<=[.!?…] ?))\#{2,4} ?"
    r"(?:(?:Instruction|Input|Response|Human|User|Assistant|System) ?:|Instruction\n)",
    regex.MULTILINE | regex.IGNORECASE,
)
_TORN_TOKEN = regex.compile(r"<[|｜][\w▁-]*[|｜]?\Z")
_ROLE = r"(?:assistant|model)"
_START = regex.compile(
    rf"\A(?:\s*(?:<bos>|<seed:bos>{_ROLE}\n|<s>(?!.*</s>\s*\S)"
    r"|<[|｜](?:begin[_▁]of[_▁](?:text|sentence)|startoftext|assistant)[|｜]>"
    rf"|(?:<\|im_start\|>|<start_of_turn>|<\|turn>|<\|start\|>|<\|start_header_id\|>)"
    rf"(?:{_ROLE}(?:<\|(?:end_header_id|im_sep|message)\|>)?|[a-z]*(?:<[\w|]*)?\Z)"
    r"|\#{2,4} ?(?:Response|Assistant):))+",
    regex.IGNORECASE,
)
_BOX = regex.compile(r"<\|(?:begin|end)_of_box\|>")  # GLM puts it round the gist, inside a sentence.
_TAG = r"(?:answer|final_answer|final|response|output|reply)"
# A tag that a sentence only speaks of neither begins a line nor closes at the end of one.
_OPENS = regex.compile(
    rf"^[ \t]*<{_TAG}>|<{_TAG}>(?=(?s:.*)</{_TAG}>[ \t]*(?:$|<))"
    r"|<\|(?:START_RESPONSE|START_TEXT|begin_of_solution)\|>",
    regex.MULTILINE | regex.IGNORECASE,
)
_CLOSES = regex.compile(rf"</{_TAG}>|\[END FINAL RESPONSE\]", regex.IGNORECASE)


def end_of_turn(text: str) -> int | None:
    """Where the model should have been stopped."""
    found = _END.search(mask_code(text)) if any(mark in text for mark in "<[#") else None
    return found.start() if found else None


def without_start(text: str) -> str:
    return _START.sub("", text)


def unboxed(text: str) -> str:
    """What stands between answer tags, or else all of it."""
    text = _TORN_TOKEN.sub("", _BOX.sub("", text))
    if opening := _OPENS.search(mask_code(text)):
        text = text[opening.end() :]
    closing = _CLOSES.search(mask_code(text))
    if closing and (opening or not text[closing.end() :].strip()):
        return text[: closing.start()]
    return regex.sub(r"</?\w*\Z", "", text) if opening else text
