"""The settings of a filter. The library's keywords and the commands' flags are made from these."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from msgspec import Struct, ValidationError, convert, structs

from hamsift.errors import ConflictError, InputError
from hamsift.features.scheme import TOKENIZERS, Scheme
from hamsift.model.kinds import KINDS
from hamsift.model.kinds.kind import Kind

MAX_TABLE_MB = 32_000

Options = Mapping[str, Any]
"""Some settings, as a caller gives them. None leaves one as it is."""


class About(Struct, frozen=True):
    help: str
    choices: tuple[str, ...] | None = None
    own: bool = False
    """Whether one filter may choose it for itself. Otherwise it must agree with the store."""
    rebuilds: bool = True
    """Whether the store's model must be learned again when the store's value changes."""


class Settings(Struct, frozen=True, kw_only=True):
    model: Annotated[str, About("the kind of model", tuple(KINDS))] = "adaptive"
    tokenizer: Annotated[str, About("how text is split into features", TOKENIZERS)] = "standard"
    alpha: Annotated[float, About("how much the counts are smoothed", own=True)] = 0.05
    threshold: Annotated[
        float, About("SPAM is a spam score above this", own=True, rebuilds=False)
    ] = 0.96
    starter: Annotated[bool, About("begin from the starter model", own=True)] = True
    per_user: Annotated[bool, About("keep a layer for each user")] = False
    table_mb: Annotated[int, About("the most memory that the shared table may take, in MB")] = 128
    authserv_id: Annotated[str, About("your mail server's name in Authentication-Results")] = ""

    def __post_init__(self) -> None:
        for name, about in ABOUT.items():
            if about.choices and getattr(self, name) not in about.choices:
                raise InputError(f"{name} must be one of {', '.join(about.choices)}")
        for holds, complaint in (
            (1e-6 <= self.alpha <= 1e6, "alpha must be from 0.000001 to 1000000"),
            (0 < self.threshold < 1, "threshold must be a probability above 0 and below 1"),
            (1 <= self.table_mb <= MAX_TABLE_MB, f"table_mb must be from 1 to {MAX_TABLE_MB}"),
            (re.fullmatch(r"[\w.-]{0,80}", self.authserv_id), "authserv_id must be one host name"),
            (self.kind.layered or not self.per_user, "per-user layers need the adaptive model"),
        ):
            if not holds:
                raise InputError(complaint)

    @classmethod
    def stored(cls, values: Options) -> Self:
        """One that the store lacks has its default, and one of a later version is ignored."""
        return convert(values, cls)

    def changed(self, values: Options) -> Self:
        return self.stored({**structs.asdict(self), **values})

    @property
    def kind(self) -> type[Kind]:
        return KINDS[self.model]

    @property
    def uses_starter(self) -> bool:
        return self.starter and self.kind.layered and self.tokenizer == "standard"

    @property
    def scheme(self) -> Scheme:
        return Scheme(
            self.tokenizer,
            distinct=self.kind.distinct,
            whole=self.kind.corrects,
            authserv_id=self.authserv_id,
        )

    def new_kind(self) -> Kind:
        return self.kind(self.alpha, self.uses_starter)

    def with_options(self, **options: Any) -> Self:
        """These settings, changed. A kind that has other defaults brings them with it."""
        if unknown := options.keys() - ABOUT.keys():
            raise TypeError(f"unknown option: {', '.join(sorted(unknown))}")
        given = {name: value for name, value in options.items() if value is not None}
        usual = _defaults(KINDS.get(str(given.get("model")), self.kind))
        if usual != _defaults(self.kind):
            given = usual | given
        try:
            plain = {k: float(v) if isinstance(v, float) else v for k, v in given.items()}
            return convert(structs.asdict(self) | plain, type(self), strict=False)
        except ValidationError as error:
            raise InputError(str(error)) from None

    def changes_to(self, other: "Settings") -> dict[str, Any]:
        """The values in which the other differs."""
        return {k: v for k, v in structs.asdict(other).items() if v != getattr(self, k)}

    def learns_like(self, other: "Settings") -> bool:
        """Whether the same lessons give the same model under both."""
        return not any(ABOUT[name].rebuilds for name in self.changes_to(other))

    def overrides(self, options: Options) -> dict[str, Any]:
        """The options that one filter of this store has chosen for itself."""
        wanted = self.with_options(**options)
        given = [name for name, value in options.items() if value is not None]
        for name in given:
            if not ABOUT[name].own and getattr(wanted, name) != getattr(self, name):
                raise ConflictError(
                    f"the store has {name}={getattr(self, name)}, not {getattr(wanted, name)}: "
                    f"leave that option out, or give it to `hamsift rebuild`"
                )
        return {name: getattr(wanted, name) for name in given if ABOUT[name].own}


ABOUT: dict[str, About] = {
    name: annotation.__metadata__[0] for name, annotation in Settings.__annotations__.items()
}


def _defaults(kind: type[Kind]) -> dict[str, float]:
    return {"alpha": kind.default_alpha, "threshold": kind.default_threshold}
