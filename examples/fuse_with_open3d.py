"""Fuses the folder that `depthlift upsample CAPTURE -o FOLDER` wrote into a mesh.

python examples/fuse_with_open3d.py FOLDER mesh.ply [VOXEL_METRES]
"""

import sys
from pathlib import Path

import open3d as o3d

folder, mesh_path = Path(sys.argv[1]), sys.argv[2]
voxel = float(sys.argv[3]) if len(sys.argv) > 3 else 0.01

volume = o3d.t.geometry.VoxelBlockGrid(
    attr_names=("tsdf", "weight", "color"),
    attr_dtypes=(o3d.core.float32,) * 3,
    attr_channels=(1, 1, 3),
    voxel_size=voxel,
)
cameras = o3d.io.read_pinhole_camera_trajectory(folder / "trajectory.json").parameters
for camera, path in zip(cameras, sorted(folder.glob("depth/*.png")), strict=True):
    depth = o3d.t.io.read_image(path)
    colour = o3d.t.io.read_image(folder / "color" / f"{path.stem}.jpg")
    view = o3d.core.Tensor(camera.intrinsic.intrinsic_matrix), o3d.core.Tensor(camera.extrinsic)
    blocks = volume.compute_unique_block_coordinates(
        depth, *view, depth_scale=1000.0, depth_max=6.0
    )
    volume.integrate(blocks, depth, colour, *view, depth_scale=1000.0, depth_max=6.0)
o3d.t.io.write_triangle_mesh(mesh_path, volume.extract_triangle_mesh(weight_threshold=1.0))
