"""Scenes and talks, and how they are written as JSON."""

import json
import re
import secrets
from dataclasses import asdict, dataclass, field
from io import BytesIO
from typing import IO, Any
from urllib.parse import parse_qsl, urlencode

from pestolab.errors import InputError
from pestolab.io.limits import check_limit

FORMAT, VERSION = "pestolab-scenes", 2
MOST_SCENES, MOST_ALTERNATIVES = 500, 8
LARGEST_LIST_BYTES = 2**23
_ANY_TEXT = "[^\ud800-\udfff]*"


@dataclass(frozen=True)
class Alternative:
    """A variant of a scene that goes into the hand-over."""

    label: str
    #: What it changes in the address, such as "noise=0.2&n=100".
    changes: str


@dataclass(frozen=True)
class Scene:
    """A captioned view, or a slide of words. Its texts take LaTeX between dollar signs."""

    #: A path and query within the app; empty for a slide.
    address: str = ""
    #: Where it is empty, the view's own headline stands in.
    caption: str = ""
    #: Whether the step slider starts playing when the scene opens.
    play: bool = False
    #: A slide's heading, and its text: a paragraph a line, or a bullet after "- ".
    title: str = ""
    text: str = ""
    #: For the speaker alone.
    notes: str = ""
    alternatives: tuple[Alternative, ...] = ()
    id: str = field(default_factory=lambda: secrets.token_hex(4), compare=False)

    def address_of(self, alternative: Alternative) -> str:
        """The scene's address with an alternative's changes."""
        path, _, query = self.address.partition("?")
        values = dict(parse_qsl(f"{query}&{alternative.changes}"))
        return f"{path}?{urlencode(values, safe=',:/')}"

    @property
    def addresses(self) -> list[str]:
        """Its own address and then its alternatives'. A slide has none."""
        return [self.address, *map(self.address_of, self.alternatives)] if self.address else []


@dataclass(frozen=True)
class Talk:
    name: str = "My talk"
    scenes: tuple[Scene, ...] = ()


def literal(text: str) -> str:
    """Plain text as a caption, in which a dollar sign would otherwise start a formula."""
    return text.replace("$", r"\$")


def to_json(talk: Talk) -> bytes:
    """The talk as `from_json` reads it. One that could not be read again is refused."""
    content = {"format": FORMAT, "version": VERSION, **asdict(talk)}
    data = json.dumps(content, indent=2, ensure_ascii=False).encode(errors="replace") + b"\n"
    from_json(BytesIO(data), "this talk")
    return data


def from_json(stream: IO[bytes], name: str) -> Talk:
    """The talk in a file called `name`, of any version so far."""
    data = stream.read(LARGEST_LIST_BYTES + 1)
    check_limit(name, len(data), LARGEST_LIST_BYTES, "bytes or more of scenes")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a scene file, or is damaged: {error}") from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{name} is not a pestolab scene file")
    version, entries = content.get("version"), content.get("scenes")
    if isinstance(version, int) and version > VERSION:
        raise InputError(f"{name} is from a newer pestolab (format {version}); upgrade to open it")
    if version not in (1, VERSION) or not isinstance(entries, list):
        raise InputError(f"{name} is damaged: it has no version or no list of scenes")
    check_limit(name, len(entries), MOST_SCENES, "scenes")
    scenes = tuple(_scene(entry, k, name, version) for k, entry in enumerate(entries, 1))
    if len({scene.id for scene in scenes}) < len(scenes):
        raise InputError(f"two scenes of {name} have the same id")
    return Talk(_text(content, "name", name)[:100] or Talk().name, scenes)


def _text(entry: Any, key: str, where: str, form: str = _ANY_TEXT) -> str:
    text = entry.get(key, "") if isinstance(entry, dict) else None
    if not isinstance(text, str) or not re.fullmatch(form, text):
        example = " within pestolab, such as /?noise=0.2" * (key == "address")
        raise InputError(f"{where} has no {key}{example or ' that can be read'}")
    return text


def _scene(entry: Any, number: int, name: str, version: int) -> Scene:
    where = f"scene {number} of {name}"
    address = _text(entry, "address", where, r"(/[a-z]*(\?[ -~]*)?)" + "?" * (version > 1))
    texts = {key: _text(entry, key, where) for key in ("caption", "title", "text", "notes")}
    if version == 1:
        texts["caption"] = literal(texts["caption"])
    listed = entry.get("alternatives", [])
    if not isinstance(listed, list) or len(listed) > MOST_ALTERNATIVES:
        raise InputError(f"{where} can have a list of at most {MOST_ALTERNATIVES} alternatives")
    alternatives = tuple(
        Alternative(_text(one, "label", where), _text(one, "changes", where)) for one in listed
    )
    id = _text(entry, "id", where, "[0-9a-z]{0,32}") or str(number)
    return Scene(address, play=entry.get("play") is True, alternatives=alternatives, id=id, **texts)
