import numpy as np
import pytest
from PIL import Image

from pestolab.errors import InputError
from pestolab.io import images
from pestolab.mapping import open_table


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "I;16"])
def test_samples_of_a_picture_keep_up_as_up(tmp_path, mode):
    pixels = np.zeros((20, 30), np.uint8)
    pixels[:5, :10] = 200  # top left
    Image.fromarray(pixels).convert(mode).save(tmp_path / "picture.png")
    frame = open_table(tmp_path / "picture.png", samples=500, image_noise=0.1).frame
    noise = frame.brightness - ((frame.x < 10) & (frame.y >= 15))
    assert len(frame.drop_duplicates(["x", "y"])) == 500
    assert noise.std() == pytest.approx(0.1, rel=0.15)


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (30, 20)).save(tmp_path / "photo.jpg", exif=exif)
    assert images.read_image(tmp_path / "photo.jpg").shape == (30, 20)


def test_large_and_damaged_pictures_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "picture.png"
    Image.effect_noise((30, 20), 50).save(path)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        images.read_image(path)
    monkeypatch.setattr(images, "MAX_PIXELS", 599)
    with pytest.raises(InputError, match="600 pixels; the limit is 599"):
        images.read_image(path)
