"""Ruin and recreate by string removals (Christiaens and Vanden Berghe, 2020), with a policy.

A trial cuts strings of customers out of neighbouring routes, puts each customer back where it
scores best, and is kept by the rule of simulated annealing. It works on copies of the routes that
it touches, so a failed trial needs no undoing.

The steps share one file because, outside a study, Numba's cache notices an edit only to a kernel's
own file. After an edit to a module that it imports, touch this one and savings.py.
"""

import math
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from rlyard.families.vrp.search import lanes
from rlyard.families.vrp.search.lanes import WIDTH, load, pointer, store, where
from rlyard.families.vrp.search.layout import (
    FULL,
    MOST_REMOVED,
    MOST_RETRIED,
    MOST_STRINGS,
    NOISE,
    Row,
    Space,
    State,
)
from rlyard.families.vrp.search.legs import (
    called,
    inlined,
    is_on_time,
    kernel,
    leg_length,
    plane_lengths,
    retime,
)
from rlyard.families.vrp.search.steering import local_temperature, promise, shape_bonus

# What each step counts as work. They were fitted to the time that it takes, in nanoseconds.
TRIAL, STRING, CROSSING, REMOVAL, INSERTION = 140, 28, 15, 25, 22
NEIGHBOUR, FAR_LOOK, OFFERED_ROUTE, SCAN, TIMED_SCAN, TIME_STEP = 1, 10, 10, 7, 9, 7
KEPT_ROUTE, KEPT_STOP = 120, 3
STEERING, SHAPING = 25, 12  # only a learned policy takes these two
MOST_FAR = 6  # distant routes in one offer


@inlined
def _random(run: Any) -> float:
    run.random = run.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(run.random >> np.uint64(33)) * 2.0**-31


@inlined
def _row(rows: Any, index: int) -> Row:
    width = rows.shape[2]
    at = 6 * width * index
    return Row(
        pointer(rows, at),
        pointer(rows, at + width),
        pointer(rows, at + 2 * width),
        pointer(rows, at + 3 * width),
        pointer(rows, at + 4 * width),
        pointer(rows, at + 5 * width),
    )


@inlined
def _copy_lanes(timed: bool, source: Row, first: int, target: Row, to: int) -> None:
    store(target.place, to, load(source.place, first))
    store(target.x, to, load(source.x, first))
    store(target.y, to, load(source.y, first))
    store(target.leg, to, load(source.leg, first))
    if timed:
        store(target.leave, to, load(source.leave, first))
        store(target.latest, to, load(source.latest, first))


@inlined
def _copy(timed: bool, source: Row, first: int, stop: int, target: Row, to: int) -> None:
    """It may overwrite up to WIDTH further positions."""
    while first < stop:
        _copy_lanes(timed, source, first, target, to)
        first, to = first + WIDTH, to + WIDTH


@called
def _index(
    run: Any, number: int, route: Any, row: Row, places: Any, visits: Any, route_of: Any
) -> None:
    """Notes where a route's customers are, and adds up its load and its length."""
    carried, length = 0.0, np.float64(row.leg[0])
    for position in range(1, route.size + 1):
        customer = np.uint32(row.place[position])
        carried += places[customer].demand
        length += row.leg[position]
        visit = visits[customer]
        visit.position, visit.carried = position, carried
        visit.old_leg = min(row.leg[position - 1], row.leg[position])
        route_of[customer] = number
    run.cost += length - route.length
    route.load, route.length = carried, length
    run.work += KEPT_ROUTE + KEPT_STOP * route.size


