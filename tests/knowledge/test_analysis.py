import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.analysis import analyze
from kb.analysis.pack import GENERAL, packs
from tests.support import logs

EXAMPLES = [(pack.name, example) for pack in packs().values() for example in pack.examples]


@pytest.mark.parametrize(("pack", "example"), EXAMPLES, ids=[f"{pack}: {case['cause']}" for pack, case in EXAMPLES])
def test_each_packs_examples(pack, example):
    analysis = analyze(example["log"])
    assert example["cause"] in analysis.causes[0].text
    assert analysis.category == example["category"]
    assert analysis.toolchain == (None if pack == GENERAL else pack)


def test_the_cause_is_found_between_noise_and_wrappers(visitor):
    text = "\n\n昇腾上编译失败，CANN 8.1.RC1，Ubuntu 22.04\n" + logs.HEALTHY + logs.missing_header()
    analysis = visitor.post("analyze/", text=text)
    cause = analysis["causes"][0]
    assert (cause["line"], cause["text"]) == (9, "fatal error: 'openssl/ssl.h' file not found")
    assert text.split("\n")[8][cause["column"] - 1 :] == cause["text"]
    assert (analysis["toolchain"], analysis["category"]) == ("ascend", "environment")
    assert analysis["environment"] == {"toolkit": "CANN 8.1.RC1", "os": "Ubuntu 22.04"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_a_raw_body_gives_the_same_result(visitor, encoding):
    text = "日志如下\n" + logs.DISK_FULL
    assert visitor.post_raw("analyze/", text.encode(encoding)) == visitor.post("analyze/", text=text)


def test_a_binary_body_is_named_as_such(visitor):
    assert "binary" in visitor.post_raw("analyze/", bytes(range(256)) * 8, 400)["detail"]


@pytest.mark.parametrize("text", [logs.HEALTHY, "I cannot find the error, and my build failed.", "模型转换失败了"])
def test_prose_and_healthy_logs_give_no_confident_cause(text):
    assert [cause for cause in analyze(text).causes if cause.confidence > 0.5] == []


def test_repeats_fold_and_distinct_failures_stay():
    text = logs.missing_module() * 3 + "\nAnd after that:\n\n" + logs.DISK_FULL
    assert sorted(cause.line for cause in analyze(text).failures) == [4, 17]


@given(st.lists(st.sampled_from((logs.missing_header() + logs.DISK_FULL).split("\n")) | st.text(), max_size=20))
def test_causes_always_point_into_the_text(lines):
    text = "\n".join(lines)
    for cause in analyze(text).causes:
        assert 1 <= cause.column <= len(text.split("\n")[cause.line - 1])
        assert 0 < len(cause.text) <= 500
        assert "\n" not in cause.text
