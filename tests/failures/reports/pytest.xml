<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="3" failures="4" skipped="0" tests="8" time="0.082" timestamp="2026-12-29T11:28:00.196307+00:00"><testcase classname="test_shop" name="test_order[0]" time="0.000"><error message="failed on setup with &quot;ConnectionRefusedError: [Errno 111] Connection refused: orders-db&quot;">@pytest.fixture
    def database():
&gt;       raise ConnectionRefusedError("[Errno 111] Connection refused: orders-db")
E       ConnectionRefusedError: [Errno 111] Connection refused: orders-db

test_shop.py:6: ConnectionRefusedError</error></testcase><testcase classname="test_shop" name="test_order[1]" time="0.000"><error message="failed on setup with &quot;ConnectionRefusedError: [Errno 111] Connection refused: orders-db&quot;">@pytest.fixture
    def database():
&gt;       raise ConnectionRefusedError("[Errno 111] Connection refused: orders-db")
E       ConnectionRefusedError: [Errno 111] Connection refused: orders-db

test_shop.py:6: ConnectionRefusedError</error></testcase><testcase classname="test_shop" name="test_order[2]" time="0.000"><error message="failed on setup with &quot;ConnectionRefusedError: [Errno 111] Connection refused: orders-db&quot;">@pytest.fixture
    def database():
&gt;       raise ConnectionRefusedError("[Errno 111] Connection refused: orders-db")
E       ConnectionRefusedError: [Errno 111] Connection refused: orders-db

test_shop.py:6: ConnectionRefusedError</error></testcase><testcase classname="test_shop" name="test_weights" time="0.000"><failure message="FileNotFoundError: [Errno 2] No such file or directory: 'weights.bin'">def test_weights():
        print("ERROR the cache is cold")
&gt;       open("weights.bin")
E       FileNotFoundError: [Errno 2] No such file or directory: 'weights.bin'

test_shop.py:16: FileNotFoundError</failure></testcase><testcase classname="test_shop" name="test_total" time="0.001"><failure message="assert (40 + 50) == 100">def test_total():
&gt;       assert 40 + 50 == 100
E       assert (40 + 50) == 100

test_shop.py:20: AssertionError</failure></testcase><testcase classname="test_shop" name="test_tax" time="0.002"><failure message="assert (7 + 1) == 9">def test_tax():
&gt;       assert 7 + 1 == 9
E       assert (7 + 1) == 9

test_shop.py:24: AssertionError</failure></testcase><testcase classname="test_shop.TestConfig" name="test_key" time="0.000"><failure message="KeyError: 'hidden_size'">self = &lt;test_shop.TestConfig object at 0x7fb2c76b0410&gt;

    def test_key(self):
&gt;       {"layers": 2}["hidden_size"]
E       KeyError: 'hidden_size'

test_shop.py:29: KeyError</failure></testcase><testcase classname="test_shop" name="test_passes" time="0.000" /></testsuite></testsuites>