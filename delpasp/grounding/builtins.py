"""Old names, until their users have switched."""

from delpasp.grounding.strangers import STRANGERS
from delpasp.language.builtins import Undefined, evaluate
from delpasp.language.builtins import holds as compare

__all__ = ["STRANGERS", "Undefined", "compare", "evaluate"]
