"""From the user's coordinates to a space in which distances are true."""

from dataclasses import dataclass

import numpy as np

from pestolab.runtime.arrays import Floats

EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True)
class Globe:
    """Longitude and latitude as points on a sphere, in km east, north and up of a centre.

    Straight distances between such points keep every kernel positive definite, know no date line
    or pole, and are within 0.1% of the way along the surface up to 1,000 km.
    """

    longitude: float
    latitude: float
    stretch: tuple[float, ...] = ()  # km per unit of each further input

    @classmethod
    def around(cls, points: Floats) -> "Globe":
        """Centred on the points. Further inputs get the spread that the places have."""
        x, y, z = _unit_vectors(points).mean(axis=0)
        centre = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]).tolist()
        spread = np.sqrt(cls(*centre).embed(points[:, :2]).var(axis=0).sum() / 2)
        return cls(centre[0], centre[1], tuple((spread / points[:, 2:].std(axis=0)).tolist()))

    def embed(self, points: Floats) -> Floats:
        """Rows of (longitude, latitude, …) as rows of (east, north, up, …)."""
        lon, lat = self.longitude, self.latitude
        frame = _unit_vectors(np.array([[lon + 90, 0], [lon, lat + 90], [lon, lat]]))
        places = EARTH_RADIUS_KM * (_unit_vectors(points) @ frame.T - [0, 0, 1])
        return np.column_stack([places, points[:, 2:] * self.stretch])


def _unit_vectors(points: Floats) -> Floats:
    lon, lat = np.radians(points[:, 0] % 360), np.radians(points[:, 1])
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def unwrap_longitudes(longitudes: Floats) -> Floats:
    """The same longitudes in one unbroken range, cut where the data leave the widest gap."""
    circle = np.sort(longitudes % 360)
    gaps = np.diff(circle, append=circle[0] + 360)
    # Data all around the globe keep their own cut, as do data that are in one piece already.
    is_around = gaps.max() < 30 and np.ptp(longitudes) <= 360
    if is_around or gaps.max() < 360 - np.ptp(longitudes) + 1e-9:
        return longitudes
    west = circle[(gaps.argmax() + 1) % len(circle)] - gaps.max() / 2
    unwrapped: Floats = longitudes - 360 * np.floor((longitudes - west) / 360)
    return unwrapped - 360 * float((unwrapped.min() + 180) // 360)
