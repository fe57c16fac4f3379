import io
import random
from pathlib import Path

import pytest

from pestolab import InputError
from pestolab_dashboard.talks.scenes import Scene, from_json

SAVED = (Path(__file__).parents[1] / "fixtures" / "scenes-v1.json").read_bytes()
SCENES = [Scene("/?function=cliff&n=169&step=1", "A cliff, σ = 0.1", play=True)]


def read(data):
    return list(from_json(io.BytesIO(data), "talk.json").scenes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_opens(encoding):
    assert read(SAVED.decode().replace("\n", "\r\n").encode(encoding)) == SCENES


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"version": 1', b'"version": 3', "newer pestolab"),
        (b"pestolab-scenes", b"other", "not a pestolab scene file"),
        (b'"/?function', b'"//example.invalid/?function', "scene 1 of talk.json has no address"),
        (b'"/?function', b'"javascript:function', "no address"),
        (b"]", b"", "damaged"),
    ],
)
def test_bad_files_name_the_cause(old, new, message):
    with pytest.raises(InputError, match=message):
        read(SAVED.replace(old, new))


def test_random_damage_is_refused_or_leaves_valid_scenes():
    rng, refused = random.Random(0), 0
    for _ in range(500):
        data = bytearray(SAVED)
        start = rng.randrange(len(data))
        data[start : start + rng.randrange(4)] = rng.randbytes(rng.randrange(3))
        try:
            assert all(scene.address.startswith("/") for scene in read(bytes(data)))
        except InputError:
            refused += 1
    assert refused > 200
