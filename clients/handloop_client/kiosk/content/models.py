"""Gathers the files of a model. The page parses them, and can ask for no other file."""

import json
import logging
import re
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from PIL.Image import DecompressionBombError

from handloop_client.files import check_file
from handloop_client.kiosk.content.pictures import texture_bytes
from handloop_client.kiosk.content.references import search
from handloop_types import BadInputError

MODEL_KINDS = {".glb": "gltf", ".gltf": "gltf", ".obj": "obj", ".stl": "stl"}

_MTL_MAP = re.compile(
    r"^[ \t]*(?P<key>map_\w+|bump|disp|decal|norm|refl)[ \t]+"
    r"(?P<options>(?:-\w+(?:[ \t]+(?:[-+.0-9]+|on|off|sphere|[rgbmlz])(?=[ \t]))+[ \t]+)*)"
    r"(?P<name>\S.*?)[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)

_log = logging.getLogger("handloop")


def model_parts(path: Path, used: set[Path]) -> list[bytes]:
    """The model, and then the parts that it now names by their places in this list.

    An OBJ's materials come last. Each file that the model names is added to `used`, even if the
    model then proves unusable.
    """
    check_file(path)
    parts = _Parts(path, used)
    read = {"gltf": _gltf, "obj": _obj, "stl": _stl}[MODEL_KINDS[path.suffix.lower()]]
    try:
        return [read(path.read_bytes(), parts), *parts.found]
    except (BadInputError, OSError) as error:
        raise BadInputError(f"{path} is not a usable model: {error}") from error
    except (ValueError, TypeError, LookupError, AttributeError, struct.error) as error:
        raise BadInputError(f"{path} is not a usable model: it is damaged ({error})") from error


class _Parts:
    def __init__(self, model: Path, used: set[Path]) -> None:
        self.model, self._used = model, used
        self.found: list[bytes] = []

    def add(self, data: bytes) -> str:
        if data not in self.found:
            self.found.append(data)
        return str(self.found.index(data) + 1)

    def find(self, name: str, folder: Path) -> Path | None:
        if path := search(folder, name):
            self._used.add(path.resolve())
        return path

    def add_texture(self, name: str, folder: Path) -> str | None:
        try:
            if path := self.find(name, folder):
                return self.add(texture_bytes(path))
            self.go_without(name, "is missing")
        except (OSError, DecompressionBombError) as error:
            self.go_without(name, f"cannot be read ({error})")
        return None

    def go_without(self, name: str, fault: str) -> None:
        _log.warning("%s: %s %s, so the model is shown without it", self.model, name, fault)


def _gltf(data: bytes, parts: _Parts) -> bytes:
    text, binary = _glb_chunks(data) if data.startswith(b"glTF") else (data, b"")
    tree, folder = json.loads(text), parts.model.parent
    for image in filter(_is_external, tree.get("images", [])):
        image["uri"] = parts.add_texture(unquote(image["uri"]), folder) or parts.add(b"")
    for index, buffer in enumerate(tree.get("buffers", [])):
        if _is_external(buffer):
            if (path := parts.find(name := unquote(buffer["uri"]), folder)) is None:
                raise BadInputError(f"{name} is missing")
            buffer["uri"] = parts.add(path.read_bytes())
        elif index == 0 and "uri" not in buffer:
            buffer["uri"] = parts.add(binary)
    if not str(tree["asset"]["version"]).startswith("2"):
        raise BadInputError("only glTF 2 is read")
    if "KHR_texture_basisu" in tree.get("extensionsRequired", []):
        raise BadInputError("its textures are KTX2; export it with PNG, JPEG or WebP ones")
    if not tree.get("meshes"):
        raise BadInputError("it has no triangles")
    for material in tree.get("materials", []):
        if old := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
            material.setdefault("pbrMetallicRoughness", _from_glossiness(old))
    return json.dumps(tree).encode()


def _from_glossiness(old: dict[str, Any]) -> dict[str, Any]:
    """Many scans have only this retired kind of material, which three.js would leave white."""
    new = {"metallicFactor": 0, "roughnessFactor": 1 - 0.7 * old.get("glossinessFactor", 1)}
    names = {"diffuseFactor": "baseColorFactor", "diffuseTexture": "baseColorTexture"}
    return new | {name: old[key] for key, name in names.items() if key in old}


def _is_external(item: dict[str, Any]) -> bool:
    return not item.get("uri", "data:").startswith("data:")


def _glb_chunks(data: bytes) -> tuple[bytes, bytes]:
    """A 12-byte header, the JSON, and perhaps a buffer. Each chunk has an 8-byte header."""
    version, length, text_length = struct.unpack_from("<3I", data, 4)
    if version != 2:
        raise BadInputError("only glTF 2 is read")
    if length > len(data):
        raise BadInputError("it is cut short")
    return data[20 : 20 + text_length], data[28 + text_length :]


def _obj(data: bytes, parts: _Parts) -> bytes:
    text = _text(data)
    lines = re.findall(r"^[ \t]*mtllib[ \t]+(.*\S)", text, re.MULTILINE)
    folder, libraries = parts.model.parent, []
    for line in dict.fromkeys(lines):  # one name with spaces, or several names
        names = [line.strip('"')] if search(folder, line.strip('"')) else line.split()
        paths = [path for name in names if (path := parts.find(name, folder))]
        if len(paths) < len(names):
            parts.go_without(line, "is missing")
        libraries += [_mtl(path, parts) for path in paths]
    if not re.search(r"^[ \t]*f[ \t]", text, re.MULTILINE):
        raise BadInputError("it has no triangles")
    parts.found.append("\n".join(libraries).encode())
    return text.encode()


def _mtl(path: Path, parts: _Parts) -> str:
    def renamed(line: re.Match[str]) -> str:
        part = parts.add_texture(line["name"].strip('"'), path.parent)
        # The page's parser would take any other option for a part of the name.
        options = re.findall(r"-(?:bm \S+|[so] \S+ \S+ \S+)", " ".join(line["options"].split()))
        return " ".join([line["key"], *options, part]) if part else ""

    return _MTL_MAP.sub(renamed, _text(path.read_bytes()))


def _text(data: bytes) -> str:
    """The formats name no encoding. Windows tools write names in the system's code page."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text)


def _stl(data: bytes, _: _Parts) -> bytes:
    triangles = int.from_bytes(data[80:84], "little")
    if triangles and (length := 84 + 50 * triangles) <= len(data):
        return data[:length]  # the exact length is how a parser tells binary from text
    if b"vertex" not in data.lower():
        raise BadInputError("it has no triangles, or is cut short")
    return _text(data).lower().lstrip().encode()
