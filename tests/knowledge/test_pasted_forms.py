"""However a log travelled, and whatever surrounds it, the result is that of the clean one."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.logs import CAUSE, build_log
from kb.analyzer import analyzer
from tests.support import logs

analyze = analyzer().analyze
LOGS = [example["log"].strip("\n") for pack in analyzer().packs for example in pack.examples]


def each_line(form):
    return lambda log: "\n".join(form.format(line) for line in log.split("\n"))


FORMS = {
    "crlf": each_line("{}\r"),
    "cr alone": lambda log: log.replace("\n", "\r"),
    "double spacing": each_line("{}\n"),
    "colour": each_line("\x1b[1;31m{}\x1b[0m"),
    "colour through a pager": each_line("^[[31m{}^[[0m"),
    "nul": each_line("␀␀{}"),
    "quoted": each_line("> {}"),
    "backticks": lambda log: "\n".join(line and f"``{line}``" for line in log.split("\n")),
    "rank": each_line("[rank12]: {}"),
    "ray": each_line("(Worker pid=88, ip=10.0.0.2) {}"),
    "ci time": each_line("2026-01-20T09:00:01.5551234Z {}"),
    "compose": each_line("trainer-1  | {}"),
    "stacked": each_line("> 2026-01-20T09:00:01Z [rank0]: \x1b[31m{}\x1b[0m\r"),
    "json": lambda log: json.dumps({"level": "error", "message": log}),
    "docker json": lambda log: "\n".join(
        json.dumps({"log": f"{line}\n"}) for line in log.split("\n")
    ),
}


def essence(analysis):
    causes = [
        (cause.text, cause.confidence, cause.signature, cause.codes) for cause in analysis.causes
    ]
    return analysis.toolchain, analysis.category, analysis.environment, causes


@pytest.mark.parametrize("form", FORMS)
def test_a_log_in_any_form_reads_as_the_clean_one(form):
    for log in LOGS:
        assert essence(analyze(FORMS[form](log))) == essence(analyze(log))


def test_a_fence_changes_only_how_sure_the_analyser_is():
    for log in LOGS:
        fenced = analyze(f"```console\n{log}\n```")
        clean = analyze(log)
        assert essence(fenced)[:3] == essence(clean)[:3]
        assert fenced.causes[0].text == clean.causes[0].text


def test_a_flattened_log_keeps_its_cause():
    for log in LOGS:
        assert analyze(log).causes[0].text[:40] in analyze(log.replace("\n", " ")).causes[0].text


def flattened_around(error):
    records = ["INFO Starting", f"ERROR {error}", "INFO Stopping"]
    return " ".join(f"2026-01-20 09:00:01 {record}" for record in records)


@pytest.mark.parametrize("remark", ["我重启以后也一样。", "这是驱动的问题吗？", "您那边能复现吗"])
def test_a_remark_in_a_flattened_log_is_no_part_of_the_cause(remark):
    (cause,) = analyze(flattened_around(f"Cannot open device /dev/npu0 {remark}")).causes
    assert cause.text == "Cannot open device /dev/npu0"


@pytest.mark.parametrize("remark", [" 请问怎么办？", "，请问怎么办", " 我重启以后也一样。"])
def test_a_remark_after_a_chinese_message_leaves_the_message_whole(remark):
    (cause,) = analyze(flattened_around(f"模型加载失败：文件不存在{remark}")).causes
    assert cause.text == "模型加载失败：文件不存在"


@pytest.mark.parametrize(
    "error",
    [
        "load model failed 模型文件不存在，请检查路径",
        "数据库连接失败，请您检查配置",
        "自我检测失败：温度传感器无响应",
        "API error 余额不足，请您充值后重试",
        "No such file or directory: 'D:/我的文档/train.csv'",
        '[WinError 126] 找不到指定的模块。 Error loading "fbgemm.dll"',
    ],
)
def test_a_programs_own_chinese_stays_in_a_flattened_log(error):
    (cause,) = analyze(flattened_around(error)).causes
    assert cause.text == error


def test_a_progress_bar_hides_nothing_and_moves_no_line():
    bar = "".join(f"\r{percent}%|###| {percent}/100" for percent in range(100))
    (cause,) = analyze(f"starting\n{bar}\rOSError: No space left on device").causes
    assert cause.line == 2
    assert cause.column == len(bar) + 2
    assert cause.text == "OSError: No space left on device"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "gb18030"])
def test_a_raw_body_gives_the_same_result(visitor, encoding):
    text = "日志如下\n" + logs.DISK_FULL
    assert visitor.post_raw("analyze/", text.encode(encoding)) == visitor.post(
        "analyze/", text=text
    )


@pytest.mark.parametrize("data", [bytes(range(256)) * 8, b"\x1f\x8b\x08" + b"x" * 40])
def test_a_binary_body_is_named_as_such(visitor, data):
    assert "binary" in visitor.post_raw("analyze/", data, 400)["detail"]


@pytest.mark.parametrize("line_end", ["\n", " "])
def test_a_cause_deep_in_a_huge_log_is_found_where_it_is(line_end):
    text = build_log(3_000_000).replace("\n", line_end)
    cause = analyze(text).causes[0]
    assert cause.text.startswith(CAUSE.split(": ", 1)[1])
    assert text.split("\n")[cause.line - 1][cause.column - 1 :].startswith(cause.text)


AWKWARD = [
    "\n",
    "\r",
    " ",
    "\\n",
    "\\u00",
    "\x1b[",
    "␀",
    "> ",
    "`",
    '{"msg": "',
    '"}',
    "错误",
    "[ERROR] ",
    "/a",
    "Error: ",
]
PIECES = (
    st.sampled_from([line for log in LOGS for line in log.split("\n")])
    | st.sampled_from(AWKWARD)
    | st.text()
)


def check_points_into(text):
    lines = text.split("\n")
    causes = analyze(text, mask=True).causes
    assert len({cause.signature for cause in causes}) == len(causes) <= 10
    for cause in causes:
        assert 1 <= cause.column <= len(lines[cause.line - 1])
        assert 0 < len(cause.text) <= 500
        assert not {"\n", "\r", "\0"} & set(cause.text)
        assert 0 <= cause.confidence <= 1
        assert all(lines[quote["line"] - 1] for quote in cause.context + cause.wrappers)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=25), st.sampled_from(["\n", " ", ""]))
def test_any_text_gives_causes_that_point_into_it(pieces, joint):
    check_points_into(joint.join(pieces))


@settings(max_examples=15)
@given(st.lists(PIECES, min_size=1, max_size=3))
def test_so_does_any_text_repeated_to_a_megabyte(pieces):
    """Work that grew with the square of the size would take hours here."""
    unit = "".join(pieces) or "x"
    check_points_into(unit * (1_000_000 // len(unit)))
