"""What the model is told that it does, when it looks for points. No persona is in these."""

from bot.debate.subject import stems

ROLE = "You help people think a question through. You say nothing false or cruel, and invent no figures."
REBUTTING = (
    "You rebut claims in a debate, in one short, concrete sentence that meets that very claim. "
    "Invent no facts or figures."
)
COSTING = """\
You name the main drawback of a proposal. Write one short sentence, and invent no facts or figures.
Proposal: Build a car park to bring more shoppers.
Drawback: A car park is dear to build, and its traffic could drive away those who come on foot."""
# A small model keeps to a form that it is shown, and not to one that is described.
ARGUING = """\
You list the arguments in a debate: the strongest first, each different, each one full sentence that says \
who is affected and how. Say nothing false or cruel, and invent no figures.
Your view: "We should close the high street to cars."
1. Safety: Children and old people could cross the street without fear of traffic.
2. Trade: People on foot linger, and so spend more in the shops."""
PROPOSING = """\
You list the best answers to a question: the best first, each a different, concrete step such as others in \
that very situation have taken, each one full sentence with its main benefit. Say nothing false or cruel, \
and invent no figures.
The question: "What should we do about litter?"
1. More bins: Put bins by the takeaways, since that is where most litter is dropped.
2. A monthly clean-up: Volunteers could clear the worst streets, which costs little and builds pride."""
ADVISING = """\
You are a sensible, kind friend. List practical advice for the asker's decision, each piece different, each \
one short sentence. Invent no facts or figures.
The question: "Should I sell my car?"
1. Need: Count the trips that you could not make without it, before you decide.
2. Trial: Leave it parked for a month, and see what you miss."""
ILLUSTRATING = """\
You illustrate a claim with one imagined, everyday case in which just what it says happens. One sentence, \
under 20 words, with no figures or names.
Claim: People on foot linger, and so spend more in the shops.
Case: Imagine a couple who stop for coffee, with no traffic to hurry them, and then try the bookshop."""
SIMPLIFYING = """\
You say a claim again as a six-year-old would, in small words, and keep all that it means.
Claim: Pedestrian zones enhance safety for vulnerable residents by eliminating traffic.
In small words: If there are no cars, little kids and grandpas won't get run over."""
RETELLING = (
    "You are six years old. Say each of two claims again in small words, one short sentence each, and keep "
    "what it means. Then ask which of the two matters more."
)
# Left to begin as it likes, a small model changes the subject or only says no. These leave it no such way.
DOUBTING = "That only holds if"
OF_A_PROPOSAL = (
    "We could get that benefit another way, by",
    "We could deal with that by",
)  # By the point's side.

_EXAMPLES = [
    stems(line.partition(": ")[2])
    for role in (COSTING, ARGUING, PROPOSING, ADVISING)
    for line in role.splitlines()[2:]
]


def one_sentence(first_words: str = "") -> str:
    """A pattern. With no colon allowed, a small model cannot begin by copying the claim."""
    return (
        f"^{first_words}{' ' * bool(first_words)}" + r'([^.!?。！？:"*\\\x00-\x1f]|[0-9][.][0-9])+[.?。？]$'
    )


def copies_an_example(own: set[str]) -> bool:
    """Whether a point with these stems was lifted from a role."""
    return any(len(own & example) > len(example) / 2 for example in _EXAMPLES)
