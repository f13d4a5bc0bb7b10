"""Fusing frames into a coloured mesh, with Open3D's TSDF."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import open3d as o3d
import trimesh

from depthlift.core.errors import OutputError
from depthlift.core.resample import size_of
from depthlift.io.atomic import atomic_write
from depthlift.io.clouds import surface_of
from depthlift.io.written import WrittenFrame

FUSED_SIDE = 960
# In voxels: how far behind a surface it counts as solid. Any further would swallow thin things.
TRUNCATION = 4.0
# A pixel wider than this many voxels is too far away to be of use.
WIDEST_PIXEL = 1.0
LEAST_CONFIDENCE = 0.1
# A loose piece is noise if its area is under this many voxels' faces.
SMALLEST_PIECE = 400
GAMMA = 2.2
FACES = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]).astype(np.int32)


def fuse(frames: Iterable[WrittenFrame], voxel: float) -> trimesh.Trimesh:
    volume = o3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight", "color"), (o3d.core.float32,) * 3, (1, 1, 3), voxel, 8, 1000
    )
    count = sum(_integrate(volume, frame, voxel) for frame in frames)
    if count:
        # With frames to spare, a surface must have been seen twice.
        found = volume.extract_triangle_mesh(weight_threshold=1.5 if count > 4 else 0.5).to_legacy()
    if not count or not found.has_triangles():
        raise OutputError("no depth is sure and near enough for a mesh: try a larger `voxel`")
    pieces, _, areas = map(np.asarray, found.cluster_connected_triangles())
    found.remove_triangles_by_mask(areas[pieces] < min(SMALLEST_PIECE * voxel**2, areas.max()))
    found.remove_unreferenced_vertices()
    colours = np.rint(255 * np.clip(found.vertex_colors, 0, 1)).astype(np.uint8)
    vertices, faces = np.asarray(found.vertices), np.asarray(found.triangles)
    return trimesh.Trimesh(vertices, faces, vertex_colors=colours, process=False)


def write_mesh(path: Path, mesh: trimesh.Trimesh) -> None:
    if path.suffix.lower() == ".glb":
        # Its colours are linear.
        linear = np.rint(255 * (mesh.visual.vertex_colors / 255) ** GAMMA).astype(np.uint8)
        mesh = trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_colors=linear, process=False)
    with atomic_write(path) as partial:
        mesh.export(partial)


def _integrate(volume: o3d.t.geometry.VoxelBlockGrid, frame: WrittenFrame, voxel: float) -> bool:
    """Whether the frame had any depth to trust."""
    assert frame.camera and frame.pose is not None
    depth, photo, confidence = frame.read(FUSED_SIDE)
    camera = frame.camera.resized(size_of(depth))
    farthest = WIDEST_PIXEL * voxel * camera.fx
    depth *= (confidence >= LEAST_CONFIDENCE) & (depth < farthest) & surface_of(depth, camera).solid
    # Open3D looks at every fourth pixel for the blocks to fill, and fails if it finds none.
    if not depth[: camera.height // 4 * 4 : 4, : camera.width // 4 * 4 : 4].any():
        return False
    depths, colours = map(o3d.t.geometry.Image, (depth, photo / np.float32(255)))
    view = o3d.core.Tensor(camera.matrix), o3d.core.Tensor(np.linalg.inv(frame.pose))
    blocks = volume.compute_unique_block_coordinates(depths, *view, 1.0, farthest, TRUNCATION)
    volume.integrate(_with_neighbours(blocks), depths, colours, *view, 1.0, farthest, TRUNCATION)
    return True


def _with_neighbours(blocks: o3d.core.Tensor) -> o3d.core.Tensor:
    """Open3D finds blocks along the rays, so it misses the empty space beside a surface that they
    graze. A thin sheet's other side would then have holes."""
    around = (blocks.numpy()[:, None] + FACES).reshape(-1, 3)
    return o3d.core.Tensor(np.unique(around, axis=0))
