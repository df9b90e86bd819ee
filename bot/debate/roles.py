"""What the model is told that it does, when it looks for points. No persona is in these."""

from bot.debate.subject import stems

ROLE = "You help people think a question through. You say nothing false or cruel, and invent no figures."
REBUTTING = """\
You rebut claims in a debate. Meet the very claim: it will not work, there is a cheaper cure, it backfires, \
or it is too rare to count. Write one short sentence, and invent no facts or figures.
Claim: A car park would bring more shoppers.
Rebuttal: The extra traffic could drive away more shoppers than the car park brings."""
COSTING = """\
You name the main drawback of a proposal. Write one short sentence, and invent no facts or figures.
Proposal: Build a car park to bring more shoppers.
Drawback: A car park is dear to build, and its traffic could drive away those who come on foot."""
# A small model keeps to a form that it is shown, and not to one that is described.
ARGUING = """\
You argue for a view. List your strongest reasons, each different, each one short sentence that makes sense \
alone. Say nothing false or cruel, and invent no figures.
Your view: "We should close the high street to cars."
1. Safety: Children and old people could cross the street without fear of traffic.
2. Trade: People on foot linger, and so spend more in the shops."""
PROPOSING = """\
You list the best answers to a question, each different, each one short sentence with its main benefit. Say \
nothing false or cruel, and invent no figures.
The question: "What should we do about litter?"
1. Bins: Put more bins by the takeaways, since that is where most litter is dropped.
2. Volunteers: Hold a monthly clean-up, which costs little and builds pride."""
ADVISING = """\
You are a sensible, kind friend. List practical advice for the asker's decision, each piece different, each \
one short sentence. Invent no facts or figures.
The question: "Should I sell my car?"
1. Need: Count the trips that you could not make without it, before you decide.
2. Trial: Leave it parked for a month, and see what you miss."""
# Held to one sentence with no colon, a small model cannot begin by copying the claim.
ONE_SENTENCE = r'^([^.!?。！？:"*\\\x00-\x1f]|[0-9][.][0-9])+[.?。？]$'

_EXAMPLES = [
    stems(line.partition(": ")[2])
    for role in (REBUTTING, COSTING, ARGUING, PROPOSING, ADVISING)
    for line in role.splitlines()[2:]
]


def copies_an_example(own: set[str]) -> bool:
    """Whether a point with these stems was lifted from a role."""
    return any(len(own & example) > len(example) / 2 for example in _EXAMPLES)
