import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from issues.text import markdown
from issues.text.budget import Budget
from issues.text.render import lay_out
from issues.text.split import split
from tests.support import logs


def to_html(prose):
    return markdown.to_html(prose, Budget(prose))


def blocks(text):
    return [("log" if block.is_log else "prose", "\n".join(block.lines)) for block in split(text)]


@pytest.mark.parametrize("log", [logs.missing_header(), logs.missing_module(), logs.DISK_FULL])
@pytest.mark.parametrize(
    ("before", "after"),
    [("It fails like this:", "Has anyone seen it?"), ("报错如下：", "请问怎么办")],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_log_needs_no_fences(before, log, after, gap):
    log = log.strip().replace("\n", gap)
    assert blocks(gap.join([before, log, after])) == [
        ("prose", before),
        ("log", log),
        ("prose", after),
    ]


@pytest.mark.parametrize(
    "log",
    [
        "+ cd /srv/app\n+ make -j8 install\n+ exit 2",
        "> shop@1.4.0 build\n> vite build\n\nsh: 1: vite: not found",
        "# fetch the sources\n$ git clone https://git.example.org/shop.git\n# then build\n$ make",
        "2026-02-01 03:00:02 INFO start\n正在加载模型文件\n2026-02-01 03:00:03 ERROR no such file",
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\nBUILD FAILED in 1s",
        "Cell In[4], line 2\n      1     size = 3\n----> 2 fit(size)\nNameError: no name 'fit'",
        "╷\n│ Error: Unsupported argument\n│ An argument named size is not expected here.\n╵",
        "下列软件包有未满足的依赖关系：\n viewer : 依赖: libpixel3 但无法安装它\nE: 无法修正错误",
    ],
    ids=["set -x", "npm", "comment", "chinese", "gradle", "ipython", "box", "apt in chinese"],
)
def test_output_that_looks_like_markdown_stays_in_its_log(log):
    assert blocks(f"It fails like this:\n\n{log}") == [
        ("prose", "It fails like this:"),
        ("log", log),
    ]


def test_a_list_a_quotation_and_a_heading_stay_prose():
    text = "# Steps\n\n+ open the page\n+ press the button\n\n> I tried that already"
    assert blocks(text) == [("prose", text)]


@pytest.mark.parametrize(
    "text", ["+ make sure it is plugged in\n+ reboot", "cd into the folder and run it again."]
)
def test_a_sentence_that_begins_like_a_command_stays_prose(text):
    assert blocks(text) == [("prose", text)]


@pytest.mark.parametrize("text", ["It stops at train.py line 12.", "I looked at run.pl line 3."])
def test_a_sentence_that_names_a_line_stays_prose(text):
    assert blocks(text) == [("prose", text)]


def test_a_logs_last_line_in_chinese_stays_in_it():
    log = "2026-02-01 03:00:02 INFO 开始\n加载模型失败"
    assert blocks(log) == [("log", log)]


def test_a_fence_overrules_the_guess():
    assert blocks("See:\n```text\n我觉得这是日志\n```\nDone.") == [
        ("prose", "See:"),
        ("log", "我觉得这是日志"),
        ("prose", "Done."),
    ]


def test_markdown_structure_is_prose():
    text = "## Steps\n\n1. Run `make all`\n2. Wait\n\n- [x] read [the guide](https://example.org/guide)"
    assert blocks(text) == [("prose", text)]


@given(
    st.lists(
        st.sampled_from([*logs.missing_header().split("\n"), "", "谢谢", "I tried.", "words"])
        | st.text()
    )
)
def test_every_line_lands_in_one_block_under_its_own_number(lines):
    text = "\n".join(lines)
    kept = [
        (block.first_line + index, line)
        for block in split(text)
        for index, line in enumerate(block.lines)
    ]
    wanted = [
        (number, line)
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and "```" not in line
    ]
    assert [(number, line) for number, line in kept if line.strip() and "```" not in line] == wanted


@pytest.mark.parametrize(
    "typed",
    [
        "add #include <cstdint> to it",
        "it stops in <module> of __init__.py",
        "both __init__ and _private_name_ matter",
        r"the share is \\nas\_builds\*",
        "write &lt; and &amp; as they are",
        "a*b*c and lib/*/*.so",
        "[Error]: timeout",
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[click](javascript:alert(1))",
        "run train.py with libfoo.so",
    ],
)
def test_prose_keeps_what_was_typed(typed):
    inner = re.fullmatch(r"<p>([^<]*)</p>\n", to_html(typed))
    assert html.unescape(inner[1]) == typed


def test_prose_is_markdown():
    rendered = to_html(
        "Use **opset 13** and `-O2`，这是**重点**。\n"
        "See https://example.org/a_b\n\n3. three\n7. seven"
    )
    for expected in [
        "<strong>opset 13",
        "<code>-O2",
        "<strong>重点",
        "<br>",
        'href="https://example.org/a_b"',
        '"7"',
    ]:
        assert expected in rendered


def test_prose_loads_nothing_from_another_host():
    assert "<img" not in to_html("![chart](https://example.org/pixel.png)")


def test_a_long_log_folds_to_its_ends_and_key_lines():
    (log,) = lay_out("\n".join(f"[INFO] step {number}" for number in range(1, 101)), key_lines={50})
    shown = [
        line.number for stretch in log.stretches if not stretch.is_folded for line in stretch.lines
    ]
    assert shown == [1, 2, 3, 4, *range(47, 54), 97, 98, 99, 100]
    assert sum(len(stretch.lines) for stretch in log.stretches) == 100
