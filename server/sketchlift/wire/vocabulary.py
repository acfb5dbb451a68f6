"""The words that a request may use. Weights index CATEGORIES and VIEWS by position, so only ever append."""

CATEGORIES = (
    "airplane",
    "bird",
    "building",
    "chair",
    "creature",
    "fish",
    "food",
    "furniture",
    "gun",
    "human",
    "lamp",
    "plant",
    "prop",
    "quadruped",
    "table",
    "tool",
    "vehicle",
    "vessel",
)
VIEWS = ("front", "side", "top", "three-quarter")
MEANINGS = ("line", "hole", "recess", "bump", "paint")  # Of a stroke. A .blend file stores the position.

CHOICES = {
    "quality": ("preview", "standard", "high"),
    "solver": ("grid", "screened"),
    "surface": ("auto", "soft", "exact", "lathe", "extrude"),
    "symmetry": ("auto", "on", "off"),
    "category": ("auto", *CATEGORIES),
    "subjects": ("auto", "one", "all"),
    "view": ("auto", *VIEWS),
    "device": ("auto", "cpu", "cuda", "mps"),
}
