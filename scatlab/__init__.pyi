from . import plots as plots
from .agents.user.adapters import batch_agent as batch_agent
from .agents.user.views import Batch as Batch
from .agents.user.views import View as View
from .calibration.assess.assessment import Assessment as Assessment
from .calibration.assess.assessment import assess as assess
from .calibration.calibrate import Calibration as Calibration
from .calibration.calibrate import calibrate as calibrate
from .calibration.profile.profiling import Profile as Profile
from .calibration.profile.profiling import profile as profile
from .errors import ScatlabError as ScatlabError
from .game.cards import Card as Card
from .game.rules import Rules as Rules
from .hint.advice.reviews import review as review
from .hint.public import Hint as Hint
from .lab.frames.replays import load_records as load_records
from .lab.frames.replays import replay as replay
from .results import Results as Results
from .results import load as load
from .studies.comparison import Comparison as Comparison
from .studies.comparison import compare as compare
from .studies.experiments import experiment as experiment
from .studies.experiments import sweep as sweep
from .studies.runner import Stopped as Stopped
from .studies.tournament import run as run
from .web.playing import play as play

__version__: str
