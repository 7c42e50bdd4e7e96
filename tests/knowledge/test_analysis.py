import pytest

from kb.analyzer import analyzer
from tests.support import logs

analyze = analyzer().analyze

ASCEND = """\
[ERROR] CCECPU(902,gate):2026-02-11-10:02:11.120.004 [ae_so_manager.cc:418][LoadSo] \
Single so manager init failed.
[ERROR] TBE(902,gate):2026-02-11-10:02:17.402.871 [pad.cc:88][OP_PROTO] Infer:88 \
OpName:[neck/1/MirrorPad] Rank of paddings must be 2, but got 3.
[ERROR] GE(902,gate):2026-02-11-10:02:17.402.903 [pass.cc:36]902 Run: \
ErrorNo: 1343242270(failed) infershape failed.
[ERROR] GE(902,gate):2026-02-11-10:02:17.507.123 [graph.cc:70]902 Build: \
ErrorNo: -1(failed) build graph failed
"""


def test_the_cause_is_found_between_noise_and_wrappers(visitor):
    text = "\n\n昇腾上编译失败，CANN 8.1.RC1，Ubuntu 22.04\n" + logs.HEALTHY + logs.missing_header()
    analysis = visitor.post("analyze/", text=text)
    cause = analysis["causes"][0]
    assert cause["line"] == 9
    assert cause["text"] == "fatal error: 'openssl/ssl.h' file not found"
    assert text.split("\n")[8][cause["column"] - 1 :] == cause["text"]
    assert analysis["toolchain"] == "ascend"
    assert analysis["category"] == "environment"
    assert analysis["environment"] == {"toolkit": "CANN 8.1.RC1", "os": "Ubuntu 22.04"}
    assert analysis["version"] == analyzer().version


def test_a_cause_comes_with_its_story(visitor):
    (cause,) = visitor.post("analyze/", text=ASCEND)["causes"]
    assert cause["text"] == "Rank of paddings must be 2, but got 3."
    assert cause["operator"] == "MirrorPad"
    assert cause["category"] == "shape"
    assert cause["codes"] == ["1343242270"]
    assert cause["wrappers"] == [
        {"line": 3, "text": "infershape failed."},
        {"line": 4, "text": "build graph failed"},
    ]
    assert [quote["text"] for quote in cause["context"]] == ASCEND.splitlines()
    assert cause["confidence"] > 0.5


def test_repeats_fold_and_distinct_failures_stay_in_the_order_told():
    text = logs.missing_module() * 3 + "\n装好之后又遇到另一个问题：\n\n" + logs.missing_header()
    assert [(cause.text[:11], cause.repeats) for cause in analyze(text).likely_causes] == [
        ("ModuleNotFo", 3),
        ("fatal error", 1),
    ]


def test_each_compiler_error_is_a_failure_of_its_own():
    text = (
        "a.c:3:1: error: unknown type name 'size_t'\n"
        "b.c:9:5: error: too few arguments to function 'open'"
    )
    assert sorted(cause.line for cause in analyze(text).causes) == [1, 2]


def test_an_exception_in_a_destructor_is_not_a_failure():
    noise = "Exception ignored in: <function Pool.__del__>\n" + logs.missing_module("atexit_helper")
    assert [cause.line for cause in analyze(logs.missing_module() + noise).causes] == [4]


@pytest.mark.parametrize("lead", ["运行之后报错 ", "When I start it I get "])
def test_an_error_inside_a_sentence_is_cut_out(lead):
    (cause,) = analyze(lead + "ModuleNotFoundError: No module named 'yaml'").causes
    assert cause.text == "ModuleNotFoundError: No module named 'yaml'"
    assert cause.column == len(lead) + 1


@pytest.mark.parametrize(
    "text",
    [
        "",
        logs.HEALTHY,
        "\n".join(ASCEND.splitlines()[:1]),
        "I cannot find the error, and my build failed.",
        "The service crashes with a segmentation fault. "
        "It is not supported, and the library is missing.",
        "模型转换失败了，找不到原因",
    ],
)
def test_prose_and_healthy_logs_give_no_confident_cause(text):
    assert [cause for cause in analyze(text).causes if cause.confidence > 0.5] == []


def test_a_description_gets_no_guess_but_a_bare_message_does():
    assert analyze("The menu is not shown.\nIt should open on a click.").causes == []
    assert [cause.line for cause in analyze("Licence file does not match this host.").causes] == [1]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("cannot open /home/a/x/m.om in 31 ms", "cannot open /srv/b/m.om in 1200 ms", True),
        ("job 7f3a9c21e0 on node12 is missing", "job 00be41d7aa on node3 is missing", True),
        ("bad pointer 0x7ffe12 in /tmp/tmpk3j2h1", "bad pointer 0x55aa in /tmp/tmpzzq0_x", True),
        ("cannot open /home/<hidden-user>/m.om", "cannot open /home/ana/m.om", True),
        ("cannot allocate 2.00 GiB", "cannot allocate 512 MiB", True),
        ("cannot open /a/m.om", "cannot open /a/labels.txt", False),
        ("call failed, error code is 507008", "call failed, error code is 107002", False),
        ("No module named 'boto3'", "No module named 'boto'", False),
        ("No module named boto3", "No module named boto", False),
        ('No module named "boto3"', "No module named 'boto3'", True),
        ("No module named 'flash_attn_2_cuda'", "No module named 'flash_attn_3_cuda'", False),
        ("Cannot find module 'sqlite3'", "Cannot find module 'sqlite'", False),
        (
            "No matching distribution found for urllib3",
            "No matching distribution found for urllib",
            False,
        ),
        (
            "No matching distribution found for boto3==1.2",
            "No matching distribution found for boto3==1.40",
            True,
        ),
        ("input 'conv1' is missing", "input 'conv2' is missing", True),
        ("expected a tensor of int32", "expected a tensor of int64", False),
    ],
)
def test_a_signature_ignores_what_changes_between_runs(one, other, is_same):
    assert (
        len({analyze(f"RuntimeError: {text}").causes[0].signature for text in (one, other)}) == 1
    ) is is_same


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("升级之后无法启动\n" + logs.missing_module(), "升级之后无法启动"),
        (
            "Hello everyone, I am new here.\n" + logs.missing_module(),
            "ModuleNotFoundError: No module named 'yaml'",
        ),
        ("OSError: /opt/vendor/lib/libx.so: file too short", "OSError: …/libx.so: file too short"),
        ("Which board suits a beginner?\nI have none yet.", "Which board suits a beginner?"),
    ],
)
def test_the_proposed_title(visitor, text, title):
    assert visitor.post("analyze/", text=text)["title"] == title


@pytest.mark.parametrize(
    ("text", "is_cut_off"),
    [
        (logs.missing_module(), False),
        (logs.HEALTHY, False),
        (logs.missing_module().rsplit("ModuleNot")[0], True),
        (logs.missing_module().rsplit("    import")[0] + "请问这是什么原因", True),
        (logs.HEALTHY + "[output truncated]", True),
    ],
)
def test_a_log_that_stops_short_is_noticed(visitor, text, is_cut_off):
    assert visitor.post("analyze/", text=text)["cut_off"] is is_cut_off
    assert ("looks cut off" in visitor.browser.post("/", {"text": text}).text) is is_cut_off
