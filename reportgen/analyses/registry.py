"""Every analysis, in the order in which its results are computed."""

from reportgen.analyses.advice import AdviceAnalysis
from reportgen.analyses.base import Analysis
from reportgen.analyses.chance import ChanceAnalysis
from reportgen.analyses.confirmation import ConfirmationAnalysis
from reportgen.analyses.contexts import ContextAnalysis
from reportgen.analyses.lookup import LookupAnalysis
from reportgen.analyses.measures import MeasureAnalysis
from reportgen.analyses.neighbours import NeighbourAnalysis
from reportgen.analyses.pseudo_synonyms import PseudoSynonymAnalysis
from reportgen.analyses.ratings import RatingAnalysis
from reportgen.analyses.scenarios import ControlAnalysis, SweepAnalysis
from reportgen.analyses.similarity import SimilarityAnalysis
from reportgen.analyses.stability import StabilityAnalysis
from reportgen.analyses.usage.analysis import ConcordanceAnalysis, UsageAnalysis
from reportgen.analyses.verdicts import VerdictAnalysis

ANALYSES: tuple[type[Analysis], ...] = (
    MeasureAnalysis,
    ContextAnalysis,
    SimilarityAnalysis,
    StabilityAnalysis,
    PseudoSynonymAnalysis,
    NeighbourAnalysis,
    ConfirmationAnalysis,
    UsageAnalysis,
    ConcordanceAnalysis,
    LookupAnalysis,
    SweepAnalysis,
    ControlAnalysis,
    VerdictAnalysis,
    ChanceAnalysis,
    RatingAnalysis,
    AdviceAnalysis,
)
