import numpy as np
import pytest

from bot.council.pictures import tree_lines
from bot.council.seating import PERSPECTIVES, Candidate, seat_personas, seat_perspectives
from bot.council.tree import Tree

PLACES = {"Elowen": -1, "Ilya": -0.9, "Nyra": -0.7, "Orin": 0, "Luma": 0.8, "Sefi": 0.9, "Tala": 1}


def seated(cast, tree, task=1.0, places=PLACES, **options):
    candidates = [Candidate(p, np.array([places[p.name]])) for p in cast if p.name in places]
    return {
        node: seat.name for node, seat in seat_personas(tree, candidates, np.array([task]), **options).items()
    }


def test_nodes_are_named_and_related_as_in_the_original():
    tree = Tree(3, 2)
    assert (tree.children("L2N2"), tree.parent("L3N3"), tree.siblings("L3N2")) == (
        ["L3N3", "L3N4"],
        "L2N2",
        ["L3N1"],
    )
    seats = seat_perspectives(Tree(3, 3))
    assert [seats[leaf].perspective for leaf in Tree(3, 3).leaves] == [*PERSPECTIVES, "analytical"]
    assert list(tree_lines(tree, seat_perspectives(tree)))[1:3] == [
        "├─ L2N1 Coordinator 1 (coordinator)",
        "│  ├─ L3N1 Analytical specialist (specialist: analytical)",
    ]


def test_bodies_that_are_close_share_a_group_under_the_one_in_their_middle(cast):
    tree = Tree(3, 2)

    def groups(places):
        seats = seated(cast, tree, places=places)
        return {seats[node]: {seats[leaf] for leaf in tree.children(node)} for node in tree.level(2)}

    assert groups(PLACES) == {"Ilya": {"Elowen", "Nyra"}, "Sefi": {"Luma", "Tala"}}
    assert groups(PLACES | {"Nyra": 1, "Tala": -0.7}) == {
        "Ilya": {"Elowen", "Tala"},
        "Sefi": {"Luma", "Nyra"},
    }


def test_a_small_tree_seats_those_nearest_to_the_task(cast):
    assert set(seated(cast, Tree(2, 3), task=-1).values()) == {"Sefi", "Elowen", "Ilya", "Nyra"}
    assert seated(cast, Tree(2, 3), integrator="Luma")["L1N1"] == "Luma"


@pytest.mark.parametrize("shape", [(2, 6), (3, 2), (3, 3), (5, 1), (2, 20), (7, 2)])
@pytest.mark.parametrize("size", [1, 3, 7])
def test_any_cast_fills_any_tree_and_nobody_sits_twice(cast, shape, size):
    tree, places = Tree(*shape), dict(list(PLACES.items())[:size])
    names = list(seated(cast, tree, places=places).values())
    assert len(set(names)) == len(tree.nodes)
    assert len(set(names) & set(places)) == min(size, len(tree.nodes))
