"""The registry of findings, in the order of the scorecard."""

from reportgen.findings import dims, dots, groups, size, training
from reportgen.findings.model import Topic

FINDINGS = {
    finding.id: finding
    for finding in (
        dots.SGNS_ALL_POSITIVE,
        dots.SGNS_RARE_MOST_POSITIVE,
        dots.GLOVE_SIGN_FLIP,
        dots.GLOVE_NEAR_ZERO,
        dots.FT_MORE_POSITIVE,
        dots.PPMI_NEAR_ZERO_POSITIVE,
        dots.BALANCED_SGNS_RARE_LESS_POSITIVE,
        dots.BALANCED_GLOVE_RARE_OPPOSE,
        dims.SGNS_DIMS_SKEWED,
        dims.FT_DIMS_SKEWED,
        dims.GLOVE_DIMS_SKEWED,
        dims.PPMI_DIMS_UNSKEWED,
        dims.MEDIANS_NARROW,
        dims.SGNS_FT_WIDER_THAN_GLOVE,
        dims.OVERALL_MEDIAN_ZERO,
        groups.SGNS_FT_PAIR,
        groups.GLOVE_PPMI_PAIR,
        size.SMALL_VARIANCE_COLLAPSES,
        size.SMALL_MORE_EXTREME,
        size.SMALL_SGNS_NARROWER,
        size.SMALL_OTHERS_SIMILAR,
        training.CONTEXTS_OPPOSE_WORDS,
        training.NEGATIVES_TIGHTEN_CONE,
    )
}

TOPICS: dict[Topic, str] = {
    "dots": "Dot products",
    "balanced": "Balanced mean",
    "dims": "Dimensions",
    "groups": "Grouping",
    "size": "Corpus size",
    "contexts": "Contexts",
    "sweep": "Training",
}
