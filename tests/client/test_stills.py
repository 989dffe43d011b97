import cv2
import numpy as np
import PIL.Image
import pytest

from handloop_client import BadInputError, read_image
from handloop_client.stills import decode_image

COLOUR = np.random.default_rng(0).integers(0, 256, (33, 47, 3), np.uint8)
GREY = COLOUR[..., 0]


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (COLOUR, COLOUR),
        (COLOUR[:1, :1], COLOUR[:1, :1]),
        (GREY, np.dstack([GREY] * 3)),
        (np.dstack([COLOUR, np.full_like(GREY, 255)]), COLOUR),
        (COLOUR.astype(np.uint16) * 257, COLOUR),
        (GREY.astype(np.uint16) * 257, np.dstack([GREY] * 3)),
    ],
    ids=["odd-sized", "1x1", "grey", "RGBA", "16-bit", "16-bit grey"],
)
def test_every_kind_of_picture_becomes_8_bit_bgr(tmp_path, stored, expected, suffix):
    cv2.imwrite(str(path := tmp_path / f"photo{suffix}"), stored)
    image = read_image(path)
    assert image.dtype == np.uint8 and image.flags.writeable
    assert np.array_equal(image, expected)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_as_opencv_applies_it(tmp_path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(COLOUR).save(path := tmp_path / "turned.jpg", exif=exif, subsampling=0)
    image = read_image(path)
    assert image.shape == ((47, 33, 3) if orientation > 4 else (33, 47, 3))
    assert np.abs(image.astype(int) - cv2.imread(str(path))).mean() < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".bmp"])
def test_a_truncated_picture_is_refused_in_one_line(tmp_path, capfd, suffix):
    encoded = cv2.imencode(suffix, COLOUR)[1].tobytes()
    (path := tmp_path / f"cut{suffix}").write_bytes(encoded[: len(encoded) * 3 // 4])
    with pytest.raises(BadInputError, match=r"^.*cut.*truncated.*$"):
        read_image(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"words", "not a readable image")])
def test_what_is_not_a_picture_is_refused(tmp_path, content, cause):
    (path := tmp_path / "photo.jpg").write_bytes(content)
    with pytest.raises(BadInputError, match=cause):
        read_image(path)


def test_the_pixel_limit_is_checked_on_the_header_alone():
    header = cv2.imencode(".png", COLOUR)[1].tobytes()[:100]
    with pytest.raises(BadInputError, match="47x33; the limit is 1,000"):
        decode_image(header, ["PNG"], 1000)


def test_a_jpeg_with_stray_bytes_as_some_webcams_write_it_is_read():
    clean = cv2.imencode(".jpg", COLOUR)[1].tobytes()
    stray = clean[:-2] + bytes(range(1, 40)) + clean[-2:]
    assert np.array_equal(*(decode_image(data, ["JPEG"], 10_000) for data in (clean, stray)))
