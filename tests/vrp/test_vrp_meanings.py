"""Tables whose numbers and names could be taken for something else."""

import pandas as pd
import pytest

from rlyard.contract import InputError
from rlyard.families.vrp.files.reading import read_stops
from rlyard.families.vrp.solving.request import Request, load_problem

PLACES = "name,lat,lon,demand,{}\nDepot,59.9,10.7,0,\nA,59.95,10.8,2,{}\n"


@pytest.fixture
def load(tmp_path):
    def read(text, **options):
        (tmp_path / "stops.csv").write_text(text)
        return load_problem(Request(stops=tmp_path / "stops.csv", capacity=10, **options))

    return read


@pytest.mark.parametrize(
    ("headings", "cells", "window"),
    [
        ("window", "1:00-5:00 PM", [780, 1020]),
        ("window", "1-5pm", [780, 1020]),
        ("window", "9:00-5:00 PM", [540, 1020]),
        ("window", "11-12pm", [660, 720]),
        ("window", "12-2pm", [720, 840]),
        ("window", "9h30-12h", [570, 720]),
        ("open,close", "0930,1200", [570, 720]),
        ("Open from,Open until", "09:00,12:00", [540, 720]),
        ("not before,not after", "09:00,12:00", [540, 720]),
        ("no earlier than,no later than", "09:00,12:00", [540, 720]),
        ("Deliver by", "12:00", [0, 720]),
    ],
)
def test_times_of_day(load, headings, cells, window):
    assert load(PLACES.format(headings, cells)).instance.windows[1].tolist() == window


@pytest.mark.parametrize(("speed", "an_hour"), [(30, 30), (None, 60)])
@pytest.mark.parametrize(
    ("headings", "cells", "hours"),
    [
        ("open (h),close (h)", "9,12", 1),
        ("open_sec,close_sec", "30000,40000", 1 / 3600),
        ("opening hours", "9-17", 1),
        ("opening hours", "540-1020", 1 / 60),
    ],
)
def test_driving_takes_the_unit_of_the_windows(load, headings, cells, hours, speed, an_hour):
    instance = load(PLACES.format(headings, cells), speed=speed).instance
    assert instance.speed == pytest.approx(an_hour * hours)


def test_hours_that_would_be_taken_for_minutes_are_refused(load):
    with pytest.raises(InputError, match="look like hours"):
        load(PLACES.format("open,close", "9,12"), speed=30)


@pytest.mark.parametrize(
    ("headings", "cells", "unit", "leg"),
    [
        ("open,close", "09:00,12:00", "duration_s", 10),
        ("open,close", "09:00,12:00", "minutes", 600),
        ("open_sec,close_sec", "0,9000", "seconds", 600),
    ],
)
def test_a_list_of_durations_has_its_headings_unit(load, tmp_path, headings, cells, unit, leg):
    (tmp_path / "legs.csv").write_text(f"from,to,{unit}\nDepot,A,600\nA,Depot,600\n")
    problem = load(PLACES.format(headings, cells), durations=tmp_path / "legs.csv")
    assert problem.instance.durations[0, 1] == pytest.approx(leg)


def test_a_second_order_at_the_first_stop_is_delivered(load):
    problem = load("name,x,y,demand\nA,1,1,2\nDepot,0,0,0\nB,2,2,3\nA,1,1,2\n")
    assert problem.instance.demands.sum() == 7


def test_a_depot_guessed_from_a_word_gets_a_note(load):
    problem = load("name,x,y,demand\nHQ,0,0,0\nThe Hub Cafe,1,1,0\nB,2,2,3\n")
    assert any("--start" in note for note in problem.stops.notes)


def test_a_return_is_a_pickup(load):
    with pytest.raises(InputError, match="pickups"):
        load(PLACES.format("type", "Return"))


def test_a_series_goes_by_its_names(load):
    demands = pd.Series({"B": 3, "Depot": 0, "A": 2})
    problem = load("name,x,y\nDepot,0,0\nA,1,1\nB,2,2\n", demands=demands)
    assert problem.instance.demands.tolist() == [0, 2, 3]


def test_a_labelled_matrix_with_one_customer(load):
    problem = load(",Depot,A\nDepot,0,1\nA,2,0\n", layout="matrix")
    assert problem.instance.distances.tolist() == [[0, 1], [2, 0]]


def test_windows_given_as_an_array_have_no_known_unit(load, tmp_path):
    (tmp_path / "legs.csv").write_text("from,to,seconds\nDepot,A,6\n")
    text, windows = PLACES.format("open,close", "9,12"), [[0, 20], [0, 20]]
    assert load(text, windows=windows, speed=30).instance.speed == 0.5
    assert (
        load(text, windows=windows, durations=tmp_path / "legs.csv").instance.durations.max() == 6
    )


@pytest.mark.parametrize("cells", ["930,1200", "810,1750"])
def test_times_of_day_that_lost_their_colons_are_refused(load, cells):
    with pytest.raises(InputError, match="look like times of day"):
        load(PLACES.format("open,close", cells), speed=30)
    stated = load(PLACES.format("open (min),close (min)", cells), speed=30)
    assert stated.instance.windows[1].tolist() == [int(cell) for cell in cells.split(",")]


@pytest.mark.parametrize("cell", ["0.5", "0.006944"])
def test_service_in_hours_or_days_is_not_taken_for_minutes(load, cell):
    with pytest.raises(InputError, match="all small"):
        load(PLACES.format("window,service", f"09:00-12:00,{cell}"))
    stated = load(PLACES.format("window,service (h)", f"09:00-12:00,{cell}"))
    assert stated.instance.service[1] == pytest.approx(60 * float(cell))


@pytest.mark.parametrize(
    ("heading", "capacity"),
    [
        ("Van capacity (kg)", 7),
        ("max load", 7),
        ("Truck tank capacity", 7),
        ("Truck parking capacity", None),
        ("Storage capacity (kg)", None),
    ],
)
def test_only_a_vehicles_capacity_is_one(tmp_path, heading, capacity):
    (tmp_path / "stops.csv").write_text(PLACES.format(heading, 7))
    assert read_stops(tmp_path / "stops.csv").capacity == capacity


def test_an_address_that_was_not_found_is_pointed_out(tmp_path):
    (tmp_path / "stops.csv").write_text(PLACES.format("note", "") + "B,0,0,1,\n")
    notes = read_stops(tmp_path / "stops.csv").notes
    assert any("Line 4" in note and "latitude 0 and longitude 0" in note for note in notes)


@pytest.mark.parametrize(("cells", "is_noted"), [("810,1150", True), ("481,1175", False)])
def test_numbers_that_could_be_times_of_day_get_a_note(tmp_path, cells, is_noted):
    (tmp_path / "stops.csv").write_text(PLACES.format("open,close", cells))
    notes = read_stops(tmp_path / "stops.csv").notes
    assert any("not as times of day" in note for note in notes) == is_noted
