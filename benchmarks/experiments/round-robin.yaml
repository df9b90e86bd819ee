# In a pilot on four other questions, the differences had a standard deviation of 0.019: twelve pairs give ±0.012.
question: Does the force model give more uptake than round robin?
measure: uptake
also: [novelty, voice, stance]
pairs: 12
turns: 14
conditions:
  round robin: {forces.scheduler: round_robin}
  forces:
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
