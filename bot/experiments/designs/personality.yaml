# MASE's E002. The traits set sampling only: each persona keeps its voice in both conditions.
question: Do the Big Five traits raise the inquiry ratio?
measure: inquiry_ratio
also: [inquiry, question_rate, novelty]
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
