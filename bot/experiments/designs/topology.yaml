# Both trees seat all seven personas. A phase is a label that rests on thresholds, so the test is on the
# figure behind it, and the report counts the phases beside that.
question: How do the council's shape and lateral pressure change its phase?
measure: sibling_shift
also: [root_similarity, stability, converged]
pairs: 8
settings: {council.similarity: embedding}
conditions:
  flat, maintain: {council: {depth: 2, children: 6, lateral_pressure: maintain}}
  flat, integrate: {council: {depth: 2, children: 6, lateral_pressure: integrate}}
  deep, maintain: {council: {depth: 3, children: 2, lateral_pressure: maintain}}
  deep, integrate: {council: {depth: 3, children: 2, lateral_pressure: integrate}}
compare:
  - ["flat, integrate", "flat, maintain"]
  - ["deep, integrate", "deep, maintain"]
  - ["deep, maintain", "flat, maintain"]
  - ["deep, integrate", "flat, integrate"]
provocations:
  - Should our city ban private cars from its centre?
  - Should our school replace homework with longer days?
  - Should our town sell its forest to pay for a hospital?
  - Should our country give everyone a basic income?
  - Should our library let a machine choose its books?
  - Should children vote in our local elections?
  - Should our village dam its river for power?
  - Should our company move to a four-day week?
