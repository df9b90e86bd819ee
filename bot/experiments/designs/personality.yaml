# MASE's E002. The traits set sampling only: each persona keeps its voice in both conditions.
# Its inquiry ratio is missing whenever neither basin occurs, so a measure that every run has is declared.
question: Do the Big Five traits change the talk?
measure: novelty
also: [inquiry_ratio, inquiry, question_rate, voice]
pairs: 16
turns: 21
conditions:
  no traits: {cast.personality: false}
  traits: {cast.personality: true}
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Can a river own itself?
  - Is it ever right to lie to a friend?
  - Who should decide what children learn at school?
  - Would a world without money be fairer?
  - Can a machine be lonely?
  - What is lost when a language dies?
