"""The mask file. It is data: reading one runs no code and needs no torch."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    JsonValue,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from ph3_eval import files
from ph3_eval.errors import PH3Error, describe
from ph3_eval.reading.json_file import read_json

FORMAT_VERSION = 2  # that of a mask with `data`; any other is still written as 1
UNMASKED = "no mask"  # the first dev point of a method that has no k
Data = TypeVar("Data", bound=BaseModel)


class _Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Head(_Record):
    """A head, counted from 0, and the factor on its output. A scale of 0 prunes it."""

    layer: Annotated[int, Field(ge=0, strict=True)]
    head: Annotated[int, Field(ge=0, strict=True)]
    scale: Annotated[FiniteFloat, Field(strict=True), Field(ge=-1e4, le=1e4)]


class ModelIdentity(_Record):
    name: str
    model_type: str
    layers: int
    heads: int
    weight_samples: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{48})+$")]
    """A few values of every weight tensor; see `ph3_eval.heads.identity`."""


class DevPoint(_Record):
    """The rates on dev prompts under one candidate. The first is the unmasked model."""

    k: FiniteFloat | None = None
    setting: str | None = None
    """Names the candidate, for a method that has no k."""
    rm: FiniteFloat
    rc: FiniteFloat
    ro: FiniteFloat
    corrected: FiniteFloat | None = None
    trust: FiniteFloat | None = None
    """These two are for a method that chooses a source for each question."""

    @property
    def unfinished(self) -> float:
        return max(0.0, 1 - self.rm - self.rc - self.ro)


class Mask(_Record):
    format_version: Literal[1, 2]
    method: str | None = None
    target: Literal["memory", "context"] | None = None
    k: Annotated[float, Field(ge=0, le=100)] | None = None
    dual_run: Literal[True] | None = None
    """As in JuICE, a head gains (scale - 1) times its output in an unmasked run."""
    heads: list[Head]
    data: dict[str, JsonValue] | None = None
    """What a method that does not scale heads has learnt, in a form of its own."""
    files: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], str] | None = None
    """Data that is too large for JSON: the SHA-256 of each file in a folder of the mask's name."""
    scale: FiniteFloat | None = None
    """The factor on whatever `data` does, 1 by default."""
    dev: list[DevPoint] | None = None
    recipe: dict[str, JsonValue] | None = None
    """What is needed to make the mask again."""
    scores: list[list[FiniteFloat]] | None = None
    """By layer and head. The lowest are the ones that work most against the target."""
    headless_layers: list[int] | None = None
    """A hybrid's layers without attention. Their rows of `scores` are zeros, and are not ranked."""
    model: ModelIdentity | None = None
    _contents: dict[str, bytes] = PrivateAttr({})

    @model_validator(mode="before")
    @classmethod
    def _is_not_newer(cls, data: object) -> object:
        version = data.get("format_version") if isinstance(data, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(
                f"its format_version is {version} and this release reads up to "
                f"{FORMAT_VERSION}; upgrade ph3-eval"
            )
        return data

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for (layer, head), count in Counter((h.layer, h.head) for h in self.heads).items():
            if count > 1:
                raise ValueError(f"layer {layer}, head {head} is repeated; list it once")
        if self.scores is not None and len({len(row) for row in self.scores}) != 1:
            raise ValueError("scores must have one row for each layer, all of one length")
        if self.data is not None and self.format_version < 2:
            raise ValueError("a mask with data has format_version 2")
        if self.files and self.data is None:
            raise ValueError("a mask with files has data too")
        if self.model:
            self.check_fits(self.model.layers, self.model.heads)
        return self

    def check_fits(self, layers: int, heads: int) -> None:
        """Refuse a model of a shape that this mask cannot be meant for."""
        shapes = [(len(self.scores), len(self.scores[0]))] if self.scores else []
        shapes += [(self.model.layers, self.model.heads)] if self.model else []
        for shape in shapes:
            if shape != (layers, heads):
                raise PH3Error(
                    f"The mask was made for {shape[0]} layers of {shape[1]} heads, and the model "
                    f"has {layers} of {heads}. Make one for this model with `ph3-eval mask`."
                )
        for head in self.heads:
            if head.layer >= layers or head.head >= heads:
                raise PH3Error(
                    f"The mask's layer {head.layer}, head {head.head} is out of range: the model "
                    f"has layers 0 to {layers - 1} and heads 0 to {heads - 1}."
                )

    @property
    def chat(self) -> bool | None:
        """Whether it was made with the chat template, if it says."""
        used = (self.recipe or {}).get("chat_template")
        return None if used is None else bool(used)

    @property
    def is_without_thinking(self) -> bool:
        """By an argument of its own, or among `chat_template_args`. Each is stored as text."""
        return bool(
            re.search(r"enable_thinking\W+False", str((self.recipe or {}).get("model_args")))
        )

    def check_chat(self, chat: bool, transfer: bool) -> list[str]:
        """Refuse another use of the chat template, or with `transfer` give a note of it."""
        if self.chat in (None, chat):
            return []
        made = f"made {'with' if self.chat else 'without'} the chat template"
        if transfer:
            return [made]
        raise PH3Error(
            f"The mask was {made}, and steers other prompts poorly. "
            f"{'Add' if self.chat else 'Drop'} --apply_chat_template, or make a mask with "
            f"`ph3-eval mask{' --apply-chat-template' * chat}`. To use this one all the same, pass "
            """transfer=True to the ph3 backend, or for an export --metadata transfer=True."""
        )

    @property
    def sha256(self) -> str:
        """A hash of what the mask does, whatever the file's layout and notes."""
        effect = sorted((h.layer, h.head, h.scale + 0.0) for h in self.heads if h.scale != 1)
        whole = [effect] if self.dual_run else effect
        held = [self.method, self.data, self.scale, *[self.files] * bool(self.files)]
        parts = whole if self.data is None else [whole, *held]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @property
    def is_empty(self) -> bool:
        return all(head.scale == 1 for head in self.heads) and (
            self.data is None or self.scale == 0
        )

    @property
    def has_adapter(self) -> bool:
        """Whether its files are a PEFT LoRA adapter, which is all that it does."""
        is_ours = not (self.recipe or {}).get("needs_method")
        return is_ours and files.ADAPTER_WEIGHTS in (self.files or ())

    def emptied(self) -> "Mask":
        """The mask that changes nothing, and keeps its scores."""
        changes: dict[str, object] = {"heads": [], "data": None, "files": None, "scale": None}
        return self.model_copy(update=changes | {"k": None if self.k is None else 0.0})

    def with_files(self, contents: Mapping[str, bytes]) -> "Mask":
        mask = self.model_copy(update={"files": {n: _sha256(c) for n, c in contents.items()}})
        mask._contents = dict(contents)
        return mask

    def file(self, name: str) -> bytes:
        if name not in self._contents:
            raise PH3Error(
                f"The mask's {name} is missing. It belongs in a folder of the mask's own name, "
                "beside the mask's file; copy or rename the two together."
            )
        return self._contents[name]

    def data_as(self, form: type[Data]) -> Data:
        try:
            return form.model_validate(self.data)
        except ValidationError as error:
            raise PH3Error(f"The mask's data is damaged: {describe(error)}.") from None

    def __repr__(self) -> str:
        towards = self.target and f"towards {self.target}"
        model = self.model and self.model.name and f"for {self.model.name}"
        size = (
            f"{len(self.heads)} heads" if self.data is None else (self.recipe or {}).get("chosen")
        )
        parts = filter(None, (self.method, towards, model, size, self.sha256[:8]))
        return f"Mask({', '.join(map(str, parts))})"

    __str__ = __repr__

    def cut(self, k: float) -> "Mask":
        """The mask that prunes the lowest `k` percent of this one's ranking."""
        if self.method and self.dev and self.k is None:
            raise PH3Error(f"A {self.method} mask has no k. Weaken it with strength= instead.")
        if self.scores is None:
            raise PH3Error("k= needs a mask with a ranking, and this one has no scores. Drop k=.")
        heads = prune(self.scores, k, self.headless_layers or ())
        return self.model_copy(update={"heads": heads, "k": float(k)})

    def at_strength(self, strength: float) -> "Mask":
        """The mask whose scales lie this share of the way from 1 to this one's."""
        check_strength(strength)
        scales = ((head, 1 + strength * (head.scale - 1)) for head in self.heads)
        heads = [head.model_copy(update={"scale": scale}) for head, scale in scales if scale != 1]
        recipe = (self.recipe or {}) | {"strength": strength}
        scale = None if self.data is None else strength * (1 if self.scale is None else self.scale)
        changes = {"heads": heads, "scale": scale, "recipe": recipe}
        return self if strength == 1 else self.model_copy(update=changes)

    def save(self, path: Path, with_files: bool = True) -> None:
        """Write JSON with one head, dev point or layer of scores to a line."""
        path = Path(path)

        def show(value: object) -> str:
            if not isinstance(value, list) or not value:
                return json.dumps(value)
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"

        contents = {name: self.file(name) for name in self.files or () if with_files}
        check_room(path, contents)
        earlier = _readable(path, load_mask) if folder_beside(path).is_dir() else None
        for name, content in contents.items():
            files.write(folder_beside(path) / name, content)
        fields = self.model_dump(mode="json", exclude_none=True).items()
        body = ",\n".join(f'  "{name}": {show(value)}' for name, value in fields)
        files.write(path, f"{{\n{body}\n}}\n")
        for name in earlier._contents.keys() - contents.keys() if earlier else ():
            (folder_beside(path) / name).unlink()


def folder_beside(path: Path) -> Path:
    """Where the mask at `path` keeps its files."""
    return path.with_suffix("") if path.suffix == ".json" else path.with_name(f"{path.name}-files")


def _readable(path: Path, read: Callable[[Path], Mask]) -> Mask | None:
    with suppress(PH3Error):
        return read(path) if path.is_file() else None
    return None


def owner_of(folder: Path) -> Mask | None:
    """The mask whose adapter a folder holds, if it still stands beside that folder."""
    folder = folder.expanduser().absolute()
    names = f"{folder.name}.json", folder.name.removesuffix("-files")
    for path in (folder.parent / name for name in names if folder.is_dir()):
        if (mask := _readable(path, read_description)) and mask.has_adapter:
            return load_mask(path)
    return None


def check_room(path: Path, names: Iterable[str]) -> None:
    """Refuse to put a new mask's files in place of files that belong to no mask."""
    for place in (folder_beside(path) / name for name in names):
        if place.exists() and not path.exists():
            raise PH3Error(f"{place} exists, and is not this mask's. Move or delete it.")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_k(k: object) -> None:
    if isinstance(k, bool) or not isinstance(k, int | float) or not 0 <= k <= 100:
        raise PH3Error(f"k is a percentage of heads, from 0 to 100, not {k!r}.")


def check_strength(strength: object) -> None:
    if (
        isinstance(strength, bool)
        or not isinstance(strength, int | float)
        or not 0 <= strength <= 1
    ):
        raise PH3Error(f"strength runs from 0 (no mask) to 1 (the full mask), not {strength!r}.")


def scaled_heads(scales: Sequence[Sequence[float]]) -> list[Head]:
    """The heads whose scale, by layer and head and to four decimals, is not 1."""
    every = ((i, j, round(s, 4)) for i, row in enumerate(scales) for j, s in enumerate(row))
    return [Head(layer=layer, head=head, scale=s) for layer, head, s in every if s != 1]


def prune(scores: Sequence[Sequence[float]], k: float, headless: Sequence[int] = ()) -> list[Head]:
    """The lowest `k` percent of heads, rounded to the nearest and never to none, switched off."""
    check_k(k)
    rows = ((i, row) for i, row in enumerate(scores) if i not in headless)
    ranked = sorted((s, i, j) for i, row in rows for j, s in enumerate(row))
    count = max(int(len(ranked) * k / 100 + 0.5), 1 if k else 0)
    return [Head(layer=layer, head=head, scale=0) for _, layer, head in ranked[:count]]


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
        return
    except OSError as error:
        problem = str(error.strerror)
    except ValidationError as error:
        problem = describe(error)
    except ValueError as error:
        problem = str(error)
    raise PH3Error(f"Cannot read the mask {path}: {problem.rstrip('.')}.") from None


def read_description(path: Path) -> Mask:
    """A mask without the files beside it, which is enough to tell what it is for."""
    with _reading(path):
        return Mask.model_validate(read_json(path))


def load_mask(path: str | Path) -> Mask:
    """Read and check a mask file."""
    mask = read_description(path := Path(path).expanduser())
    with _reading(path):
        for name, digest in (mask.files or {}).items():
            # A mask that only describes an export is read without them.
            if (place := folder_beside(path) / name).is_file():
                content = place.read_bytes()
                if place.suffix == ".json" and _sha256(content) != digest:
                    content = content.replace(b"\r\n", b"\n")  # Git on Windows changes line ends
                if _sha256(content) != digest:
                    raise ValueError(f"{place} is damaged, or is another mask's")
                mask._contents[name] = content
    return mask
