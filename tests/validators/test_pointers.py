from auditctl.text.masking import mask_pointer
from auditctl.validators.pointers import containers, dig, dig_objects, dig_text, pointer, secrets_in
from tests.harness import A_SECRET

VALUE = {"a": {"b": [1, {"c": "text"}, []]}, "d": {}}


def test_every_container_is_met_in_order():
    assert [tuple(path) for path, _ in containers(VALUE)] == [
        (),
        ("a",),
        ("a", "b"),
        ("a", "b", 1),
        ("a", "b", 2),
        ("d",),
    ]
    assert list(containers("text")) == []


def test_digging_stops_at_what_is_no_object():
    assert [dig(VALUE, *names) for names in (["d"], ["x", "y"], ["a", "b", "c"])] == [{}, None, None]
    assert (dig_text({"a": "text"}, "a"), dig_text(VALUE, "a")) == ("text", None)
    assert (dig_objects(VALUE, "a", "b"), dig_objects(VALUE, "a")) == ([{"c": "text"}], [])


def test_a_pointer_is_escaped_and_stops_short_of_a_secret():
    assert mask_pointer(pointer(("a/~", 0, A_SECRET, "b"))) == "/a~1~0/0"


def test_secrets_are_found_in_values_and_names_at_any_depth():
    value = {
        "a": {
            "secret note": f"x\n{A_SECRET}",
            A_SECRET: None,
            "password": "12345678",
            "secret": 1,
            "b": ["plain", A_SECRET],
        }
    }
    expected = [("a", "secret note"), ("a", A_SECRET), ("a", "password"), ("a", "b", 1)]
    assert [path for path, _ in secrets_in(value)] == expected
    assert [list(secrets_in(root)) for root in (A_SECRET, VALUE)] == [[((), "a host token")], []]