@inlined
def _choose_cuts(space: Space, state: State) -> None:
    """A string from each of the routes nearest to a seed."""
    geometry, run, knobs = space.geometry[0], state.run[0], state.settings[0]
    slots = len(state.routes)
    used = max(1, slots - run.free)
    longest = max(1.0, min(knobs.string, (geometry.customers - run.unassigned) / used))
    most = max(1.0, 4 * run.removed_now / (1 + longest) - 1)
    strings = min(int(_random(run) * most) + 1, used, MOST_STRINGS)
    near, room = pointer(space.near, run.seed * space.near.shape[1]), MOST_REMOVED - run.removed
    run.touched = 0
    for rank in range(space.near.shape[1]):
        number = state.route_of[near[rank]]
        if state.room[number] < 0:
            continue
        route, cut = state.routes[number], state.cuts[run.touched]
        size, position = route.size, np.int64(state.visits[near[rank]].position)
        count = min(size, int(_random(run) * min(size, longest)) + 1, room)
        kept, before = 0, count
        if 1 < count < size and _random(run) < knobs.split:
            kept = 1 + int(math.log(1 - _random(run)) / math.log(1 - knobs.split_end))
            kept, before = min(kept, size - count), 1 + int(_random(run) * (count - 1))
        span = count + kept
        low, high = max(1, position - span + 1), min(position, size - span + 1)
        cut.route, cut.first = number, low + int(_random(run) * (high - low + 1))
        cut.keep_from, cut.keep_to = cut.first + before, cut.first + before + kept
        cut.stop = cut.first + span
        state.room[number], route.trial = -1, run.trials
        state.touched[run.touched] = number
        run.touched, room = run.touched + 1, room - count
        if run.touched == strings or room == 0:
            break
    run.work += NEIGHBOUR * rank + STRING * run.touched


@inlined
def _load_before(state: State, route: Any, position: int) -> Any:
    return state.visits[np.uint32(_row(state.rows, route.row).place[position - 1])].carried


@inlined
def _may_cross(space: Space, state: State) -> bool:
    """Whether the first two cut routes swap tails. The second may be turned round for it."""
    geometry, run, knobs = space.geometry[0], state.run[0], state.settings[0]
    chance = _random(run)
    if run.touched < 2 or chance >= knobs.cross:
        return False
    run.work += CROSSING
    a, b = state.cuts[0], state.cuts[1]
    one, two = state.routes[a.route], state.routes[b.route]
    if a.keep_from < a.keep_to or b.keep_from < b.keep_to or one.size + two.size > run.width:
        return False
    head_a, tail_a = _load_before(state, one, a.first), one.load - _load_before(state, one, a.stop)
    head_b, tail_b = _load_before(state, two, b.first), two.load - _load_before(state, two, b.stop)
    turn = geometry.reversible and _random(run) < 0.5
    if turn:
        head_b, tail_b = tail_b, head_b
    if max(head_a + tail_b, head_b + tail_a) > FULL:
        return False
    first, second = _row(state.rows, one.row), _row(state.rows, two.row)
    ends = (
        first.place[a.first - 1],
        first.place[a.stop],
        second.place[b.first - 1],
        second.place[b.stop],
    )
    from_a, to_a, from_b, to_b = int(ends[0]), int(ends[1]), int(ends[2]), int(ends[3])
    if turn:
        from_b, to_b = to_b % (geometry.customers + 1), from_b or geometry.customers + 1
    places, lengths = space.places, space.lengths
    there = leg_length(geometry, places, lengths, from_a, to_b)
    back = leg_length(geometry, places, lengths, from_b, to_a)
    detour = there + back - leg_length(geometry, places, lengths, from_a, to_a)
    detour -= leg_length(geometry, places, lengths, from_b, to_b)
    if geometry.has_durations:
        there, back = space.durations[from_a, to_b], space.durations[from_b, to_a]
    if geometry.timed and (
        first.leave[a.first - 1] + there > second.latest[b.stop]
        or second.leave[b.first - 1] + back > first.latest[a.stop]
    ):
        return False
    if chance >= knobs.cross - knobs.cross_detour * detour / geometry.leg:
        return False
    if turn:
        size, turned = two.size, _row(state.rows, two.row ^ 1)
        for position in range(size + 2):
            old = size + 1 - position
            turned.place[position], turned.leg[position] = (
                second.place[old],
                second.leg[max(old - 1, 0)],
            )
            turned.x[position], turned.y[position] = second.x[old], second.y[old]
        turned.place[0], turned.place[size + 1] = 0, geometry.customers + 1
        two.row ^= 1
        _index(run, b.route, two, turned, places, state.visits, state.route_of)
        b.first, b.stop = size + 2 - b.stop, size + 2 - b.first
        b.keep_from = b.keep_to = b.stop
    return True


