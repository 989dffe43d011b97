"""Models as trimesh exports them. Each is a square that faces the visitor."""

import json

import numpy as np
import PIL.Image
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial, SimpleMaterial

GREY = 0.214  # linear; 128 in sRGB


def square(**visual):
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    return trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], process=False, **visual)


def chequered(kind=PBRMaterial):
    """Red at the top left, and green, blue and white clockwise from there."""
    texels = np.uint8([[(200, 0, 0), (0, 200, 0)], [(200, 200, 200), (0, 0, 200)]])
    image = PIL.Image.fromarray(texels.repeat(8, 0).repeat(8, 1))
    if kind is PBRMaterial:
        material = PBRMaterial(baseColorTexture=image, metallicFactor=0.0)
    else:
        material = SimpleMaterial(image, name="Marbre")
    return square(visual=TextureVisuals([(0, 0), (1, 0), (1, 1), (0, 1)], material))


def write_gltf(mesh, path, change=lambda tree: None):
    """With a space in the name of its buffer."""
    files = trimesh.exchange.gltf.export_gltf(mesh, merge_buffers=True, include_normals=True)
    tree = json.loads(files.pop("model.gltf"))
    (path.parent / f"{path.stem} data.bin").write_bytes(files.popitem()[1])
    tree["buffers"][0]["uri"] = f"{path.stem}%20data.bin"
    change(tree)
    path.write_text(json.dumps(tree))


def write_tinted(path):
    """Red is halved by the factor, green by the texture and blue by the corners."""
    mesh = chequered()
    mesh.visual.material.baseColorTexture = PIL.Image.new("RGB", (2, 2), (255, 128, 255))
    mesh.visual.vertex_attributes["color"] = np.tile(np.uint8([255, 255, 55, 255]), (4, 1))

    def tint(tree):
        tree["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [GREY, 1, 1, 1]

    write_gltf(mesh, path, tint)


def write_glossy(path):
    def retire(tree):
        texture = tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        old = {"diffuseTexture": texture, "glossinessFactor": 0}
        tree["materials"][0] = {"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}

    write_gltf(chequered(), path, retire)


def write_animated(path):
    """It turns half round its centre in a second, and stays so for another."""
    times, turns = [0, 1, 2], [0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0]
    (keys := path.with_suffix(".bin")).write_bytes(np.float32(times + turns).tobytes())

    def animate(tree):
        tree["buffers"].append({"uri": keys.name, "byteLength": 60})
        tree["bufferViews"].append({"buffer": 1, "byteLength": 60})
        floats = {"bufferView": len(tree["bufferViews"]) - 1, "componentType": 5126, "count": 3}
        first = len(tree["accessors"])
        tree["accessors"].append(floats | {"type": "SCALAR", "min": [0], "max": [2]})
        tree["accessors"].append(floats | {"type": "VEC4", "byteOffset": 12})
        node = next(at for at, node in enumerate(tree["nodes"]) if "mesh" in node)
        channel = {"sampler": 0, "target": {"node": node, "path": "rotation"}}
        sampler = {"input": first, "output": first + 1}
        tree["animations"] = [{"channels": [channel], "samplers": [sampler]}]

    write_gltf(chequered(), path, animate)


def write_windows_obj(path):
    """In Latin-1, with its texture in a folder and named in another case."""
    text, files = trimesh.exchange.obj.export_obj(chequered(SimpleMaterial), return_texture=True)
    (maps := path.parent / "Maps").mkdir()
    (maps / "pièce 1.png").write_bytes(files["Marbre.png"])
    library = files["material.mtl"].decode().replace("Marbre.png", r"-clamp on .\maps\Pièce 1.PNG")
    for file, words in [(path, text), (path.with_name("material.mtl"), library)]:
        file.write_text(words.replace("Marbre", "Marbré"), "latin-1", newline="\r\n")


def write_latin_stl(path):
    text = trimesh.exchange.stl.export_stl_ascii(square())
    path.write_text(text.replace("solid", "solid Vénus", 1), "latin-1")
