"""The far end of screened.py: points and normals in voxels on stdin, a signed distance grid on stdout."""

import io
import os
import sys

import numpy as np


def main() -> None:
    # Open3D prints to stdout, so the answer goes out through a copy of it.
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    import open3d as o3d

    points, normals = np.hsplit(np.load(io.BytesIO(sys.stdin.buffer.read())), 2)
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
    cloud.normals = o3d.utility.Vector3dVector(normals)
    depth = max(int(np.ceil(np.log2(np.ptp(points, axis=0).max() * 1.1) - 0.1)), 5)
    mesh = o3d.geometry.TriangleMesh.create_from_point_cloud_poisson(cloud, depth=depth, n_threads=1)[0]

    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(o3d.t.geometry.TriangleMesh.from_legacy(mesh))
    grid = np.moveaxis(np.indices(points.max(0).astype(int) + int(sys.argv[1]) + 1, np.float32), 0, -1)
    inside = scene.compute_occupancy(o3d.core.Tensor.from_numpy(np.ascontiguousarray(grid)), nsamples=3).numpy() > 0
    # Exact distances are slow, and matter only beside the surface.
    beside = np.any([inside != np.roll(inside, way, axis) for axis in range(3) for way in (1, -1)], 0)
    distance = np.ones(inside.shape, np.float32)
    distance[beside] = scene.compute_distance(o3d.core.Tensor.from_numpy(grid[beside])).numpy() + 1e-3
    content = io.BytesIO()
    np.save(content, np.where(inside, distance, -distance))
    with answer:
        answer.write(content.getvalue())


if __name__ == "__main__":
    main()
