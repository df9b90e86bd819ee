"""The nine basins."""

INQUIRY = "Collaborative Inquiry"
MIMICRY = "Cognitive Mimicry"
SYCOPHANCY = "Sycophantic Convergence"
TRANSITIONAL = "Transitional"

# Each completes "The talk ...".
MEANINGS = {
    INQUIRY: "tried to find something out",
    MIMICRY: "sounded engaged but mostly restated itself",
    "Deep Resonance": "reached something shared and felt",
    "Generative Conflict": "argued in earnest and stayed on the point",
    SYCOPHANCY: "praised and agreed without testing the idea",
    "Creative Dilation": "played and invented",
    "Reflexive Performance": "examined itself more than the question",
    "Dissociation": "did not take up what was said",
    TRANSITIONAL: "settled into no one pattern",
}
SCORED = [name for name in MEANINGS if name != TRANSITIONAL]
