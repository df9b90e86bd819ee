# With the force model alone, this nudge parts 2% of speaking orders by turn 12 at G = 0.1, and 48% at G = 3.
question: Does a small nudge lead to a different conversation, on either side of the edge?
measure: divergence
also: [speaker_divergence, turns_together]
nudge: 0.01
pairs: 8
turns: 14
conditions:
  G = 0.1:
  G = 3: {forces.G: 3}
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Should schools do away with grades?
  - Is it ever right to lie to a friend?
  - Should our town sell its forest to pay for a hospital?
  - Who should decide what children learn at school?
  - Should everyone get a basic income?
  - Should we build more nuclear power stations?
