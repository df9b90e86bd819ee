"""The count of the first answers. The answers here are model-written and model-labelled."""

import pytest

from bot.council.count import count_first_answers
from bot.council.questions import question_in
from bot.council.result import first_answers_of
from bot.council.seating import Seat
from bot.council.similarity import Similarity

TRAM = "Should the town build a tram line?"
BRIDGE = "Is it better to repair the old bridge or to build a new one?"
SERVICE = "Should we use Python or Rust for the new service?"
BOOKS = "Which should we read next: War and Peace, Emma or Never Let Me Go?"
CHAIRS = "How many chairs should we buy for 30 members?"
FEE = "How much should the fee be?"
SPEND = "Our club has 5,000 euros left. What should we spend it on?"


def counted(task, answers, alike=lambda one, other: 0):
    seats = {str(at): Seat(chr(65 + at)) for at in range(len(answers))}
    return count_first_answers(task, dict(zip(seats, answers, strict=True)), seats, alike)


def line(task, answers, **options):
    return first_answers_of({"first_answers": counted(task, answers, **options)})[1]


@pytest.mark.parametrize(
    ("task", "kind", "options"),
    [
        (TRAM, "yes_no", []),
        ("Rents are up. Should we move or not? Say why.", "yes_no", []),
        ("If it rains, do we cancel?", "yes_no", []),
        ("Decide whether we hire a cleaner.", "yes_no", []),
        (BRIDGE, "choice", ["repair the old bridge", "build a new one"]),
        (SERVICE, "choice", ["Python", "Rust"]),
        (BOOKS, "choice", ["War and Peace", "Emma", "Never Let Me Go"]),
        ("Tea or coffee?", "choice", ["Tea", "coffee"]),
        ("Should we meet on Monday, Tuesday, or Friday?", "choice", ["Monday", "Tuesday", "Friday"]),
        ("Should we repair the roof or replace it?", "choice", ["repair the roof", "replace it"]),
        ("Should we stay or should we go home?", "choice", ["stay", "go home"]),
        ("Which is better, tabs or spaces?", "choice", ["tabs", "spaces"]),
        ("Where do we go? New York or Rome?", "choice", ["New York", "Rome"]),
        ("Should we fly to New York or Rome?", "choice", ["New York", "Rome"]),
        ("Which of Dune, Emma and Ulysses should we read?", "choice", ["Dune", "Emma", "Ulysses"]),
        ("Should we build a path between the park and the school?", "yes_no", []),
        ("Choose between a picnic and a concert.", "choice", ["a picnic", "a concert"]),
        ("Pick one: a) red b) dark green c) blue", "choice", ["red", "dark green", "blue"]),
        ("Which logo?\n1. The owl\n2. The fox", "choice", ["The owl", "The fox"]),
        (CHAIRS, "number", []),
        ("What is 17 * 3?", "number", []),
        (SPEND, "open", []),
        ("What should we do about spam, abuse or trolls?", "open", []),
        ("Can you suggest a name?", "open", []),
        ("Which of the three books above?", "open", []),
        ("Plan a picnic or something.", None, []),
        ("Sollen wir eine Tram bauen?", None, []),
        ("?", None, []),
    ],
)
def test_the_task_tells_what_kind_of_answer_it_wants(task, kind, options):
    question = question_in(task)
    assert (question.kind, [each.name for each in question.options]) == (kind, options)


READ = {
    TRAM: {
        "yes": [
            "Yes.",
            "**Yes**, though it is not cheap.",
            "Yes we should.",
            "My answer is a cautious yes.",
            "As a historian, I say yes.",
            "It is costly. Still, my vote is yes.",
            "The town should build a tram line to cut traffic.",
            "Build it.",
            "Absolutely!",
            "A great question, dear council. Yes.",
        ],
        "no": [
            "No. Yes, trams are pretty, but they cost.",
            "No—buses will do.",
            "Absolutely not.",
            "I don't think we should build it.",
            "The town shouldn’t build a tram line, because it depends on loans.",
            "Don't build it.",
        ],
        None: [
            "No doubt it would help.",
            "No one knows.",
            "Yes and no.",
            "Yes, we should not build it.",
            "It depends: yes if it pays.",
            "Should the town build a tram line? Hard to tell.",
            "Some say the town should build a tram line.",
            "Building a tram line would be folly.",
            "The town should build a bus line.",
            "Trams are lovely. No, really.",
            "The town is.",
        ],
    },
    BRIDGE: {
        "repair the old bridge": ["Repair it.", "Repairing the old bridge is the better choice."],
        "build a new one": ["Build a new bridge.", "Rather than repair the old bridge, build a new one."],
        "neither": ["Neither: take the ferry."],
        None: ["Demolish the old bridge.", "Do not repair the old bridge.", "Build a tunnel.", "The bridge."],
    },
    SERVICE: {
        "Python": ["Python, not Rust.", "Python over Rust.", "Rust is too hard; use Python."],
        "Rust": ["We should use Rust for the new service.", "While Python is nice, Rust is better."],
        None: ["Python and Rust.", "Python, Rust, whichever.", "Avoid Rust.", "We should use Java."],
    },
    BOOKS: {"Never Let Me Go": ["*Never Let Me Go*."], "Emma": ["I choose Emma by Jane Austen."]},
    "Pick one: a) red b) dark green c) blue": {"dark green": ["B.", "Option B, for its calm.", "Green."]},
    CHAIRS: {
        "40": ["40.", "Forty chairs.", "For 30 members, buy about 40.", "Not 50, but 40."],
        "30": ["30 chairs, one each."],
        "125": ["One hundred and twenty-five."],
        "35–40": ["Between 35 and 40.", "35-40 chairs."],
        None: ["More than 40.", "With 30 members we need plenty.", "No one knows.", "One might ask why."],
    },
    FEE: {
        "1500 euros": ["€1,500.", "1.5k euros", "1 500 €"],
        "12.5 dollars a month": ["$12.50 per month."],
        "2000–3000": ["2 to 3 thousand."],
        None: ["1.2.3.4"],
    },
    "Sollen wir eine Tram bauen?": {"yes": ["Ja, unbedingt."], "no": ["Nein."]},
    "我们应该建电车吗？": {"yes": ["是的，应该建。"], "no": ["不，太贵了。"]},
    "Wie viele Bücher sollen wir für die Bibliothek kaufen?": {"1500": ["1.500 Bücher."]},
}


