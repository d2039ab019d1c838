"""What the simulators of transcripts share."""

import json
import uuid
from datetime import UTC, datetime, timedelta

PROJECT = "/work/shop"
MORNING = datetime(2027, 1, 15, 9, tzinfo=UTC)


class Clock:
    """Starts some minutes into the morning, and goes on by two seconds for each record."""

    def __init__(self, minutes=0):
        self.now = MORNING + timedelta(minutes=10 * minutes)

    def tick(self):
        self.now += timedelta(seconds=2)
        return self.now.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def made_up_id(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def as_lines(records):
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records).encode()
