"""The kinds of model. Each owns its mathematics: how it weighs, learns and unlearns."""

from hamsift.model.kinds.adaptive import Adaptive
from hamsift.model.kinds.kind import Kind
from hamsift.model.kinds.textbook import Bernoulli, Complement, Multinomial

KINDS: dict[str, type[Kind]] = {
    "adaptive": Adaptive,
    "multinomial": Multinomial,
    "bernoulli": Bernoulli,
    "complement": Complement,
}
