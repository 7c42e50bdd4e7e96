<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="3" errors="0" time="0.4">
	<testsuite tests="3" failures="3" time="0.01" name="shop/cart">
		<properties>
			<property name="go.version" value="go1.23.2 linux/amd64"></property>
		</properties>
		<testcase classname="shop/cart" name="TestAdd" time="0.00">
			<failure message="Failed" type="">=== RUN   TestAdd&#xA;    cart_test.go:12: got 2, want 3&#xA;--- FAIL: TestAdd (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="shop/cart" name="TestLoad" time="0.00">
			<failure message="Failed" type="">=== RUN   TestLoad&#xA;    cart_test.go:25: open testdata/prices.csv: no such file or directory&#xA;--- FAIL: TestLoad (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="" name="TestMain" time="0.00">
			<failure message="Failed" type="">panic: assignment to entry in nil map&#xA;&#xA;goroutine 1 [running]:&#xA;shop/cart.init.0()&#xA;&#x9;/src/cart/cart.go:9 +0x2c&#xA;FAIL&#x9;shop/cart&#x9;0.004s&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>
