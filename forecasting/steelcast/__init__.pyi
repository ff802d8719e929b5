import steelcast_schemas.digest
import steelcast_schemas.errors
import steelcast_schemas.notices

from .api import backtest as backtest
from .api import budget as budget
from .api import experiment as experiment
from .api import fit as fit
from .api import forecast as forecast
from .api import plan as plan
from .api import scenario as scenario
from .api import study as study
from .data.simulation import simulated_market as simulated_market
from .decisions.averages import BudgetResult as BudgetResult
from .decisions.money import Money as Money
from .decisions.plan.result import PlanResult as PlanResult
from .decisions.scenarios import ScenarioResult as ScenarioResult
from .evaluation.api import accuracy as accuracy
from .evaluation.api import skill as skill
from .evaluation.api import versus_others as versus_others
from .evaluation.model_confidence import confidence_set as confidence_set
from .evaluation.pairwise import compare as compare
from .evaluation.skill import Skill as Skill
from .experiments import Experiment as Experiment
from .models.ann import Ann as Ann
from .models.arima_tf import ArimaTf as ArimaTf
from .models.boosted_trees import BoostedTrees as BoostedTrees
from .models.borrowed import Borrowed as Borrowed
from .models.damped_trend import DampedTrend as DampedTrend
from .models.error_correction import ErrorCorrection as ErrorCorrection
from .models.member import FixedPath as FixedPath
from .models.member import Member as Member
from .models.naive import NoChange as NoChange
from .models.naive import RandomWalkDrift as RandomWalkDrift
from .models.pass_through import PassThrough as PassThrough
from .models.registry import MEMBERS as MEMBERS
from .monitoring.replay import drift as drift
from .outlook import Outlook as Outlook
from .paper.procedure import Study as Study
from .paper.trends import trend as trend
from .paper.trends import trend_forecast as trend_forecast
from .sample import HORIZONS as HORIZONS
from .sample import Sample as Sample

__version__: str
# Aliases, because lazy_loader reads this file and takes only imports from within the package.
Notice = steelcast_schemas.notices.Notice
SteelcastError = steelcast_schemas.errors.SteelcastError
SteelcastWarning = steelcast_schemas.digest.SteelcastWarning