@inlined
def _ruin(space: Space, state: State) -> None:
    """Writes what is left of each cut route to its trial row."""
    geometry, run, places = space.geometry[0], state.run[0], space.places
    timed, change, removed = geometry.timed, 0.0, run.removed
    for index in range(run.touched):
        cut = state.cuts[index]
        other = state.cuts[1 - index] if run.crossed and index < 2 else cut
        route, donor = state.routes[cut.route], state.routes[other.route]
        old, new = _row(state.rows, route.row), _row(state.rows, route.row ^ 1)
        _copy(timed, old, 0, cut.first, new, 0)
        kept, freed = cut.keep_to - cut.keep_from, 0.0
        for step in range(cut.stop - cut.first - kept):
            position = cut.first + step + kept * (cut.first + step >= cut.keep_from)
            customer = np.uint32(old.place[position])
            state.removed[removed + step] = customer
            freed += places[customer].demand
            change -= old.leg[position]
        removed += cut.stop - cut.first - kept
        joint, change = cut.first - 1, change - old.leg[cut.first - 1]
        if kept:
            _copy(timed, old, cut.keep_from, cut.keep_to, new, cut.first)
            tail, head = int(old.place[joint]), int(old.place[cut.keep_from])
            leg = leg_length(geometry, places, space.lengths, tail, head)
            new.leg[joint] = leg
            joint, change = joint + kept, change + leg - old.leg[cut.keep_to - 1]
        rest = _row(state.rows, donor.row)
        _copy(timed, rest, other.stop, donor.size + 2, new, joint + 1)
        tail = int(old.place[cut.keep_to - 1 if kept else joint])
        leg = leg_length(geometry, places, space.lengths, tail, int(rest.place[other.stop]))
        new.leg[joint], change = leg, change + leg
        route.trial_size = joint + donor.size + 1 - other.stop
        route.trial_load, route.waiting = route.load - freed, freed
        if run.crossed and index < 2:
            route.trial_load = _load_before(state, route, cut.first)
            route.trial_load += donor.load - _load_before(state, donor, other.stop)
        if timed:
            size = route.trial_size
            steps = retime(geometry, places, space.durations, new, size, cut.first - 1, joint)
            run.work += TIME_STEP * steps
    run.removed, run.change = removed, change
    run.work += REMOVAL * removed


@inlined
def _order(space: Space, state: State) -> None:
    """Sorts the removed customers by one of the published orders, plus the policy's score."""
    geometry, run, knobs = space.geometry[0], state.run[0], state.settings[0]
    by_window = knobs.by_window * geometry.timed
    draw = knobs.by_chance + knobs.by_demand + knobs.by_far + knobs.by_near + 3 * by_window
    draw *= _random(run)
    kind, bound = 0, 0.0
    for odds in (
        knobs.by_chance,
        knobs.by_demand,
        knobs.by_far,
        knobs.by_near,
        by_window,
        by_window,
    ):
        bound += odds
        kind += draw >= bound
    per_leg, per_time = 1 / geometry.leg, 3 / geometry.horizon if geometry.timed else 0.0
    noise = (kind == 0) + abs(knobs.order_noise) + 1e-4
    demand = ((kind == 1) + knobs.order_demand) / geometry.mean_demand
    depot = (0.3 * (kind == 2) - 0.3 * (kind == 3) + knobs.order_depot) * per_leg
    narrow = (kind == 4) + knobs.order_window
    opens, closes = (narrow - (kind == 5)) * per_time, ((kind == 6) - narrow) * per_time
    keys, seed = pointer(state.keys, 0), space.places[run.seed]
    first_route = state.route_of[run.seed]
    for index in range(run.removed):
        customer = state.removed[index]
        place = space.places[customer]
        apart = leg_length(geometry, space.places, space.lengths, run.seed, np.int64(customer))
        spacing = knobs.order_seed * apart + knobs.order_isolation * place.isolation
        spacing += knobs.order_old_leg * state.visits[customer].old_leg
        key = noise * _random(run) + demand * place.demand + spacing * per_leg
        key += depot * (place.from_depot - seed.from_depot)
        key += opens * place.opens + closes * min(place.closes, geometry.horizon)
        keys[index] = key + knobs.order_first_string * (state.route_of[customer] == first_route)
    for index in range(run.removed):
        rank, first = 0, 0
        while first < run.removed:
            others, at = load(keys, first), lanes.counting(first)
            rank += lanes.count((others <= keys[index]) & (at < index))
            rank += lanes.count((others < keys[index]) & (at >= index) & (at < run.removed))
            first += WIDTH
        state.ordered[run.removed - 1 - rank] = state.removed[index]


