"""What the Scenes page, and Pin on any other, do to the open talk."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pestolab.errors import InputError
from pestolab_dashboard.framework.page import Action, Gesture, Outcome, Page, Workspace
from pestolab_dashboard.framework.state import State, address
from pestolab_dashboard.pages.scenes.layout import A, B
from pestolab_dashboard.talks.scenes import Alternative, Scene, Talk, literal
from pestolab_dashboard.talks.shelf import Shelf
from pestolab_dashboard.talks.tour import TOUR

_OF_A_SCENE = ("up", "down", "remove", "caption", "title", "text", "notes", "play")


def pin(workspace: Workspace, page: Page, state: State, gesture: Gesture) -> Outcome:
    texts = page.finished_view(state, patience=3).texts
    caption = texts.get("step-headline") or texts.get("headline", "")
    scene = Scene(address(page.path, state.given), literal(caption))
    talk = workspace.talks.change(lambda scenes: scenes.append(scene), page.needs(state))
    return Outcome(message=f"Pinned as scene {len(talk.scenes)} of “{talk.name}”")


class Edits:
    def __init__(self, talks: Shelf) -> None:
        self.talks = talks
        #: What was deleted last, and the way to bring it back.
        self.deleted: tuple[str, Callable[[], object]] | None = None

    def actions(self) -> dict[str, Action]:
        return {
            **{name: partial(self._edit, name) for name in (*_OF_A_SCENE, "vary", "label", "drop")},
            "slide": self._add_slide,
            "new": lambda state, gesture: self.show(self.talks.add, Talk()),
            "tour": lambda state, gesture: self.show(self.talks.add, Talk("The tour", TOUR)),
            "open": lambda state, gesture: self.show(self.talks.open, gesture.value),
            "rename": lambda state, gesture: self.show(self.talks.rename, gesture.value.strip()),
            "delete": self._delete,
            "undo": self._undo,
        }

    def show(self, change: Callable[..., object], *arguments: object) -> Outcome:
        """Make a change after which another talk may be open, and show its first scene."""
        change(*arguments)
        self.deleted, self.talks.notice = None, ""
        return Outcome({A.key: None, B.key: None})

    def _delete(self, state: State, gesture: Gesture) -> Outcome:
        talk = self.talks.delete()
        self.deleted = f"“{talk.name}”", partial(self.talks.add, talk)
        return Outcome({A.key: None, B.key: None})

    def _undo(self, state: State, gesture: Gesture) -> Outcome:
        return self.show(self.deleted[1]) if self.deleted else Outcome()

    def _add_slide(self, state: State, gesture: Gesture) -> Outcome:
        talk = self.talks.change(lambda scenes: scenes.append(Scene()))
        return Outcome({A.key: talk.scenes[-1].id, B.key: None})

    def _edit(self, action: str, state: State, gesture: Gesture) -> Outcome:
        def apply(scenes: list[Scene]) -> None:
            ids, id = [scene.id for scene in scenes], gesture.argument.split(" ")[0]
            if id not in ids:
                raise InputError("this scene is gone: the talk has changed in another tab")
            scene = scenes.pop(k := ids.index(id))
            if action == "remove":
                restore = partial(self.talks.change, lambda later: later.insert(k, scene))
                self.deleted = f"scene {k + 1}", restore
            elif action in ("up", "down"):
                scenes.insert(k + 1 if action == "down" else max(k - 1, 0), scene)
            else:
                scenes.insert(k, self._edited(scene, action, gesture))

        self.talks.change(apply)
        return Outcome()

    def _edited(self, scene: Scene, action: str, gesture: Gesture) -> Scene:
        text = gesture.value.strip()
        if action in _OF_A_SCENE:
            return replace(scene, **{action: text == "on" if action == "play" else text})  # type: ignore[arg-type]
        kept = {f"{scene.id} {k}": one for k, one in enumerate(scene.alternatives)}
        if action == "vary" and text:
            label, _, changes = text.rpartition(" | ")
            kept["new"] = Alternative(label, changes)
        elif action == "drop":
            kept.pop(gesture.argument, None)
        elif gesture.argument in kept:
            kept[gesture.argument] = replace(kept[gesture.argument], label=text)
        return replace(scene, alternatives=tuple(dict.fromkeys(kept.values())))
