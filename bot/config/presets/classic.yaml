# The three-body toy: three personas on a line under the bare law. Nothing holds them at home, so their
# subjects swing widely, and in time they drift off the axis. With G 0.1 and epsilon 0.01 they are flung apart
# within a few turns.
cast:
  folder: classic
forces:
  space: line
  G: 0.04
  epsilon: 0.3
  dt: 0.1
  spring: 0
  drag: 0
  position_noise: 0.005
  tone_noise: 0.02
  tone_coupling: 0.8
  turn_mass: 0
  human_mass: 0.1
