# The three-body toy: three personas on a line under the bare law. Nothing holds them at home, so their
# subjects swing widely, and in a long dialogue one is flung to an end of the axis.
cast:
  folder: classic
forces:
  space: line
  G: 0.1
  epsilon: 0.01
  dt: 0.1
  spring: 0
  drag: 0
  position_noise: 0.01
  tone_noise: 0.05
  tone_coupling: 0.5
  turn_mass: 0
  human_mass: 0.5
