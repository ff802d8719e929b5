from .api import backtest as backtest
from .api import forecast as forecast
from .evaluation.accuracy import accuracy as accuracy
from .evaluation.pairwise import compare as compare
from .evaluation.skill import skill as skill
from .simulation import simulated_market as simulated_market
