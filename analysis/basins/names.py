"""The nine basins, and two labels for talk that is in none of them."""

INQUIRY = "Collaborative Inquiry"
MIMICRY = "Cognitive Mimicry"
CONFLICT = "Generative Conflict"
SYCOPHANCY = "Sycophantic Convergence"
DISSOCIATION = "Dissociation"
TRANSITIONAL = "Transitional"
ORDINARY = "Ordinary"
QUARREL = "Barren Quarrel"

# Each completes "The talk ...". It may claim only a manner: the scorer cannot tell sense from nonsense.
MEANINGS = {
    INQUIRY: "tried to find something out",
    MIMICRY: "sounded engaged but mostly restated itself",
    "Deep Resonance": "spoke of things shared and felt",
    CONFLICT: "was worded as a dispute with reasons",
    SYCOPHANCY: "praised and agreed without testing the idea",
    "Creative Dilation": "played and invented",
    "Reflexive Performance": "examined itself more than the question",
    DISSOCIATION: "did not take up what was said",
    TRANSITIONAL: "settled into no one pattern",
    ORDINARY: "was everyday conversation",
    QUARREL: "turned personal or dug in",
}
SCORED = [name for name in MEANINGS if name != TRANSITIONAL]
BASIN_COLOURS = {
    INQUIRY: "#56b4e9",
    MIMICRY: "#b8a888",
    "Deep Resonance": "#b48cf2",
    CONFLICT: "#f2704e",
    SYCOPHANCY: "#f5a3c7",
    "Creative Dilation": "#f0d848",
    "Reflexive Performance": "#3fc49a",
    DISSOCIATION: "#5566d6",
    TRANSITIONAL: "#666e7e",
    ORDINARY: "#8fb3a9",
    QUARREL: "#b3243b",
}
