# In a pilot on four other questions, the differences had a standard deviation of 0.039: twelve pairs give ±0.025.
question: Do the Big Five traits change the talk?
measure: novelty
also: [words, voice, question_rate]
pairs: 12
turns: 14
conditions:
  no traits: {cast.personality: false}
  traits:
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Should schools do away with grades?
  - Is it ever right to lie to a friend?
  - Should our town sell its forest to pay for a hospital?
  - Who should decide what children learn at school?
  - Should everyone get a basic income?
  - Should we build more nuclear power stations?
  - What is lost when a language dies?
  - Should children under sixteen be kept off social media?
  - Should a machine ever be a judge?
  - Should there be a limit on what anyone may inherit?
