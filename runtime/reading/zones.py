"""From what a zone's clocks showed to UTC."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from evalpact.runtime.reading.arrays import Mask

Times = NDArray[np.datetime64]

_MICROSECOND = timedelta(microseconds=1)


def to_utc(clock: Times, zone: str) -> tuple[Times, Mask]:
    """The instants, and where the clocks skipped a time or showed it twice. There the earlier offset is used."""
    unclear = np.zeros(len(clock), bool)
    if zone == "UTC":
        return clock, unclear
    known = np.flatnonzero(~np.isnat(clock))
    offsets = np.zeros(len(clock), "timedelta64[us]")
    # The zone is asked once for each day, and once for each minute only on a day when its clocks changed.
    for unit in ("D", "m", "s"):
        starts, which = np.unique(clock[known].astype(f"datetime64[{unit}]").view(np.int64), return_inverse=True)
        first = starts.view(f"datetime64[{unit}]")
        last = (starts + 1).view(first.dtype) - np.timedelta64(1, "us")
        before, after = _offsets(first, zone, fold=0), _offsets(last, zone, fold=1)
        offsets[known] = before[which]
        if unit != "D":
            twofold = (before != _offsets(first, zone, fold=1)) & (after != _offsets(last, zone, fold=0))
            unclear[known] = twofold[which]
            after = np.where(twofold, before, after)
        known = known[(before != after)[which]]
    return clock - offsets, unclear


def _offsets(clock: Times, zone: str, fold: int) -> NDArray[np.timedelta64]:
    rules = ZoneInfo(zone)
    moments: list[datetime] = clock.astype("datetime64[us]").tolist()
    offsets = [rules.utcoffset(moment.replace(fold=fold)) or timedelta(0) for moment in moments]
    return np.array([offset // _MICROSECOND for offset in offsets], "timedelta64[us]")
