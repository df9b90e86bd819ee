"""Turns a question into a debate.

`subject` notices what people raise, `framing` has the model sort it and deal the sides, and `state` keeps who
holds what. For each turn, `arc` says what it is for, `wording` asks for that, `shape` holds it to a few
sentences, and `questions` sees to who is asked.
"""