@inlined
def _offer(space: Space, state: State, customer: int) -> int:
    """Lists routes with room for a customer: those touched, its neighbours', and a few others."""
    run, knobs, demand = state.run[0], state.settings[0], space.places[customer].demand
    candidates, room, count = pointer(state.candidates, 0), pointer(state.room, 0), 0
    for index in range(run.touched):
        candidates[count] = state.touched[index]
        count += state.routes[state.touched[index]].trial_load + demand <= FULL
    run.offers += 1
    offer, need = run.offers, np.float32(demand)
    near = pointer(space.near, customer * space.near.shape[1])
    neighbours = min(int(knobs.neighbours) + 1, space.near.shape[1])
    route_of, first, stop = pointer(state.route_of, 0), count, count
    for rank in range(1, neighbours):
        number = route_of[near[rank]]
        candidates[stop] = number
        stop += room[number] >= need
    for index in range(first, stop):  # each route once
        number = candidates[index]
        candidates[count] = number
        count += state.offered[number] != offer
        state.offered[number] = offer
    run.work += NEIGHBOUR * (neighbours + stop - first)
    if count == 0 or _random(run) < knobs.look_far or state.route_of[customer] == len(state.routes):
        slots, most = len(state.routes), count + MOST_FAR
        start = int(_random(run) * slots)
        for first, stop in ((start, slots), (0, start)):
            while first < stop and count < most:
                roomy = lanes.bits((load(room, first) >= need) & (lanes.counting(first) < stop))
                while roomy and count < most:
                    candidates[count] = first + trailing_zeros(roomy)
                    count += state.offered[candidates[count]] != offer
                    roomy &= roomy - 1
                first += WIDTH
                run.work += FAR_LOOK
    return count


