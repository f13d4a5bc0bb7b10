"""Small motions as six numbers: a rotation vector, then a translation."""

import cv2
import numpy as np


def as_motion(twist: np.ndarray) -> np.ndarray:
    motion = np.eye(4)
    motion[:3, :3], motion[:3, 3] = cv2.Rodrigues(twist[:3])[0], twist[3:]
    return motion


def as_twist(motion: np.ndarray) -> np.ndarray:
    return np.r_[cv2.Rodrigues(motion[:3, :3])[0].ravel(), motion[:3, 3]]


def adjoint(motion: np.ndarray) -> np.ndarray:
    """(6, 6): turns a twist before `motion` into the one that does the same after it."""
    rotation = motion[:3, :3]
    lever = np.cross(motion[:3, 3], rotation, axis=0)
    return np.block([[rotation, np.zeros((3, 3))], [lever, rotation]])


def spread_information(radians: float, metres: float) -> np.ndarray:
    """The inverse covariance (6, 6) of a twist with these standard deviations."""
    return np.diag(np.repeat([radians, metres], 3) ** -2.0)
