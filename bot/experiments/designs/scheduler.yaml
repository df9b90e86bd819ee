# The bodies move and set subject and mood in all three. Only the choice of speaker differs.
question: Does the force model give more uptake than round robin or weighted chance?
measure: uptake
also: [similarity, novelty]
pairs: 16
turns: 21
conditions:
  forces: {forces.scheduler: forces}
  round robin: {forces.scheduler: round_robin}
  weighted: {forces.scheduler: weighted}
compare:
  - [forces, round robin]
  - [forces, weighted]
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Can a river own itself?
  - Is it ever right to lie to a friend?
  - Who should decide what children learn at school?
  - Would a world without money be fairer?
  - Can a machine be lonely?
  - What is lost when a language dies?
