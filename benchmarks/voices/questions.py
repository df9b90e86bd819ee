"""What the circle is asked, by seed. Prompts are tuned on the first set, and figures come from the second."""

TUNING = {
    0: ("yes or no", "Should our library stop charging late fees?"),
    1: ("open", "What should we do with the empty shop?"),
    2: ("personal", "Should I tell my friend that her novel is bad?"),
    3: ("yes or no", "Should a town be allowed to say no to a data centre?"),
    4: ("yes or no", "Should our town centre be closed to cars?"),
    5: ("open", "How should our club spend a surprise gift of 5,000 euros?"),
    6: ("personal", "Should I leave a safe job to open a bakery?"),
    7: ("yes or no", "Should schools stop giving homework?"),
}
HELD_OUT = {
    2: ("personal", "Should I lend my brother money again?"),
    3: ("yes or no", "Should museums be free to enter?"),
    4: ("open", "What would make our neighbourhood less lonely?"),
    5: ("yes or no", "Is it right to keep animals in zoos?"),
    6: ("personal", "My father can no longer live alone, and I live far away. What should I do?"),
    7: ("yes or no", "Should voting be compulsory?"),
    8: ("open", "How can a small town keep its young people?"),
    9: ("yes or no", "Should our office move to a four-day week?"),
}
