"""Which files become exhibits, and that they look like their sources."""

import io
import re
from dataclasses import fields
from pathlib import Path

import exports
import numpy as np
import PIL.Image
import PIL.ImageCms
import pytest
from browser import browser, page  # noqa: F401
from kiosks import kiosk
from tabs import tab as tab

from handloop_client.kiosk.content.exhibition import load_exhibition
from handloop_client.kiosk.content.phrases import Phrases
from handloop_client.kiosk.content.pictures import picture_bytes
from handloop_client.kiosk.site import PAGE
from handloop_types import BadInputError

RED, GREEN, BLUE, PALE = (200, 0, 0), (0, 200, 0), (0, 0, 200), (200, 200, 200)

# Square on to the visitor, at a time when the gallery's sway is nil.
SHOW = """(({ screen } = kiosk) => {
  screen.returnTo(kiosk.venue.exhibits.find(({ caption }) => caption === argument[0]).source);
  Object.assign(screen.shown, { pitch: -0.3, yaw: -0.15 * Math.sin(0.6 * argument[1]) });
  Object.assign(kiosk, { time: argument[1], shownAt: -9 });
})()"""


def captions(*paths):
    return [exhibit.caption for exhibit in load_exhibition(paths).exhibits]


def paint(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    PIL.Image.new("RGB", (4, 4)).save(path, "PNG")


def test_exhibits_look_like_their_sources(tab, server, tmp_path, caplog):
    def quarters(caption, time_s=0):
        """Clockwise from the top left."""
        tab.ask(SHOW, [caption, time_s])
        return tab.picture()[[36, 36, 54, 54], [71, 89, 89, 71]]

    exports.chequered().export(tmp_path / "textured.glb")
    exports.chequered().export(tmp_path / "draco.glb", extension_draco=True)
    assert b"KHR_draco_mesh_compression" in (tmp_path / "draco.glb").read_bytes()
    exports.write_tinted(tmp_path / "tinted.gltf")
    exports.write_glossy(tmp_path / "glossy.gltf")
    exports.write_animated(tmp_path / "animated.gltf")
    exports.write_windows_obj(tmp_path / "windows.obj")
    exports.write_latin_stl(tmp_path / "latin.stl")
    exports.square(vertex_colors=RED).apply_translation((50, 0, 0)).export(tmp_path / "far.obj")
    exports.write_gltf(exports.square(), tmp_path / "broken.gltf", lambda t: t["accessors"].clear())
    exports.write_gltf(
        exports.square(), tmp_path / "torn.gltf", lambda t: t["accessors"][1].update(count=2)
    )
    inks = np.uint8([[(128, 0, 0, 255), (0, 0, 0, 255)], [(255, 255, 255, 255), (0, 255, 0, 0)]])
    PIL.Image.fromarray(inks.repeat(20, 0).repeat(20, 1)).save(tmp_path / "cut-out.png")

    with kiosk(server, tmp_path, "--watch=nobody", "--show", tmp_path) as url:
        tab.page.add_init_script("Math.random = () => 0")  # no dust behind what is clear
        tab.open(url, scripted=True)
        tab.ask("kiosk.show('gallery')")
        assert tab.ask("kiosk.venue.exhibits.length") == 9
        assert "broken.gltf cannot be shown" in caplog.text and "names a corner" in caplog.text
        for caption in ("textured", "draco", "glossy", "animated", "windows"):
            assert abs(quarters(caption) - [RED, GREEN, BLUE, PALE]).max() < 25, caption
        assert abs(quarters("animated", 1.5) - [BLUE, PALE, RED, GREEN]).max() < 25
        assert abs(quarters("tinted") - 128).max() < 10
        assert abs(quarters("far") - RED).max() < 25
        assert (grey := quarters("latin")).min() > 150 and np.ptp(grey, axis=1).max() <= 1
        assert quarters("cut-out").tolist() == [[128, 0, 0], [0, 0, 0], [0, 0, 0], [255] * 3]


def test_a_picture_is_turned_upright_and_converted_from_its_colour_profile(tmp_path):
    srgb = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    (exif := PIL.Image.Exif())[0x0112] = 6
    picture = PIL.Image.new("RGBA", (6, 4), (200, 0, 0, 77))
    picture.save(tmp_path / "a.png", icc_profile=swapped, exif=exif)
    shown = PIL.Image.open(io.BytesIO(picture_bytes(tmp_path / "a.png")))
    assert shown.size == (4, 6) and shown.getpixel((0, 0)) == pytest.approx((0, 0, 200, 77), abs=2)


def test_a_folder_gives_all_that_it_can_and_names_the_rest(tmp_path, caplog):
    for name in ("10.png", "9.png", "room/vase.png", "scan/textures/wood.png", "__MACOSX/a.png"):
        paint(tmp_path / name)
    exports.write_windows_obj(tmp_path / "scan" / "bust.obj")
    (tmp_path / "room" / "loop").symlink_to(tmp_path)
    (tmp_path / "cut.glb").write_bytes(exports.square().export(file_type="glb")[:-9])
    exports.write_gltf(exports.square(), tmp_path / "lone.gltf")
    (tmp_path / "lone data.bin").unlink()
    for name in ("torn.jpg", "horse.fbx"):
        (tmp_path / name).write_text("?")
    assert captions(tmp_path) == ["9", "10", "vase", "bust"]
    named = {Path(record.getMessage().split()[0].rstrip(":")).name for record in caplog.records}
    assert named == {"cut.glb", "lone.gltf", "torn.jpg", "horse.fbx", "wood.png"}


def test_a_model_is_shown_without_a_bad_texture_and_the_texture_named(tmp_path, caplog):
    exports.write_windows_obj(tmp_path / "bust.obj")
    (texture := tmp_path / "Maps" / "pièce 1.png").write_text("?")
    assert captions(tmp_path) == ["bust"] and "Pièce 1.PNG cannot be read" in caplog.text
    texture.unlink()
    assert captions(tmp_path) == ["bust"] and "Pièce 1.PNG is missing" in caplog.text


def test_a_toml_file_gives_order_and_captions(tmp_path, caplog):
    for name in ("a.png", "b.png", "room/c.png"):
        paint(tmp_path / name)
    entries = ["file = 'Room\\c.png'\ncaption = 'Ç'", "file = 'gone.png'", "file = 'b.png'"]
    (guide := tmp_path / "kiosk.toml").write_text(
        "".join(f"[[exhibit]]\n{entry}\n" for entry in entries), "utf-8-sig"
    )
    assert captions(tmp_path) == ["Ç", "b", "a"] and "gone.png" in caplog.text
    assert captions(guide) == ["Ç", "b"]
    assert captions(tmp_path / "a.png", tmp_path / "b.png") == ["b", "a"]
    guide.write_text("[phrases]\ntrefoil = 'Kleeblatt'")
    assert captions(guide)[0] == "Kleeblatt"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[phrases]\nswype = ''", "did you mean `swipe`"),
        ("language = 'German'", "a tag such as"),
        ("[[exhibit]]\ncaption = 'A'", "`file`"),
        ("[[exhibit]]\nfile = 'gone.png'", "holds no picture"),
    ],
)
def test_a_mistake_in_the_toml_file_is_named(tmp_path, text, cause):
    (tmp_path / "kiosk.toml").write_text(text)
    with pytest.raises(BadInputError, match=cause):
        load_exhibition([tmp_path])


def test_the_page_has_no_phrase_of_its_own_and_the_manual_lists_them_all():
    code = "".join(path.read_text("utf-8") for path in PAGE.glob("*.js"))
    names = {field.name for field in fields(Phrases)}
    assert not re.findall(r"pen\.(?:text|label)\([\"`][A-Za-z].*", code)
    assert set(re.findall(r"phrases\.(\w+)", code)) <= names
    manual = (Path(__file__).parents[2] / "docs/kiosk.md").read_text("utf-8")
    assert names <= set(re.findall(r"`(\w+)`", manual))