@inlined
def _best_place(space: Space, state: State, customer: int, count: int, stay: float) -> Any:
    """The lowest score among the offered routes, its route, the position before it, and the two
    legs that it would add."""
    geometry, run, knobs = space.geometry[0], state.run[0], state.settings[0]
    place, home, typical = space.places[customer], state.route_of[customer], geometry.leg
    per_load, size_of_table = 0.3 / geometry.mean_demand, geometry.customers + 2
    per_length = knobs.long_route * run.fading * place.demand / typical
    best, best_route, best_position = lanes.filled(np.inf), lanes.filled(0), lanes.filled(0)
    best_toward = best_onward = lanes.filled(0)
    noise, drawn = pointer(state.noise, 0), int(_random(run) * NOISE)
    for index in range(count):
        number = state.candidates[index]
        route = state.routes[number]
        touched = route.trial == run.trials
        size, row = route.trial_size, _row(state.rows, route.row ^ touched)
        free = FULL - route.trial_load - place.demand
        bias = stay * (number == home) + knobs.untouched * (not touched)
        bias += knobs.slack * min(1.0, free * per_load) + knobs.free_share * free
        bias += knobs.displaces * min(1.0, max(0.0, (route.waiting - free) * per_load))
        bias += knobs.route_noise * (noise[drawn + WIDTH] - 0.5)
        bias -= per_length * route.length
        bias = typical * bias if free >= 0 and size < run.width else np.inf
        first = 0
        while first <= size:
            position = lanes.counting(first)
            if geometry.has_matrix:
                tails, heads = load(row.place, first), load(row.place, first + 1)
                leaving = pointer(space.lengths, customer * size_of_table)
                onward = lanes.gather(leaving, heads, 1)
                if geometry.symmetric:
                    toward = lanes.gather(leaving, tails, 1)
                else:
                    toward = lanes.gather(pointer(space.lengths, customer), tails, size_of_table)
            else:
                toward = plane_lengths(geometry, place, row, first)
                onward = plane_lengths(geometry, place, row, first + 1)
                if geometry.open:
                    onward = where(position < size, onward, 0)
            score = toward + onward - load(row.leg, first) * (1 - knobs.broken_leg) + bias
            allowed = (position <= size) & (load(noise, drawn) >= knobs.blink)
            legs = toward, onward
            if geometry.timed:
                if geometry.has_durations:
                    tails, heads = load(row.place, first), load(row.place, first + 1)
                    toward = lanes.gather(pointer(space.durations, customer), tails, size_of_table)
                    onward = lanes.gather(
                        pointer(space.durations, customer * size_of_table), heads, 1
                    )
                elif geometry.has_matrix:
                    toward = where(toward < geometry.forbidden, toward, 0)
                    onward = where(onward < geometry.forbidden, onward, 0)
                arrival = load(row.leave, first) + toward
                start = where(arrival < place.opens, place.opens, arrival)
                left = load(row.latest, first + 1) - (start + onward + place.service)
                allowed = allowed & (start <= place.closes) & (left >= 0)
                wait, long = start - arrival, 4 * geometry.leg_time
                timing = where(wait < long, wait, long) * knobs.wait
                timing = timing + (where(left < long, left, long) - 0.5 * long) * knobs.time_left
                score = score + timing * (typical / geometry.leg_time)
            better = allowed & (score < best)
            best, best_route = where(better, score, best), where(better, number, best_route)
            best_position = where(better, position, best_position)
            best_toward = where(better, legs[0], best_toward)
            best_onward = where(better, legs[1], best_onward)
            first, drawn = first + WIDTH, (drawn + WIDTH + 1) % NOISE
        run.work += OFFERED_ROUTE + (SCAN + TIMED_SCAN * geometry.timed) * (first // WIDTH)
    winner = trailing_zeros(lanes.bits(best <= lanes.least(best)))
    return (
        lanes.lane(best, winner),
        int(lanes.lane(best_route, winner)),
        int(lanes.lane(best_position, winner)),
        (lanes.lane(best_toward, winner), lanes.lane(best_onward, winner)),
    )


@inlined
def _insert(
    space: Space, state: State, customer: int, number: int, position: int, legs: Any, limit: float
) -> bool:
    """Puts a customer after a position, unless that takes the trial's change past the limit."""
    geometry, run, route = space.geometry[0], state.run[0], state.routes[number]
    places, timed, size = space.places, geometry.timed, route.trial_size
    old = _row(state.rows, route.row ^ (route.trial == run.trials))
    toward, onward = legs
    run.change += np.float64(toward) + onward - old.leg[position]
    if run.change > limit:
        return False
    row = _row(state.rows, route.row ^ 1)
    if route.trial != run.trials:
        _copy(timed, old, 0, position + 1, row, 0)
        route.trial, state.room[number], state.touched[run.touched] = run.trials, -1, number
        run.touched += 1
    first = position + 1 + (size - position) // WIDTH * WIDTH
    while first > position:
        _copy_lanes(timed, old, first, row, first + 1)
        first -= WIDTH
    place = places[customer]
    row.place[position + 1], row.x[position + 1], row.y[position + 1] = customer, place.x, place.y
    row.leg[position], row.leg[position + 1] = toward, onward
    route.trial_size, route.trial_load = size + 1, route.trial_load + place.demand
    if timed:
        steps = retime(geometry, places, space.durations, row, size + 1, position, position + 1)
        run.work += TIME_STEP * steps
    return True


@inlined
def _absence_cost(space: Space, state: State, customer: int) -> Any:
    """It grows while the customer is left out, until others give way."""
    geometry = space.geometry[0]
    bulk = 0.2 + space.places[customer].demand / geometry.mean_demand
    return geometry.leg * bulk * (10 + 0.1 * state.visits[customer].absences)


@inlined
def _recreate(space: Space, state: State) -> bool:
    """Puts the removed customers back. Returns whether the trial is worth keeping."""
    geometry, run, knobs = space.geometry[0], state.run[0], state.settings[0]
    temperature = local_temperature(space, state) if run.steered else run.temperature
    allowance = -temperature * math.log(1 - _random(run))
    # In a user's matrix an insertion may shorten a route, so some trials go on however bad.
    patient = run.retried > 0 or (geometry.has_matrix and _random(run) < 0.05)
    # Some of those also use forbidden legs, which later insertions may replace.
    daring = patient and geometry.has_matrix and _random(run) < 0.5
    allowance_for_packing = abs(knobs.packing) * temperature * 0.25
    moved, opened, run.dropped = run.crossed, 0, 0
    for index in range(run.removed):
        customer = np.int64(state.ordered[index])
        place, home = space.places[customer], state.route_of[customer]
        if home < len(state.routes):
            state.routes[home].waiting -= place.demand
        else:
            allowance += _absence_cost(space, state, customer)
        stay = knobs.stay + run.stay_now * (moved == 0) + knobs.stay_second * (moved == 1)
        count = _offer(space, state, customer)
        score, number, position, legs = _best_place(space, state, customer, count, stay)
        run.work += INSERTION
        alone = place.alone
        if daring and alone == np.inf and place.demand <= FULL:
            alone = geometry.forbidden / 2
        elif not daring and score > geometry.forbidden / 2:
            score = np.float32(np.inf)
        if opened < run.free and alone * max(1 + knobs.new_route, 0.1) < score:
            opened += 1
            number, position = np.int64(state.free[run.free - opened]), 0
            legs = place.from_depot, place.to_end
        elif score == np.inf:
            if run.retried == 0:
                return False
            state.dropped[run.dropped] = customer
            run.dropped += 1
            allowance -= _absence_cost(space, state, customer)
            moved += home < len(state.routes)
            continue
        limit = allowance + allowance_for_packing
        if not _insert(
            space, state, customer, number, position, legs, np.inf if patient else limit
        ):
            return False
        moved += number != home
    if moved == 0 and abs(run.change) < 1e-9 * geometry.leg:
        return False
    for index in range(run.touched):
        route = state.routes[state.touched[index]]
        if run.steered:
            row = _row(state.rows, route.row ^ 1)
            allowance += shape_bonus(space, state, route, row, temperature)
            run.work += SHAPING
        if run.unassigned:  # room is of use to them only where it is gathered in few routes
            spread = math.sqrt(abs(FULL - route.trial_load)) - math.sqrt(abs(FULL - route.load))
            allowance -= run.urgency * spread
    return run.change < allowance or run.dropped < run.retried


@inlined
def _is_valid(space: Space, state: State) -> bool:
    """A removal can leave a forbidden leg or a slower one, and float32 can hide a delay."""
    geometry, run = space.geometry[0], state.run[0]
    for index in range(run.touched):
        route = state.routes[state.touched[index]]
        row, size = _row(state.rows, route.row ^ 1), route.trial_size
        if geometry.has_matrix:
            for position in range(size + 1):
                if row.leg[position] >= geometry.forbidden:
                    return False
        if geometry.timed and size:
            run.work += KEPT_STOP * size
            if not is_on_time(geometry, space.places, space.exact_durations, row, size):
                return False
    return True


@inlined
def _keep(space: Space, state: State) -> None:
    """Makes the trial the current solution, and saves that if it is the best."""
    run = state.run[0]
    for index in range(run.touched):
        run.free -= state.routes[state.touched[index]].size == 0
    for index in range(run.touched):
        number = np.int64(state.touched[index])
        route = state.routes[number]
        route.row, route.size = route.row ^ 1, route.trial_size
        row = _row(state.rows, route.row)
        _index(run, number, route, row, space.places, state.visits, state.route_of)
        if route.size == 0:
            state.free[run.free] = number
            run.free += 1
        if not route.unsaved:
            route.unsaved, state.unsaved[run.unsaved] = True, number
            run.unsaved += 1
    run.unassigned -= run.retried
    for index in range(run.dropped):
        state.unassigned[run.unassigned] = state.dropped[index]
        state.route_of[state.dropped[index]] = len(state.routes)
        run.unassigned += 1
    if run.unassigned < run.best_unassigned + (run.cost < run.best_cost):
        run.best_cost, run.best_unassigned = run.cost, run.unassigned
        for index in range(run.unsaved):
            number = np.int64(state.unsaved[index])
            route = state.routes[number]
            row, route.unsaved = _row(state.rows, route.row), False
            state.best[number, 0] = route.size
            for position in range(1, route.size + 1):
                state.best[number, position] = row.place[position]
        run.unsaved = 0


@inlined
def _choose_seed(space: Space, state: State) -> None:
    """Where to cut. A trial that retries unassigned customers cuts beside one of them."""
    run, customers = state.run[0], space.geometry[0].customers
    run.seed, run.retried = 1 + int(_random(run) * customers), 0
    if run.steered:
        rival = 1 + int(_random(run) * customers)
        if promise(space, state, rival) - promise(space, state, run.seed) > _random(run) - 0.5:
            run.seed = rival
        run.work += STEERING
    if _random(run) < min(state.settings[0].focus, 0.9):
        run.seed = run.last_change
    if run.unassigned and _random(run) < 0.75:
        run.retried = min(run.unassigned, 1 + int(_random(run) * MOST_RETRIED))
        for index in range(run.retried):  # those drawn go to the end of the list
            last = run.unassigned - 1 - index
            drawn = int(_random(run) * (last + 1))
            customer = state.unassigned[drawn]
            state.unassigned[drawn], state.unassigned[last] = state.unassigned[last], customer
            state.removed[index] = customer
            state.visits[customer].absences += 1
        if _random(run) < 0.5:
            run.seed = state.removed[0]
    run.removed = run.retried


@kernel
def improve(space: Space, state: State, work: int, share: float, share_a_work: float) -> None:
    """Makes trials for this much work. `share` is how much of the whole budget is spent."""
    run, knobs, began = state.run[0], state.settings[0], state.run[0].work
    while run.work < began + work:
        if run.trials % 64 == 0:
            now = min(share + (run.work - began) * share_a_work, 1.0)
            cooled = now ** math.exp(knobs.cooling_bend)
            run.temperature = space.geometry[0].leg * knobs.hot * (knobs.cold / knobs.hot) ** cooled
            run.removed_now = knobs.removed * math.exp(knobs.removed_trend * (2 * now - 1))
            run.stay_now = knobs.stay_first * math.exp(knobs.stay_trend * (2 * now - 1))
            run.fading = 1 - now
            stuck = min(run.trials / (10 * space.geometry[0].customers), 100.0)
            run.urgency = space.geometry[0].leg * stuck * (now < 0.8)  # then shorten what there is
        run.trials += 1
        run.work += TRIAL
        _choose_seed(space, state)
        _choose_cuts(space, state)
        run.crossed = _may_cross(space, state)
        _ruin(space, state)
        _order(space, state)
        if _recreate(space, state) and _is_valid(space, state):
            _keep(space, state)
            run.last_change = state.removed[int(_random(run) * run.removed)]
        elif _random(run) < 0.1:
            run.last_change = 1 + int(_random(run) * space.geometry[0].customers)
        for index in range(run.touched):
            route = state.routes[state.touched[index]]
            route.trial_size, route.trial_load, route.waiting = route.size, route.load, 0.0
            state.room[state.touched[index]] = (
                max(FULL - route.load, 0) + 1e-6 if route.size else -1
            )


@kernel
def adopt(space: Space, state: State) -> None:
    """Fills in all that follows from the routes' sizes and places."""
    geometry, run, places = space.geometry[0], state.run[0], space.places
    for number in range(len(state.routes)):
        route = state.routes[number]
        row, size = _row(state.rows, route.row), route.size
        for position in range(size + 2):
            place = places[int(row.place[position])]
            row.x[position], row.y[position] = place.x, place.y
            row.leave[position] = row.latest[position] = -1
        for position in range(size + 1):
            tail, head = int(row.place[position]), int(row.place[position + 1])
            row.leg[position] = leg_length(geometry, places, space.lengths, tail, head)
        row.leave[0], row.latest[size + 1] = (
            places[0].service,
            places[geometry.customers + 1].closes,
        )
        retime(geometry, places, space.durations, row, size, np.int64(0), size)
        _index(run, number, route, row, places, state.visits, state.route_of)
        route.trial_size, route.trial_load = size, route.load
        state.room[number] = max(FULL - route.load, 0) + 1e-6 if size else -1
    run.best_cost, run.work = run.cost, 0
