"""What the model is asked when it looks for points. No persona is in these.

They are the turns of one plain exchange. Given a role to play or an example to follow, a small model argues
worse than when it is simply asked, and asked afresh, it gives both sides the same reasons.
"""

from bot.debate.ledger import Ledger, Point
from personas import Persona

ROLE = "You are a helpful assistant. You invent no figures or studies."
MOST_POINTS = 5  # In one list.

# Left to begin as it likes, a small model changes the subject or only says no. These leave it no such way.
DOUBTING, COSTING, REMEDYING, SUPPOSING = "That assumes", "The catch is", "We could", "Choose this if"


def listing(ledger: Ledger, *, from_a_text: bool) -> dict[int | None, str]:
    """By side, in the order in which they are asked."""
    drawn = ", drawn from the text above" if from_a_text else ""
    if ledger.kind == "personal":
        return {
            None: "Give your best advice, briefly, as four numbered steps. Each is a short title and two "
            "short sentences that tell me what to do."
        }
    if not ledger.answers:
        return {
            None: f"Give the five best solutions{drawn}, all different, the best first. Each is a short "
            "title and one concrete sentence on how it would work and help."
        }
    own, other = (each.text for each in ledger.answers)
    return {
        0: f'Give the four strongest arguments for this view{drawn}: "{own}" Each is a short title and one '
        "concrete sentence.",
        1: f'Now the four strongest for the other view: "{other}"',
    }


def through(lens: Persona, ledger: Ledger) -> str:
    wanted = "argument for that view, about" if ledger.answers else "solution, with an eye to"
    return f"Give one more {wanted} {lens.looks_for or lens.lens}. A short title and one concrete sentence."


def objection(target: Point) -> str:
    return f'What is the main weakness of the argument "{target.text}"? One short, concrete sentence.'


def drawback(option: Point) -> str:
    return f'What is the main drawback of "{option.title or option.text}"? One short, concrete sentence.'


def remedy(view: str, worry: Point) -> str:
    return (
        f'You hold "{view}" How could you meet the worry about "{worry.title or worry.text}"? '
        "One short, practical sentence."
    )


def condition(view: str) -> str:
    return f'In what circumstances should they choose "{view}"? One short sentence.'


def one_sentence(first_words: str = "") -> str:
    """A pattern. With no colon allowed, a small model cannot begin by copying the claim."""
    return (
        f"^{first_words}{' ' * bool(first_words)}" + r'([^.!?。！？:"*\\\x00-\x1f]|[0-9][.][0-9])+[.?。？]$'
    )
