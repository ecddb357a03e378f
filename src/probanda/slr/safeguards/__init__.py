"""Rules of common sense that hold whatever the scorer. Casework and validation both end here.

A scorer is trustworthy only on input like that which it learned from. So the safeguards look at the
input itself, and can only weaken the support for the same source.
"""

from probanda.slr.safeguards.items import ItemSafeguards
from probanda.slr.safeguards.outcome import Guarded
from probanda.slr.safeguards.rows import RowSafeguards

Safeguards = ItemSafeguards | RowSafeguards

__all__ = ["Guarded", "ItemSafeguards", "RowSafeguards", "Safeguards"]
