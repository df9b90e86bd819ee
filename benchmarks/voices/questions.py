"""What the circle is asked. Prompts are tuned on the first list, and figures come from the second alone."""

TUNING = [
    ("yes or no", "Should our library stop charging late fees?"),
    ("open", "What should we do with the empty shop?"),
    ("personal", "Should I tell my friend that her novel is bad?"),
    ("yes or no", "Should a town be allowed to say no to a data centre?"),
]
HELD_OUT = [
    ("yes or no", "Should our town centre be closed to cars?"),
    ("open", "How should our club spend a surprise gift of 5,000 euros?"),
    ("personal", "Should I leave a safe job to open a bakery?"),
    ("yes or no", "Should schools stop giving homework?"),
    ("open", "What would make our neighbourhood less lonely?"),
    ("yes or no", "Is it right to keep animals in zoos?"),
    ("personal", "My father can no longer live alone, and I live far away. What should I do?"),
    ("yes or no", "Should voting be compulsory?"),
    ("open", "How can a small town keep its young people?"),
    ("yes or no", "Should our office move to a four-day week?"),
]
