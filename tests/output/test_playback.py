from base64 import b64encode
from contextlib import closing

import numpy as np
import pytest
from browser import browser, page  # noqa: F401

from handloop.output.mp4 import Mp4Writer

PLAY = """async () => {
    const video = document.querySelector("video");
    await new Promise((ended, failed) => {
        video.onended = ended;
        video.onerror = () => failed(video.error.message);
        video.play().catch(failed);
    });
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.drawImage(video, 0, 0);
    const rgb = [...canvas.getImageData(20, 20, 1, 1).data].slice(0, 3);
    return [video.videoWidth, video.videoHeight, video.duration, rgb];
}"""


def test_a_browser_plays_the_video_to_its_last_frame_in_the_right_colour(page, tmp_path):  # noqa: F811
    with closing(Mp4Writer(tmp_path / "a.mp4")) as writer:
        for index, bgr in enumerate([(200, 0, 0)] * 10 + [(40, 120, 220)] * 5):
            writer.write(np.full((91, 121, 3), bgr, np.uint8), index / 30)
    data = b64encode((tmp_path / "a.mp4").read_bytes()).decode()
    page.set_content(f'<video muted src="data:video/mp4;base64,{data}"></video>')
    width, height, duration_s, rgb = page.evaluate(PLAY)
    assert (width, height) == (122, 92)
    assert duration_s == pytest.approx(0.5, abs=0.04)
    assert rgb == pytest.approx([220, 120, 40], abs=8)
