<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="shop.CartTest" tests="5" errors="3" failures="1">
  <properties>
    <property name="last.error" value="ERROR cannot open the vault: permission denied"/>
  </properties>
  <testcase name="adds" classname="shop.CartTest" time="0.01">
    <failure message="expected: &lt;3&gt; but was: &lt;2&gt;" type="org.opentest4j.AssertionFailedError"><![CDATA[org.opentest4j.AssertionFailedError: expected: <3> but was: <2>
	at shop.CartTest.adds(CartTest.java:21)
]]></failure>
  </testcase>
  <testcase name="saves" classname="shop.CartTest" time="0.2">
    <error message="Could not start the pool" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException: Could not start the pool
	at shop.Pool.open(Pool.java:88)
	at shop.CartTest.saves(CartTest.java:30)
Caused by: java.net.UnknownHostException: orders-db: Name or service not known
	at java.base/java.net.InetAddress.getAllByName(InetAddress.java:1301)
	... 2 more
]]></error>
    <rerunError message="Could not start the pool" type="java.lang.IllegalStateException">
      <stackTrace><![CDATA[java.lang.IllegalStateException: Could not start the pool]]></stackTrace>
    </rerunError>
  </testcase>
  <testcase name="prices" classname="shop.CartTest" time="0.3">
    <flakyFailure message="timed out" type="java.util.concurrent.TimeoutException">
      <stackTrace><![CDATA[java.util.concurrent.TimeoutException: the price feed timed out]]></stackTrace>
    </flakyFailure>
  </testcase>
  <testcase name="empties" classname="shop.CartTest" time="0">
    <error type="java.lang.NullPointerException"><![CDATA[java.lang.NullPointerException
	at shop.Cart.size(Cart.java:12)
	at shop.CartTest.empties(CartTest.java:44)
]]></error>
  </testcase>
  <testcase name="counts" classname="shop.CartTest" time="0">
    <error type="java.lang.NullPointerException"><![CDATA[java.lang.NullPointerException
	at shop.Cart.size(Cart.java:12)
	at shop.CartTest.counts(CartTest.java:51)
]]></error>
  </testcase>
</testsuite>
