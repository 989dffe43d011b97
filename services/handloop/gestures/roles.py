"""Which hand holds the pointer, and which may join it in a zoom."""

from collections.abc import Collection

from handloop.gestures.actor import Actor

IDLE_S = 1.5  # outside the zone, after which a hand gives way
ARM_SPAN = 6.0  # hand sizes between one person's hands


def choose_primary(holder: Actor | None, actors: Collection[Actor], now_s: float) -> Actor | None:
    """The holder stays, unless it is idle or only passing, and another hand waits or swipes."""
    seen = [actor for actor in actors if actor.seen_s == now_s]
    if holder is None or holder not in actors:
        return max(seen, key=lambda a: (a.in_zone, a.settled, a.size), default=None)
    if holder.engaged and now_s - holder.used_s < IDLE_S:
        return holder
    waiting = [actor for actor in seen if actor.swiped or (actor.in_zone and actor.settled)]
    return max(waiting, key=lambda actor: actor.size, default=holder)


def choose_second(primary: Actor, holder: Actor | None, actors: Collection[Actor]) -> Actor | None:
    """The likeliest to be the same person's other hand."""
    if holder and holder in actors and holder is not primary and holder.pinch.held:
        return holder

    def apart(actor: Actor) -> float:
        return abs(actor.pointer.point - primary.pointer.point) / primary.size

    partners = [
        actor
        for actor in actors
        if actor is not primary
        and (actor.side is None or actor.side != primary.side)
        and primary.is_sized(actor.size)
        and apart(actor) < ARM_SPAN
    ]
    return min(partners, key=lambda a: (not a.pinch.held, a is not holder, apart(a)), default=None)
