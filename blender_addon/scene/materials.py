"""The material that shows a result's colours, and its packed images. What the artist has changed is left alone."""

import zlib

import bpy

from ..versions import use_nodes
from .layout import COLOURS, MATERIAL, NORMAL_MAP, TEXTURE

Textures = dict[str, bytes]  # PNG files, by TEXTURE or NORMAL_MAP.

_ROUGHNESS = 0.8
# A PNG of one pixel, for a material of the artist's that has a normal map when the mesh no longer needs one.
_NO_RELIEF = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de0000"
    "000c49444154789c636868f80f000383020000a5fb890000000049454e44ae426082"
)
_NO_WORK = ("paint_active_slot", "paint_clone_slot", "preview_render_type", "use_nodes", "sketchlift_fingerprint")
_packed: dict[int, str] = {}  # The fingerprint of the file that each image was last read from.


def dress(thing: bpy.types.Object, textures: Textures, coloured: bool) -> None:
    """With the `textures`, or else with what shows its `Color` attribute. The artist's own materials stay."""
    slots = thing.data.materials
    if len(slots) == 1 and slots[0] and is_as_made(slots[0]):
        shown = set(_own_images(slots[0]))
        if shown != set(textures) or not (textures or coloured):
            discard(slots.pop())
    if not slots and textures:
        slots.append(_textured(thing.name, textures))
        _show_textures()
    elif not slots and coloured:
        slots.append(bpy.data.materials.get((MATERIAL, None)) or _of_attribute(MATERIAL))
    elif textures:
        for number, material in enumerate(slots):
            if material and material.is_editable and _own_images(material):
                if material.users - material.use_fake_user > 1:  # Another mesh has the old UVs.
                    slots[number] = material = material.copy()
                _refresh(material, thing.name, textures)


def textures_of(thing: bpy.types.Object) -> Textures:
    found = (_own_images(material) for material in thing.data.materials if material)
    return {role: nodes[0].image.packed_file.data for each in found for role, nodes in each.items()}


def is_painted(thing: bpy.types.Object) -> bool:
    """Whether it shows an image of the artist's, which new UVs would scramble."""
    nodes = (node for slot in thing.material_slots if slot.material for node in _image_nodes(slot.material))
    return bool(thing.data.uv_layers) and any(not _role(node.image) for node in nodes)


def is_as_made(material: bpy.types.Material) -> bool:
    if material.name == MATERIAL and not material.sketchlift_fingerprint:  # As release 0.1.0 made it.
        made = _of_attribute("")
        wanted = made.sketchlift_fingerprint
        bpy.data.materials.remove(made)
        return _fingerprint(material) == wanted
    return material.sketchlift_fingerprint == _fingerprint(material)


def discard(material: bpy.types.Material | None) -> None:
    """With its images, if it is as it was made and nothing uses it."""
    if material and not material.users and is_as_made(material):
        images = {node.image for node in _image_nodes(material)}
        bpy.data.materials.remove(material)
        bpy.data.batch_remove([image for image in images if not image.users])


def forget_pixels() -> None:
    """An undo brings back an image's packed file, but not what Blender had read from it."""
    for image in bpy.data.images:
        if _packed.get(image.session_uid) not in (None, image.sketchlift_fingerprint) and _role(image):
            _packed[image.session_uid] = image.sketchlift_fingerprint
            _reread(image)


def _image_nodes(material: bpy.types.Material) -> list[bpy.types.Node]:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return [node for node in nodes if node.type == "TEX_IMAGE" and node.image]


def _own_images(material: bpy.types.Material) -> dict[str, list[bpy.types.Node]]:
    """The nodes that show each kind of untouched image."""
    found: dict[str, list[bpy.types.Node]] = {}
    for node in _image_nodes(material):
        if role := _role(node.image):
            found.setdefault(role, []).append(node)
    return found


def _role(image: bpy.types.Image) -> str:
    """TEXTURE or NORMAL_MAP if it is as Sketchlift packed it, and otherwise empty."""
    role, _, checksum = image.sketchlift_fingerprint.partition(" ")
    untouched = role and image.is_editable and image.packed_file and not image.is_dirty
    return role if untouched and checksum == str(zlib.crc32(image.packed_file.data)) else ""


