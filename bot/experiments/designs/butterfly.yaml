# Each run is a dialogue and its twin, whose first persona starts a nudge further along the topic axis.
question: Does a tiny change in the starting state lead to a different conversation, and how does that depend on G?
measure: divergence
also: [speaker_divergence, turns_together]
nudge: 0.001
pairs: 8
turns: 42
settings: {forces.scheduler: forces}
conditions:
  G = 0.1: {forces.G: 0.1}
  G = 1: {forces.G: 1}
  G = 3: {forces.G: 3}
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Can a river own itself?
  - Is it ever right to lie to a friend?
  - Who should decide what children learn at school?
  - Would a world without money be fairer?
  - Can a machine be lonely?
  - What is lost when a language dies?
