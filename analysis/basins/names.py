"""The nine basins, and two labels for talk that is in none of them."""

INQUIRY = "Collaborative Inquiry"
MIMICRY = "Cognitive Mimicry"
CONFLICT = "Generative Conflict"
SYCOPHANCY = "Sycophantic Convergence"
DISSOCIATION = "Dissociation"
TRANSITIONAL = "Transitional"
ORDINARY = "Ordinary"
QUARREL = "Barren Quarrel"

# Each completes "The talk ...".
MEANINGS = {
    INQUIRY: "tried to find something out",
    MIMICRY: "sounded engaged but mostly restated itself",
    "Deep Resonance": "reached something shared and felt",
    CONFLICT: "argued in earnest and stayed on the point",
    SYCOPHANCY: "praised and agreed without testing the idea",
    "Creative Dilation": "played and invented",
    "Reflexive Performance": "examined itself more than the question",
    DISSOCIATION: "did not take up what was said",
    TRANSITIONAL: "settled into no one pattern",
    ORDINARY: "was everyday conversation",
    QUARREL: "turned personal or dug in",
}
SCORED = [name for name in MEANINGS if name != TRANSITIONAL]