def _refresh(material: bpy.types.Material, name: str, textures: Textures) -> None:
    for role, nodes in _own_images(material).items():
        image = nodes[0].image
        if image.users - image.use_fake_user > len(nodes):
            image = _new_image(name, role)
        _pack(image, role, textures.get(role, _NO_RELIEF))
        for node in nodes:
            node.image = image


def _new_image(name: str, role: str) -> bpy.types.Image:
    image = bpy.data.images.new(f"{name} {role}", 1, 1, is_data=role == NORMAL_MAP)
    image.filepath_raw = f"//textures/{bpy.path.clean_name(image.name)}.png"  # Exporters name it by this.
    return image


def _pack(image: bpy.types.Image, role: str, png: bytes) -> None:
    image.pack(data=png, data_len=len(png))
    image.source = "FILE"
    _reread(image)
    _packed[image.session_uid] = image.sketchlift_fingerprint = f"{role} {zlib.crc32(png)}"


def _reread(image: bpy.types.Image) -> None:
    """Not `reload`, which would pack whatever file has its path."""
    image.buffers_free()
    image.update_tag()


def _textured(name: str, textures: Textures) -> bpy.types.Material:
    material, shader = _new_material(name)
    tree, shader.inputs["Roughness"].default_value = material.node_tree, _ROUGHNESS
    for role, png in textures.items():
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image, node.extension = _new_image(name, role), "EXTEND"
        node.location = shader.location.x - 520, shader.location.y - 300 * (role == NORMAL_MAP)
        _pack(node.image, role, png)
        if role == TEXTURE:
            tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
            tree.nodes.active = node  # It is the one that Solid mode shows, and that a brush paints.
        else:
            decoder = tree.nodes.new("ShaderNodeNormalMap")
            decoder.location = node.location.x + 300, node.location.y
            tree.links.new(node.outputs["Color"], decoder.inputs["Color"])
            tree.links.new(decoder.outputs["Normal"], shader.inputs["Normal"])
    material.sketchlift_fingerprint = _fingerprint(material)
    return material


def _of_attribute(name: str) -> bpy.types.Material:
    material, shader = _new_material(name)
    colours = material.node_tree.nodes.new("ShaderNodeVertexColor")
    colours.layer_name, colours.location = COLOURS, (shader.location.x - 220, shader.location.y)
    material.node_tree.links.new(colours.outputs[0], shader.inputs[0])
    material.sketchlift_fingerprint = _fingerprint(material)
    return material


def _new_material(name: str) -> tuple[bpy.types.Material, bpy.types.Node]:
    use_nodes(material := bpy.data.materials.new(name))
    return material, next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")


def _fingerprint(material: bpy.types.Material) -> str:
    """Of its settings, nodes and links, but not of where the nodes lie or what anything is called."""

    def settings(owner: bpy.types.bpy_struct, common: bpy.types.bpy_struct) -> list[object]:
        kinds, skipped = ("BOOLEAN", "INT", "FLOAT", "ENUM", "STRING"), {*common.bl_rna.properties.keys(), *_NO_WORK}
        names = [p.identifier for p in owner.bl_rna.properties if p.type in kinds and not p.is_readonly]
        return [plain(getattr(owner, name)) for name in names if name not in skipped]

    def plain(value: object) -> object:
        return value if isinstance(value, str | int | float | None) else tuple(value)  # type: ignore[arg-type]

    tree = material.node_tree
    found = [settings(material, bpy.types.ID), bool(material.animation_data or (tree and tree.animation_data))]
    for node in tree.nodes if tree else ():
        values = [plain(getattr(socket, "default_value", None)) for socket in node.inputs]
        image = getattr(node, "image", None)
        found.append([node.type, node.mute, settings(node, bpy.types.Node), values, image and _role(image)])
    found += [[link.from_socket.identifier, link.to_socket.identifier] for link in (tree.links if tree else ())]
    return str(zlib.crc32(repr(found).encode()))


def _show_textures() -> None:
    """Solid mode shows only a material's flat colour until it is told otherwise."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D" and area.spaces.active.shading.color_type == "MATERIAL":
                area.spaces.active.shading.color_type = "TEXTURE"