@pytest.mark.parametrize("task", READ)
def test_only_what_an_answer_says_outright_is_counted(task):
    def vote(answer):
        count = counted(task, [answer])
        return count["groups"][0]["answer"] if count["counted"] else None

    wanted = {answer: label for label, answers in READ[task].items() for answer in answers}
    assert {answer: vote(answer) for answer in wanted} == wanted


@pytest.mark.parametrize(
    ("task", "answers", "said"),
    [
        (TRAM, ["No.", "Yes.", "Yes.", "Hm.", ""], "2 yes (B, C); 1 no (A); 1 unclear (D); 1 missing (E)."),
        (TRAM, ["Yes."] * 5 + ["No."] * 4, "5 yes; 4 no."),
        (TRAM, ["Trams are old."] * 2, "they cannot be counted, since none opens with a plain answer."),
        ("Should we ban smoking or vaping?", ["Yes.", "No."], "1 yes (A); 1 no (B)."),
        (SERVICE, ["Yes, Rust.", "Yes, Python."], "1 for “Rust” (A); 1 for “Python” (B)."),
        (
            FEE,
            ["10", "10 euros", "€40"],
            "2 for 10 euros (A, B); 1 for 40 euros (C). The median is 10 euros.",
        ),
        (FEE, ["$10", "€10", "£9"], "1 for 10 dollars (A); 1 for 10 euros (B); 1 for 9 pounds (C)."),
        (
            "What should we name the cat?",
            ['I would name the cat, "Pinky".', "Good question, I would name the cat, Tom.", "Pinky"],
            "2 for “Pinky” (A, C); 1 for “Tom” (B). Like answers are grouped.",
        ),
        (
            SPEND,
            ["A court for all the children of the valley.", "A festival that the whole town could enjoy."],
            "they cannot be counted, since no two are plainly alike.",
        ),
        (SPEND, ["Yes, books.", "I would choose books!"], "2 for “books” (A, B). Like answers are grouped."),
        (
            SPEND,
            ["3 benches.", "3 trees."],
            "they cannot be counted, since no two are plainly alike. "
            "1 for “3 benches” (A); 1 for “3 trees” (B).",
        ),
    ],
)
def test_the_count_accounts_for_every_specialist(task, answers, said):
    assert line(task, answers) == said


def test_a_large_council_is_told_in_a_short_line():
    assert line(CHAIRS, [f"{number}." for number in range(101, 121)]).endswith(
        "1 for 106; 14 for other answers. The median is 110.5."
    )


@pytest.mark.parametrize(
    ("task", "groups"),
    [
        (
            "Which of the books above?",
            [["Dune.", "I pick Dune by Frank Herbert, since it is long."], ["Emma."]],
        ),
        (SPEND, [["Repair the roof.", "We should spend it on fixing the leaky roof."], ["A party."]]),
        (SPEND, [["As a cook, I say a new oven.", "An oven."], ["No new oven."], ["A new fridge."]]),
        ("What now?", [["Raise the membership fee."], ["Lower the membership fee."]]),
        ("What now?", [["Hire two cleaners."], ["Hire five cleaners."], ["Fire two cleaners."]]),
        (SPEND, [["Buy new chairs.", "Chairs.", "New chairs for the hall."], ["Sell the chairs."]]),
        (SPEND, [["Fix the roof.", "Repair the roof."], ["Paint the roof."]]),
        (SPEND, [["Fund scholarships for young players.", "Offer grants to junior players."], ["A party."]]),
        ("We own Dune and Emma. Which do we read?", [["Dune.", "Dune by Frank Herbert."], ["Emma."]]),
        ("What now?", [["Open the library for longer hours."], ["Keep the library's hours unchanged."]]),
        (
            "Dune oder Emma?",
            [["Dune, weil es gut ist.", "Ich wähle Dune."], ["Ich wähle Emma."], ["Nicht Dune."]],
        ),
        ("When do we meet?", [["Monday evening."], ["Tuesday evening."], ["Monday morning."]]),
    ],
)
def test_like_answers_to_an_open_task_are_grouped_and_opposites_are_not(embedder, task, groups):
    answers = [answer for group in groups for answer in group]
    count = counted(task, answers, Similarity("embedding", embedder))
    assert [[answers[ord(name) - 65] for name in each["members"]] for each in count["groups"]] == groups
