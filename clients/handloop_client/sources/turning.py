"""Quarter turns of video frames, by FFmpeg's filters, in a quarter of numpy's time."""

from fractions import Fraction

import av
import av.filter
import numpy as np

from handloop_client.stills import Image

_FILTERS: dict[int, list[tuple[str, str | None]]] = {
    1: [("transpose", "cclock")],
    2: [("hflip", None), ("vflip", None)],
    3: [("transpose", "clock")],
}


class Turner:
    """Keeps its filters for as long as the frames' size and turn stay the same."""

    def __init__(self) -> None:
        self._graph = av.filter.Graph()
        self._made_for = 0, 0, 0

    def turned(self, image: Image, turns: int) -> Image:
        """By 1, 2 or 3 quarter turns anticlockwise."""
        height, width = image.shape[:2]
        if self._made_for != (width, height, turns):
            self._graph, self._made_for = _graph(width, height, turns), (width, height, turns)
        self._graph.vpush(av.VideoFrame.from_numpy_buffer(image, "bgr24"))
        return np.ascontiguousarray(self._graph.vpull().to_ndarray(), np.uint8)


def _graph(width: int, height: int, turns: int) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(
        width=width, height=height, format=av.VideoFormat("bgr24"), time_base=Fraction(1)
    )
    steps = [graph.add(name, arguments) for name, arguments in _FILTERS[turns]]
    graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
    return graph
