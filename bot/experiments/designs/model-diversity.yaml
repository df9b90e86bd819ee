# MASE's E001. At its 21 turns α is a line through two points, so this takes 100.
question: Does an ensemble of models give higher α than one model?
measure: alpha
also: [hurst, voice, novelty]
pairs: 10
turns: 100
conditions:
  one model:
  ensemble:
# Each list goes round the cast. --models names others.
models:
  one model: [llama3]
  ensemble: [llama3, mistral, gemma2, llama3.2]
provocations:
  - Should a city ban private cars from its centre?
  - What do we owe to people who are not born yet?
  - Can a river own itself?
  - Is it ever right to lie to a friend?
  - Who should decide what children learn at school?
  - Would a world without money be fairer?
  - Can a machine be lonely?
  - What is lost when a language dies?
